"""Building from MMO and disambiguating it, beside what it costs merely to inflate the same files."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import ROOT, Bench, Figures, Run, benchmark, timed


def against_inflating(bench: Bench, shards: list[Path]) -> Figures:
    """CPU microseconds an abstract. The contenders take turns, so that a slow spell falls on them all."""
    contenders: dict[str, Callable[[], Run]] = {
        "bare_inflate": lambda: bench.tool("inflate", *shards),
        "gzip_dc": lambda: timed(["gzip", "-dc", *shards], keep_output=False),
        "inspect": lambda: bench.run("inspect", *shards),
        "build_types": lambda: bench.build(*shards, "--method", "types"),
        "build": lambda: bench.build(*shards),
    }
    rounds = [{name: run().cpu for name, run in contenders.items()} for _ in range(bench.repeats)]
    best = {name: min(seconds[name] for seconds in rounds) for name in contenders}
    abstracts = bench.run("inspect", *shards, "--json").json()["citations"]
    return {
        name: {"us": round(cpu / abstracts * 1e6), "inflates": round(cpu / best["bare_inflate"], 2)}
        for name, cpu in best.items()
    }


@benchmark
def building(bench: Bench) -> Figures:
    """Gzipped stand-in MMO of each era, against zlib-rs and gzip."""
    return {str(era): against_inflating(bench, bench.mmo(era)) for era in (2012, 2005, 2015)}


@benchmark
def real_mmo(bench: Bench) -> Figures:
    """The same on real MetaMap output, which the generator stretches to a size that can be timed."""
    real = [
        path for path in sorted((bench.data / "metamap").glob("*.mmo")) if b"\nphrase(" in path.read_bytes()
    ]
    real = [path for path in real if b"word_sense_disambiguation" not in path.read_bytes()]
    return against_inflating(bench, bench.generated("real", real, shards=8, citations=2500))


@benchmark
def compressions(bench: Bench) -> Figures:
    """`build --method types` from plain and zstd files, against merely reading them."""
    shards = bench.mmo(2012)[:6]

    def recompress(folder: Path) -> None:
        for shard in shards:
            (folder / shard.stem).write_bytes(subprocess.check_output(["gzip", "-dc", shard]))
            timed(["zstd", folder / shard.stem])

    folder = bench.cached("recompressed", recompress)

    def compare(peer: list[str], ending: str) -> Figures:
        files = [folder / f"{shard.stem}{ending}" for shard in shards]
        read = bench.best(lambda: timed([*peer, *files], keep_output=False).cpu)
        build = bench.best(lambda: bench.build(*files, "--method", "types").cpu)
        return {"read_us": round(read / 6000 * 1e6), "build_us": round(build / 6000 * 1e6)}

    return {"plain": compare(["cat"], ""), "zstd": compare(["zstd", "-dc"], ".zst")}


def built_model(bench: Bench, folder: str, *flags: object) -> Path:
    model = Path(tempfile.mkdtemp(dir=folder), "model.smm")
    bench.run("build", *bench.mmo(2012), "--out", model, *flags)
    return model


@benchmark
def disambiguating(bench: Bench) -> Figures:
    """Era-2012 MMO with each method and output format, in bare inflates."""
    shards = bench.mmo(2012)
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        command = ["disambiguate", "--model", built_model(bench, folder), *shards]
        inflate = bench.best(lambda: bench.tool("inflate", *shards).cpu)

        def inflates(flags: str) -> float:
            cpu = bench.best(lambda: bench.run(*command, *flags.split(), keep_output=False).cpu)
            return round(cpu / inflate, 2)

        return {flags: inflates(flags) for flags in ("--method blend", "--method types", "--format mmo")}


@benchmark
def commands(bench: Bench) -> Figures:
    """Milliseconds for the bundled sample, and for the quick commands on a model of 20,000 abstracts."""
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        model, other = (
            built_model(bench, folder),
            built_model(bench, folder, "--method", "types", "--window", 5),
        )
        lines: dict[str, list[object]] = {
            "disambiguate": ["--model", model, ROOT / "examples/discharge.mmo"],
            "info": [model, "--verify"],
            "status": [*bench.mmo(2012), "--out", model],
            "diff": [model, other],
        }

        def wall(command: str) -> float:
            return bench.best(lambda: bench.run(command, *lines[command]).wall)

        seconds = {command: wall(command) for command in lines}
    seconds["sample_build"] = bench.best(lambda: bench.build("--manifest", ROOT / "data-manifest.toml").wall)
    return {name: round(value * 1000, 1) for name, value in seconds.items()}


@benchmark
def nights(bench: Bench) -> Figures:
    """100 shards of 1,000 citations: a night with nothing new, and one whose new shard revises all the others."""
    templates = bench.mmo(2012)[:3]
    shards = bench.generated("hundred", templates, shards=100, citations=1000)
    update = bench.generated("update", templates, first_shard=100, shards=1, citations=1000, revise_every=100)

    def compare(method: str) -> Figures:
        with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
            command = ["build", "--method", method, "--out", f"{folder}/m.smm", "--json", *shards]
            full, idle, revised = bench.run(*command), bench.run(*command), bench.run(*command, *update)
        assert idle.json()["outcome"] == "unchanged" and revised.json()["losses"]["revised"] == 1000
        model = full.json()["model"]
        return {
            "full_seconds": round(full.wall, 2),
            "nothing_new_percent": round(100 * idle.wall / full.wall, 2),
            "one_shard_percent": round(100 * revised.wall / full.wall, 1),
            "type_model_bytes_a_pair": round(
                (model["table_bytes"] - model["name_bytes"]) / model["pairs"], 2
            ),
        }

    return {method: compare(method) for method in ("types", "blend")}


@benchmark
def counting(bench: Bench) -> Figures:
    """Count and merge alone, against DuckDB's GROUP BY on the same pairs, with the same threads and memory."""
    import duckdb

    shards = bench.generated("novel", bench.mmo(2005)[:3], shards=2, citations=32_000, novel=30, zstd=True)

    def compare(memory_mib: int) -> Figures:
        work = Path(tempfile.mkdtemp(dir=bench.scratch))
        ours: Figures = bench.tool("count", *shards, "--work", work, "--memory-mib", memory_mib).json()
        # The peer starts from its own compressed columns, and need not sort its result or keep it.
        with duckdb.connect(work / "pairs.db") as db:
            columns = "{feature: 'VARCHAR', type: 'UTINYINT'}"
            source = f"read_csv(?, delim='\t', quote='', header=false, columns={columns})"
            db.execute(f"CREATE TABLE pairs AS FROM {source}", [str(work / "pairs.tsv")])
        with duckdb.connect(work / "pairs.db", config={"memory_limit": f"{memory_mib}MiB"}) as db:

            def group() -> float:
                start = time.perf_counter()
                query = "SELECT count(*), sum(n) FROM (SELECT count(*) n FROM pairs GROUP BY feature, type)"
                assert db.execute(query).fetchall()[0][0] == ours["pairs"]
                return time.perf_counter() - start

            peer = bench.best(group)
        shutil.rmtree(work)
        return ours | {"duckdb_seconds": round(peer, 3), "ratio": round(peer / ours["seconds"], 2)}

    return {"in_memory": compare(4096), "spilling": compare(128)}
