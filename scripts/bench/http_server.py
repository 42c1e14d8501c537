"""`serve --http` and an open pipe against the command, and the command's other formats against JSON Lines."""

import itertools
import json
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness import Bench, Figures, benchmark, timed, zstd_lines
from http_client import HttpClient
from serving import CLIENTS, wall_time
from wsd_client import serving

BATCH = 1000


def prepared(bench: Bench) -> tuple[Path, list[object], list[bytes]]:
    """A folder with two models and `asked.jsonl`, the flags for the default one, and the lines of that file."""
    *trained, one, other = sorted((bench.data / "abstracts").iterdir())

    def make(folder: Path) -> None:
        bench.run("index", bench.data / "vocabulary", "--out", folder / "concepts.smv")
        build = ["build", *trained, "--vocabulary", folder / "concepts.smv", "--work", folder / "work"]
        bench.run(*build, "--method", "types", "--out", folder / "types.smm")
        bench.run(*build, "--out", folder / "blend.smm")
        (folder / "asked.jsonl").write_text(
            "".join(f"{line}\n" for line in zstd_lines(one) + zstd_lines(other))
        )

    folder = bench.cached("http", make)
    flags: list[object] = ["--model", folder / "blend.smm", "--vocabulary", folder / "concepts.smv"]
    return folder, flags, (folder / "asked.jsonl").read_bytes().splitlines(keepends=True)


def post(client: HttpClient, bodies: list[bytes]) -> None:
    for body in bodies:
        assert client.send("/v1/disambiguate", body)[0] == 200


def percentiles(seconds: list[float]) -> Figures:
    cuts = statistics.quantiles(seconds, n=100)
    return {"median_ms": 1000 * cuts[49], "p99_ms": 1000 * cuts[98]}


@benchmark
def http(bench: Bench) -> Figures:
    """Milliseconds for an unseen abstract, batches against the command, and 64 clients across a swap."""
    folder, flags, lines = prepared(bench)
    batches = [b"".join(lines[first : first + BATCH]) for first in range(0, len(lines), BATCH)]

    def post_batches() -> float:
        with serving(bench.binary, "--http", *flags) as (port, _):
            return wall_time(partial(post, HttpClient(port), batches))

    with serving(bench.binary, "--http", *flags) as (port, _):
        client = HttpClient(port)
        single = percentiles([wall_time(partial(post, client, [line])) for line in lines[:3000]])
    command = partial(bench.run, "disambiguate", folder / "asked.jsonl", *flags, keep_output=False)
    pairs = [(command().wall, post_batches()) for _ in range(bench.repeats)]
    theirs, ours = map(min, zip(*pairs, strict=True))
    rates = {"command_rate": len(lines) / theirs, "http_rate": len(lines) / ours, "ratio": theirs / ours}
    return {"abstract": single, "batches": rates, "swap": across_a_swap(bench, folder, lines)}


def across_a_swap(bench: Bench, folder: Path, lines: list[bytes]) -> Figures:
    stop = threading.Event()

    def keep_asking(port: int, first: int) -> list[int]:
        """The status of each response. A lost connection raises."""
        client = HttpClient(port)
        asked = itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(lines[first::CLIENTS]))
        return [client.send("/v1/disambiguate", line)[0] for line in asked]

    with tempfile.TemporaryDirectory(dir=bench.scratch) as store, ThreadPoolExecutor(CLIENTS) as pool:
        bench.run("publish", folder / "types.smm", "--public", "--to", store)
        flags = ["--http", "--from", store, "--vocabulary", folder / "concepts.smv"]
        with serving(bench.binary, *flags) as (port, log):
            clients = pool.map(partial(keep_asking, port), range(CLIENTS))
            try:
                bench.run("publish", folder / "blend.smm", "--public", "--to", store)
                next(line for line in log if "now serving" in line)
                time.sleep(2)
            finally:
                stop.set()
            statuses = [status for client in clients for status in client]
    return {
        "clients": CLIENTS,
        "answered": statuses.count(200),
        "errors": len(statuses) - statuses.count(200),
    }


@benchmark
def pipe(bench: Bench) -> Figures:
    """Milliseconds for an abstract on an open pipe, and the CPU time of a fast pipe against a file's."""
    folder, flags, lines = prepared(bench)
    command = [str(word) for word in (bench.binary, "disambiguate", "-", *flags)]
    with subprocess.Popen(
        [*command, "--format", "pubtator"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:

        def ask(line: bytes) -> None:
            assert child.stdin and child.stdout
            child.stdin.write(line)
            child.stdin.flush()
            while child.stdout.readline().strip():
                pass

        single = percentiles([wall_time(partial(ask, line)) for line in lines[:1000]])
    asked = folder / "asked.jsonl"
    commands = (
        ["sh", "-c", 'cat "$0" | "$@"', asked, *command],
        [bench.binary, "disambiguate", asked, *flags],
    )
    pairs = [[timed(one, keep_output=False).cpu for one in commands] for _ in range(bench.repeats)]
    piped, direct = map(min, zip(*pairs, strict=True))
    return {"abstract": single, "pipe_to_file": piped / direct}


@benchmark
def formats(bench: Bench) -> Figures:
    """CPU time to write every mention in each format, as a multiple of that for JSON Lines."""
    folder, flags, lines = prepared(bench)

    def cpu(*options: object) -> float:
        command = ["disambiguate", folder / "asked.jsonl", *flags, "--all", "--threads", 1, *options]
        return bench.best(lambda: bench.run(*command, keep_output=False).cpu)

    plain = cpu()
    ratios = {name: cpu("--format", name) / plain for name in ("csv", "pubtator", "bioc", "bioc-json")}
    return {"jsonl_rate": len(lines) / plain, **ratios, "to_label": cpu("--to-label", 200) / plain}


@benchmark
def given_mentions(bench: Bench) -> Figures:
    """CPU time for one record with ten times as many given mentions, as a multiple."""
    _, flags, _ = prepared(bench)
    sentence = "The β chain was cold. "

    def cpu(count: int) -> float:
        starts = range(sentence.index("cold"), count * len(sentence), len(sentence))
        mentions = [{"start": start, "end": start + 4} for start in reversed(starts)]
        with tempfile.NamedTemporaryFile("w", dir=bench.scratch) as file:
            print(json.dumps({"text": sentence * count, "mentions": mentions}), file=file, flush=True)
            return bench.best(lambda: bench.run("disambiguate", file.name, *flags, keep_output=False).cpu)

    return {"from_20_000": cpu(200_000) / cpu(20_000)}
