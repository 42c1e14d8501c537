"""Builds on a machine that fails under them: system calls that return errors, a full disk, tight limits."""

import json
import os
import shutil
import subprocess

import pytest

CALLS = [
    "write",
    "pwrite64",
    "copy_file_range",
    "ftruncate",
    "fsync",
    "fdatasync",
    "rename",
    "unlink",
    "mkdir",
]


@pytest.fixture
def second_night(sensemill, repository, tmp_path):
    """A built folder to which a shard was then added, with the old model's bytes and those of the new."""
    folder, shards = tmp_path / "night", repository / "examples/shards"
    (folder / "in").mkdir(parents=True)
    shutil.copy(shards / "text.out_01", folder / "in")
    sensemill("build", "in", cwd=folder)
    old = (folder / "model.smm").read_bytes()
    shutil.copy(shards / "text.out_02", folder / "in")
    sensemill("build", folder / "in", "--out", tmp_path / "fresh.smm")
    return folder, old, (tmp_path / "fresh.smm").read_bytes()


@pytest.mark.parametrize("fault", ["error=ENOSPC", "signal=KILL"])
def test_a_fault_at_every_write_sync_and_rename(sensemill, installed, second_night, tmp_path, fault):
    (folder, old, new), trace, struck = second_night, tmp_path / "trace", {}
    shutil.copytree(folder, tmp_path / "before")
    for call in CALLS:
        # strace counts each thread's calls apart, so one worker makes sure that none is passed over.
        for number in range(1, 10_000):
            shutil.rmtree(folder)
            shutil.copytree(tmp_path / "before", folder)
            strace = [installed("strace"), "-f", "-o", trace, "-e", f"trace={call}"]
            strace += ["-e", f"inject={call}:{fault}:when={number}"]
            done = sensemill.run("build", "in", "--threads", 1, prefix=strace, cwd=folder)
            if not any(sign in trace.read_text() for sign in ("INJECTED", "killed by SIGKILL")):
                break
            struck[call] = number
            assert done.returncode in (0, 1, -9) and "panicked" not in done.stderr, (
                call,
                number,
                done.stderr,
            )
            assert (folder / "model.smm").read_bytes() in ((new,) if done.returncode == 0 else (old, new))
            sensemill("build", "in", cwd=folder)
            assert (folder / "model.smm").read_bytes() == new, (call, number)
            sensemill("info", "model.smm", "--verify", cwd=folder)
            assert not list(folder.rglob("*-draft")), (call, number)
    print(f"faults injected: {struck}")
    assert {"pwrite64", "rename"} <= set(struck) and {"fsync", "fdatasync"} & set(struck)


def test_a_real_full_disk(sensemill, installed, stand_in_mmo, tmp_path):
    """The disk grows a little after each failure, so that it fills in every stage."""
    script = """
        mount -t tmpfs -o size=4k tmpfs disk || exit
        for size in $(seq 8 200 40000); do
            mount -o remount,size=${size}k disk
            "$0" build "$1" --out disk/model.smm 2>>errors && exec cp disk/model.smm resumed.smm
            [ $? = 1 ] && [ ! -e disk/model.smm ] || exit 1
        done
    """
    (tmp_path / "disk").mkdir()
    unshare = [installed("unshare"), "-m" if os.geteuid() == 0 else "-Urm"]
    subprocess.run(
        [*unshare, "sh", "-c", script, sensemill.path, stand_in_mmo(2012)], cwd=tmp_path, check=True
    )
    sensemill("build", stand_in_mmo(2012), cwd=tmp_path)
    assert (tmp_path / "resumed.smm").read_bytes() == (tmp_path / "model.smm").read_bytes()
    errors = [line for line in (tmp_path / "errors").read_text().splitlines() if line.startswith("error")]
    assert len(errors) > 3 and all("No space left on device" in line for line in errors)


def test_a_build_spills_to_stay_within_its_memory_and_open_files(
    sensemill, bench_tool, installed, stand_in_mmo, tmp_path
):
    templates = sorted(stand_in_mmo(2005).glob("*.gz"))
    size = ["--shards", 400, "--citations", 25, "--novel", 60]
    truth = json.loads(bench_tool("generate", *templates, *size, "--zstd", "--out", tmp_path / "in"))
    limits = [installed("prlimit"), f"--data={64 << 20}", "--nofile=256"]
    report = sensemill.json(
        "build", "in", "--memory", "64MiB", "--out", "tight.smm", prefix=limits, cwd=tmp_path
    )
    assert report["bytes_spilt"] > 0 and report["peak_memory_bytes"] < 64 << 20
    assert {key: report["model"][key] for key in truth["totals"]} == truth["totals"]
    sensemill("build", "in", "--memory", "4GiB", "--threads", 8, "--out", "roomy.smm", cwd=tmp_path)
    assert (tmp_path / "tight.smm").read_bytes() == (tmp_path / "roomy.smm").read_bytes()
