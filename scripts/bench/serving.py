"""Using a model: its first answer, the Python package, the WSD server, stores and exports.

These need the Python package: run `pip install .` first.
"""

import gzip
import hashlib
import itertools
import json
import os
import random
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, Figures, benchmark, cpu_time, timed, zstd_lines
from wsd_client import Client, choices, citations, record, serving

GIGABYTE = 10**9
CLIENTS = 64
QUESTION = "Purulent discharge drained from the wound after a cold."
FIRST_ANSWER = """import sys, time
start = time.perf_counter()
import sensemill
assert sensemill.Disambiguator(*sys.argv[1:3]).disambiguate(sys.argv[3])
print(time.perf_counter() - start)"""


def models(bench: Bench) -> tuple[Path, Path, Path]:
    """A vocabulary, a type model of the abstracts, and a full one that made-up words swell to 1 GB."""

    def make(folder: Path) -> None:
        bench.run("index", bench.data / "vocabulary", "--out", folder / "concepts.smv")
        words = random.Random(0)
        with tempfile.TemporaryDirectory(dir=folder) as work:
            with open(f"{work}/filler.jsonl", "w") as filler:
                for pmid in range(800_000_000, 800_000_000 + GIGABYTE // 128_000):
                    print(
                        json.dumps({"pmid": pmid, "text": words.randbytes(64_000).hex(" ", 64)}), file=filler
                    )
            build = [
                "build",
                "--vocabulary",
                folder / "concepts.smv",
                "--work",
                f"{work}/work",
                bench.data / "abstracts",
            ]
            bench.run(*build, "--method", "types", "--out", folder / "types.smm")
            bench.run(*build, f"{work}/filler.jsonl", "--out", folder / "large.smm")

    folder = bench.cached("serving", make)
    return folder / "concepts.smv", folder / "types.smm", folder / "large.smm"


def wall_time(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def evict(*paths: Path) -> None:
    for path in paths:
        with open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@benchmark
def first_answer(bench: Bench) -> Figures:
    """Seconds from starting the command, or importing the package, to an answer from a 1 GB model."""
    vocabulary, _, model = models(bench)

    def command(method: str, is_cold: bool) -> float:
        evict(*(model, vocabulary) if is_cold else ())
        run = bench.run(
            "disambiguate",
            "--model",
            model,
            "--vocabulary",
            vocabulary,
            "--method",
            method,
            "--text",
            QUESTION,
        )
        assert run.output
        return run.wall

    def python() -> float:
        return float(timed([sys.executable, "-c", FIRST_ANSWER, model, vocabulary, QUESTION]).output)

    figures: Figures = {"model_bytes": model.stat().st_size}
    for method, is_cold in itertools.product(("types", "blend"), (True, False)):
        figures[f"{method}_{'uncached' if is_cold else 'cached'}"] = bench.best(
            partial(command, method, is_cold)
        )
    return figures | {"python_blend_cached": bench.best(python)}


@benchmark
def python_batch(bench: Bench) -> Figures:
    """The Python package against the command, from opening the model to every choice, in wall time."""
    import sensemill

    vocabulary, _, model = models(bench)
    lines = [
        line for shard in sorted((bench.data / "abstracts").iterdir())[-2:] for line in zstd_lines(shard)
    ]
    texts = [f"{record['title']} {record['abstract']}" for record in map(json.loads, lines)]
    asked = bench.scratch / "texts.jsonl"
    asked.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))

    def package(method: Any, threads: int) -> None:
        batch = sensemill.Disambiguator(model, vocabulary, method=method).disambiguate_batch(
            texts, threads=threads
        )
        assert sum(answer.choice is not None for answers in batch for answer in answers)

    figures: Figures = {"abstracts": len(texts)}
    for method, threads in itertools.product(("types", "blend"), (1, os.cpu_count() or 1)):
        flags = ["--model", model, "--vocabulary", vocabulary, "--method", method, "--threads", threads]
        command = partial(bench.run, "disambiguate", asked, *flags, keep_output=False)
        theirs, ours = (
            bench.best(partial(wall_time, work)) for work in (command, partial(package, method, threads))
        )
        rates = {
            "command_rate": len(texts) / theirs,
            "python_rate": len(texts) / ours,
            "ratio": theirs / ours,
        }
        figures[f"{method}_{threads}_threads"] = rates
    return figures


