"""The shipped Slurm and Snakemake scripts, run for real."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def manifest(sensemill, stand_in_mmo, tmp_path):
    """A manifest in a folder with a blank in its name, beside the model of a local build."""
    path = tmp_path / "my builds/nightly.toml"
    path.parent.mkdir()
    path.write_text(f'sources = ["{stand_in_mmo(2012)}/text.out_*"]\nout = "cluster.smm"\n')
    sensemill("build", "--manifest", path, "--out", path.with_name("local.smm"))
    return path


@pytest.fixture
def slurm(data, installed, tmp_path):
    """Runs commands against a one-node cluster on loopback."""
    installed("slurmctld")
    # munged wants a short path that everyone may enter.
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"SLURM_CONF": f"{home}/slurm.conf"}

        def run(*command, **variables):
            return subprocess.check_output(
                command, env=environment | variables, cwd=tmp_path, text=True
            ).strip()

        try:
            subprocess.run(["bash", data.parent / "tools/slurm-up.sh", home], check=True)
            yield run
        finally:
            for daemon in ("slurmd", "slurmctld", "munged"):
                if (pid := Path(home, f"{daemon}.pid")).exists():
                    os.kill(int(pid.read_text()), signal.SIGTERM)
                    time.sleep(1.5)


def test_slurm_with_one_task_cancelled_and_run_again(sensemill, slurm, manifest, repository, tmp_path):
    def ending(job):
        def state():
            return slurm("squeue", "-h", "-t", "all", "-j", job, "-o", "%T")

        wait_for(lambda: state() in ("COMPLETED", "FAILED", "CANCELLED"))
        return state()

    # Task 1 stalls once it has started, so that it is sure to be running when it is cancelled.
    stalling = tmp_path / "stalling"
    stalling.write_text(
        f'#!/bin/sh\n[ "$SLURM_ARRAY_TASK_ID" = 1 ] && touch started && sleep 80\nexec "{sensemill.path}" "$@"\n'
    )
    stalling.chmod(0o755)
    submit = [repository / "scripts/slurm/submit.sh", manifest, "3", "--cpus-per-task=1", "--mem=1G"]
    jobs = dict(pair.split("=") for pair in slurm(*submit, SENSEMILL=str(stalling)).split())
    wait_for((tmp_path / "started").exists)
    slurm("scancel", f"{jobs['count']}_1")
    assert ending(jobs["merge"]) == "FAILED"
    refusal = (tmp_path / f"slurm-{jobs['merge']}.out").read_text()
    assert "1 of 3 shards are missing" in refusal and not manifest.with_name("cluster.smm").exists()

    def sbatch(option, script, *arguments):
        script = repository / "scripts/slurm" / script
        return slurm(
            "sbatch", "--parsable", option, script, manifest, *arguments, SENSEMILL=str(sensemill.path)
        )

    again = sbatch("--array=1", "count.sbatch", jobs["run"], "3")
    assert ending(sbatch(f"--dependency=afterok:{again}", "merge.sbatch", jobs["run"])) == "COMPLETED"
    assert manifest.with_name("cluster.smm").read_bytes() == manifest.with_name("local.smm").read_bytes()


def test_snakemake_builds_each_time_it_is_run(sensemill, manifest, repository, tmp_path):
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        repository / "scripts/Snakefile",
        "--cores",
        "2",
    ]
    command += ["--config", f"manifest={manifest}", "tasks=3", "threads=1"]
    for _night in range(2):
        subprocess.run(command, env=os.environ | {"SENSEMILL": str(sensemill.path)}, cwd=tmp_path, check=True)
        assert manifest.with_name("cluster.smm").read_bytes() == manifest.with_name("local.smm").read_bytes()
        manifest.with_name("cluster.smm").unlink()
