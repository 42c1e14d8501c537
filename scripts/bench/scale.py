"""Generated corpora up to the size of MEDLINE. Together these take about an hour on two cores, and 50 GB of disk."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from harness import Bench, Figures, Run, benchmark

MIB = 1 << 20
SHARD = 28_000  # about as many citations as one of NLM's files holds
BATCH, BATCHES = 50, 10


def outline(report: Figures) -> Figures:
    model = report["model"]
    return {
        "citations": model["citations"],
        "features": model["features"],
        "pairs": model["pairs"],
        "cpu_seconds": round(report["cpu_seconds"], 1),
        "seconds": {stage: round(seconds, 1) for stage, seconds in report["seconds"].items()},
        "peak_mib": round(report["peak_memory_bytes"] / MIB),
        "spilt_mib": round(report["bytes_spilt"] / MIB),
    }


def watched(command: Sequence[object], pause: float, look: Callable[[int], None]) -> Figures:
    """Runs a build, calling `look` with its process id now and then, and gives its report."""
    with tempfile.TemporaryFile() as report:
        with subprocess.Popen(
            [*map(str, command), "--json"], stdout=report, stderr=subprocess.DEVNULL
        ) as child:
            while child.poll() is None:
                # Threads and files come and go while they are looked at.
                with contextlib.suppress(OSError):
                    look(child.pid)
                time.sleep(pause)
        if child.returncode:
            raise SystemExit(f"the build failed with status {child.returncode}")
        report.seek(0)
        return dict(json.load(report))


@benchmark
def spilling(bench: Bench) -> Figures:
    """Over 20 million distinct pairs in 1,000 shards, with 64 MiB of memory and 256 open files enforced."""
    shards = bench.generated("thousand", bench.mmo(2005)[:3], shards=1000, citations=230, novel=60, zstd=True)
    limits = ["prlimit", f"--data={64 * MIB}", "--nofile=256"]
    return outline(bench.build(shards[0].parent, "--memory", "64MiB", prefix=limits).json())


def build_on_eight_threads(bench: Bench, shards: list[Path]) -> Figures:
    """The serial share is the CPU time that passes while only one thread can run. It needs no eight cores."""
    used: dict[str, int] = {}
    nanoseconds = {"serial": 0, "all": 0}

    def look(pid: int) -> None:
        runnable, spent = 0, 0
        for thread in Path(f"/proc/{pid}/task").iterdir():
            runnable += (thread / "stat").read_text().rpartition(")")[2].split()[0] == "R"
            so_far = int((thread / "schedstat").read_text().split()[0])
            spent, used[thread.name] = spent + so_far - used.get(thread.name, 0), so_far
        nanoseconds["all"] += spent
        nanoseconds["serial"] += spent if runnable <= 1 else 0

    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        command = [bench.binary, "build", *shards, "--threads", 8, "--out", f"{folder}/m.smm"]
        report = watched(command, 0.02, look)
    return outline(report) | {"serial_percent": round(100 * nanoseconds["serial"] / nanoseconds["all"], 2)}


@benchmark
def growth(bench: Bench) -> Figures:
    """Default builds of 140,000 and 1.4 million abstracts from shards on disk, and their serial shares."""
    shards = bench.generated("million", bench.mmo(2005), shards=BATCH, citations=SHARD, zstd=True)
    small, large = (build_on_eight_threads(bench, shards[:count]) for count in (BATCH // 10, BATCH))
    return {"small": small, "large": large, "ratio": round(large["cpu_seconds"] / small["cpu_seconds"], 2)}


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def kill_midway(command: Sequence[object], results: Path) -> Run:
    """Kills a count once it has finished a few more shards."""
    start, wanted = time.perf_counter(), len(list(results.glob("*.smn"))) + 3
    child = subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    while len(list(results.glob("*.smn"))) < wanted:
        assert child.poll() is None
        time.sleep(0.2)
    child.kill()
    usage = os.wait4(child.pid, 0)[2]
    return Run(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, 0, b"")


def count_batch(bench: Bench, folder: Path, earlier: list[Figures]) -> Figures:
    """Generates the next shards, lists them with their checksums, counts them and deletes them."""
    options = {"first_shard": BATCH * len(earlier), "shards": BATCH, "citations": SHARD, "zstd": True}
    generator = bench.generate(bench.mmo(2005), out=folder / "shards", **options)
    shards = [shard for batch in [*earlier, generator.json()] for shard in batch["shards"]]
    lines = (f'[[sources]]\npath = {json.dumps(s["path"])}\nchecksum = "{s["checksum"]}"\n' for s in shards)
    (folder / "manifest.toml").write_text('memory = "2GiB"\n' + "".join(lines))
    count, runs = ["count", "--manifest", folder / "manifest.toml"], []
    if len(earlier) == BATCHES // 2:
        runs.append(kill_midway([bench.binary, *count], folder / "model.smm.work/counts"))
    runs.append(bench.run(*count, "--json"))
    disk = size_of(folder)
    shutil.rmtree(folder / "shards")
    return dict(generator.json()) | {
        "generator_cpu": generator.cpu,
        "cpu": sum(run.cpu for run in runs),
        "wall": sum(run.wall for run in runs),
        "peak": runs[-1].json()["peak_memory_bytes"],
        "disk": disk,
    }


def count_batches(bench: Bench, folder: Path) -> list[Figures]:
    """Keeps a log, so that with --scratch an interrupted benchmark goes on where it was."""
    folder.mkdir(exist_ok=True)
    log = folder / "batches.json"
    batches: list[Figures] = json.loads(log.read_text()) if log.exists() else []
    while len(batches) < BATCHES:
        batches.append(count_batch(bench, folder, batches))
        log.write_text(json.dumps(batches))
    return batches


@benchmark
def medline(bench: Bench) -> Figures:
    """14 million abstracts of era 2005, generated, counted and deleted in batches, and killed once."""
    folder = bench.scratch / "medline"
    batches = count_batches(bench, folder)
    disk = [batch["disk"] for batch in batches]

    def look(pid: int) -> None:
        files = [descriptor.stat() for descriptor in Path(f"/proc/{pid}/fd").iterdir()]
        disk.append(size_of(folder) + sum(file.st_size for file in files if file.st_nlink == 0))

    (folder / "model.smm").unlink(missing_ok=True)
    report = watched([bench.binary, "build", "--manifest", folder / "manifest.toml"], 1, look)
    model, truths = report["model"], [batch["totals"] for batch in batches]
    by_type = sum((Counter(truth.pop("unambiguous_by_type")) for truth in truths), Counter[str]())
    assert model.pop("unambiguous_by_type") == by_type
    assert all(model[name] == sum(truth[name] for truth in truths) for name in truths[0])
    return {
        "counting": {
            key: round(sum(batch[key] for batch in batches)) for key in ("cpu", "wall", "generator_cpu")
        },
        "counting_peak_mib": round(max(batch["peak"] for batch in batches) / MIB),
        "finishing": outline(report),
        "peak_disk_mib": round(max(disk) / MIB),
        "work_folder_mib": round(size_of(folder / "model.smm.work") / MIB),
        "model_mib": round((folder / "model.smm").stat().st_size / MIB),
        "model": model,
        **bench.generate(bench.mmo(2005), shards=BATCH * BATCHES, citations=SHARD).json(),
    }