def requests(bench: Bench) -> list[bytes]:
    """What `metamap -y` would send for 150 abstracts of stand-in MMO."""
    with gzip.open(bench.mmo(2012)[-1], "rt") as lines:
        read = itertools.islice(citations(line.rstrip("\n") for line in lines), 150)
        return [one.request(record(citation)) for citation in read for one in citation if one.ambiguities()]


@benchmark
def server(bench: Bench) -> Figures:
    """Milliseconds for an utterance that the server has not seen, and 64 clients across a swap to 1 GB."""
    (vocabulary, small, large), asked = models(bench), requests(bench)
    figures: Figures = {"utterances": len(asked), "median_request_bytes": statistics.median(map(len, asked))}
    for method in ("types", "blend"):
        with serving(bench.binary, "--model", large, "--vocabulary", vocabulary, "--method", method) as (
            port,
            _,
        ):
            ask = Client(port).ask
            percentiles = statistics.quantiles((1000 * wall_time(partial(ask, one)) for one in asked), n=100)
            figures[method] = {"median_ms": percentiles[49], "p99_ms": percentiles[98]}

    with tempfile.TemporaryDirectory(dir=bench.scratch) as store, ThreadPoolExecutor(CLIENTS) as pool:
        bench.run("publish", small, "--to", store)
        with serving(bench.binary, "--from", store, "--vocabulary", vocabulary) as (port, log):
            stop, start = threading.Event(), time.perf_counter()
            clients = [
                pool.submit(keep_asking, port, asked[first:] + asked[:first], stop)
                for first in range(CLIENTS)
            ]
            try:
                bench.run("publish", large, "--to", store)
                swap = wall_time(lambda: next(line for line in log if "now serving" in line))
                time.sleep(2)
            finally:
                stop.set()
            answered, failed = map(sum, zip(*(client.result() for client in clients), strict=True))
            rate = (answered + failed) / (time.perf_counter() - start)
    return figures | {
        "swap": {"clients": CLIENTS, "answered": answered, "errors": failed, "rate": rate, "seconds": swap}
    }


def keep_asking(port: int, asked: list[bytes], stop: threading.Event) -> tuple[int, int]:
    """How many replies had a line for each ambiguity, and how many did not. A lost connection raises."""
    client, outcomes = Client(port), []
    for request in itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(asked)):
        outcomes.append(len(choices(client.ask(request))) == request.count(b"</ambiguity>"))
    return outcomes.count(True), outcomes.count(False)


@benchmark
def store(bench: Bench) -> Figures:
    """CPU seconds to publish 1 GB to a folder and to pull it, against `cp`, `sync` and hashlib's SHA-256."""
    _, _, model = models(bench)
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        publish, pull = (
            bench.run("publish", model, "--to", folder),
            bench.run("pull", folder, "--out", f"{folder}/pulled"),
        )
        with open(model, "rb") as file:
            by_hand = cpu_time(lambda: hashlib.file_digest(file, "sha256"))
        by_hand += timed(["cp", model, f"{folder}/copy"]).cpu + timed(["sync", f"{folder}/copy"]).cpu
    return {"publish": publish.cpu, "pull": pull.cpu, "by_hand": by_hand}


@benchmark
def export(bench: Bench) -> Figures:
    """Rows a CPU second for `export`, against DuckDB writing the same counts from its own memory."""
    import duckdb

    _, model, _ = models(bench)
    rows, database = (
        bench.run("info", model, "--json").json()["pairs"],
        duckdb.connect(config={"threads": "1"}),
    )
    figures: Figures = {"rows": rows}
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        for form, how in (("parquet", "FORMAT parquet, COMPRESSION zstd"), ("tsv", "DELIMITER '\t'")):
            ours = min(
                (bench.run("export", model, "--out", folder, "--format", form) for _ in range(bench.repeats)),
                key=lambda run: run.cpu,
            )
            for table in ("counts", "features"):
                database.execute(f"CREATE OR REPLACE TABLE {table} AS FROM '{folder}/{table}.parquet'")
            copy = f"COPY counts TO '{folder}/a' ({how}); COPY features TO '{folder}/b' ({how})"
            theirs = bench.best(partial(cpu_time, partial(database.execute, copy)))
            figures[form] = {
                "rate": rows / ours.cpu,
                "duckdb_rate": rows / theirs,
                "ratio": theirs / ours.cpu,
            }
    return figures
