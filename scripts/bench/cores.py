"""How builds and answers speed up with the cores that they may use."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import Bench, Figures, Run, benchmark, timed
from pubmed_path import large_vocabulary
from text import NLM_FILES, nlm_file

SHARDS = 32
CITATIONS = 8_000


def speedups(bench: Bench, run: Callable[[list[object]], Run]) -> Figures:
    """`run` is given the words that hold its command to some of the cores."""
    allowed = sorted(os.sched_getaffinity(0))
    counts = sorted({count for count in (1, 4, 16, 64, len(allowed)) if count <= len(allowed)})
    figures: Figures = {}
    for count in counts:
        taskset: list[object] = ["taskset", "-c", ",".join(map(str, allowed[:count]))]
        best = min((run(taskset) for _ in range(bench.repeats)), key=lambda one: one.wall)
        one_core = figures.get("1", {"seconds": best.wall})["seconds"]
        figures[str(count)] = {
            "seconds": round(best.wall, 2),
            "cpu_seconds": round(best.cpu, 1),
            "speedup": round(one_core / best.wall, 1),
        }
    return figures


def of_build(bench: Bench, *arguments: object) -> Figures:
    return speedups(bench, lambda taskset: bench.build(*arguments, prefix=taskset))


@benchmark
def mmo_cores(bench: Bench) -> Figures:
    """Builds from gzipped MMO of era 2012: 256,000 abstracts in 32 shards, and an eighth of them in one."""
    shards = bench.generated("cores", bench.mmo(2012)[:6], shards=SHARDS, citations=CITATIONS)

    def join(folder: Path) -> None:
        (folder / "all.gz").write_bytes(b"".join(map(Path.read_bytes, shards[: SHARDS // 8])))

    return {
        "types": of_build(bench, *shards, "--method", "types"),
        "default": of_build(bench, *shards),
        "one_shard": of_build(bench, bench.cached("joined", join), "--method", "types"),
    }


@benchmark
def pubmed_cores(bench: Bench) -> Figures:
    """A default build of 256,000 generated citations of PubMed XML, and answers for a quarter of them."""

    def make(folder: Path) -> None:
        templates = bench.pubmed or map(nlm_file, NLM_FILES)
        bench.tool("pubmed", *templates, "--out", folder, "--shards", SHARDS, "--citations", CITATIONS)

    shards = sorted(bench.cached("pubmed-cores", make).iterdir())
    vocabulary = ["--vocabulary", large_vocabulary(bench)]
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        model = Path(folder) / "model.smm"
        bench.run("build", *shards, *vocabulary, "--out", model)
        command = [bench.binary, "disambiguate", *shards[: SHARDS // 4], *vocabulary, "--model", model]
        return {
            "build": of_build(bench, *shards, *vocabulary),
            "disambiguate": speedups(bench, lambda taskset: timed([*taskset, *command], keep_output=False)),
        }
