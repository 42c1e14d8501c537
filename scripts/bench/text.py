#!/usr/bin/env python3
"""Times the text readers, the mapper and `index`, each against its peer in the same run.

    text.py mapping   `build --method types` from raw abstracts, against spaCy's tokeniser and PhraseMatcher
    text.py pubmed    reading NLM's XML, against pubmed-parser
    text.py umls      compiling, opening and mapping with a synthetic vocabulary of UMLS's size

Figures are CPU time on one thread, the best of --repeats. Needs spacy, pubmed-parser 0.5.1 and zstd.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONCEPTS, NAMES, RELATIONS, DEFINITIONS = 3_500_000, 17_000_000, 60_000_000, 450_000
NLM_FILES = ("pubmed20n0014.xml.gz", "pubmed21n1298.xml.gz")


@dataclass
class Run:
    cpu: float
    wall: float
    peak_mib: float
    output: bytes


@dataclass
class Bench:
    binary: Path
    data: Path
    scratch: Path
    repeats: int

    def run(self, *arguments: object) -> Run:
        start = time.perf_counter()
        with subprocess.Popen([self.binary, *map(str, arguments)], stdout=subprocess.PIPE) as child:
            output = child.stdout.read() if child.stdout else b""
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"sensemill {arguments[0]} failed")
        return Run(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024, output)

    def best(self, measure: Callable[[], float]) -> float:
        return min(measure() for _ in range(self.repeats))

    def build_rate(self, vocabulary: Path) -> float:
        """Abstracts a CPU second for a whole build, from compressed JSON Lines to the model."""

        def build() -> float:
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                flags = ["--vocabulary", vocabulary, "--method", "types", "--threads", 1]
                return self.run("build", self.data / "abstracts", *flags, "--out", Path(folder) / "m.smm").cpu

        return sum(1 for _ in self.abstracts()) / self.best(build)

    def abstracts(self) -> Iterator[str]:
        for shard in sorted((self.data / "abstracts").iterdir()):
            for record in map(json.loads, lines(shard)):
                yield f"{record['title']} {record['abstract']}"


def lines(path: Path) -> list[str]:
    return subprocess.check_output(["zstd", "-dc", "--", path]).decode().split("\n")[:-1]


def cpu_time(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def mapping(bench: Bench) -> dict[str, object]:
    import spacy
    from spacy.matcher import PhraseMatcher

    names = {row.split("|")[14] for row in lines(bench.data / "vocabulary/MRCONSO.RRF.zst")}
    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add("concept", list(nlp.tokenizer.pipe(names)))
    # The peer's time leaves out loading the names and reading the files. Ours has both.
    texts = list(itertools.islice(bench.abstracts(), 20_000))
    peer = len(texts) / cpu_time(lambda: sum(len(matcher(doc)) for doc in nlp.tokenizer.pipe(texts)))
    ours = bench.build_rate(bench.data / "vocabulary")
    return {"abstracts_a_second": round(ours), "spacy": round(peer), "ratio": round(ours / peer, 1)}


def pubmed(bench: Bench) -> dict[str, object]:
    import pubmed_parser

    one_name = bench.scratch / "one-name.csv"
    one_name.write_text("concept,name,type\nC1,cold,dsyn\n")
    compiled = bench.scratch / "stand-in.smv"
    bench.run("index", bench.data / "vocabulary", "--out", compiled)

    def compare(path: Path) -> dict[str, float]:
        def inspect(vocabulary: Path) -> Run:
            return bench.run("inspect", path, "--vocabulary", vocabulary, "--threads", 1, "--json")

        deleted: Counter[bool] = Counter()
        peer = cpu_time(lambda: deleted.update(r["delete"] for r in pubmed_parser.parse_medline_xml(str(path))))
        read, mapped = bench.best(lambda: inspect(one_name).cpu), bench.best(lambda: inspect(compiled).cpu)
        return {
            "citations": json.loads(inspect(one_name).output)["citations"],
            "peer_citations": deleted[False],
            "peer_seconds": round(peer, 2),
            "seconds_with_sentences_and_words": round(read, 3),
            "seconds_with_mapping": round(mapped, 3),
            "ratio": round(peer / read, 1),
            "ratio_with_mapping": round(peer / mapped, 1),
        }

    return {name: compare(Path(pubmed_parser.__file__).parents[1] / "data" / name) for name in NLM_FILES}


def write_rows(path: Path, rows: Iterable[str]) -> None:
    with subprocess.Popen(["zstd", "-1qf", "-o", path], stdin=subprocess.PIPE, text=True) as child:
        assert child.stdin
        child.stdin.writelines(rows)


def synthesise(bench: Bench, folder: Path) -> None:
    """The stand-in's rows, and made-up concepts whose names are drawn from the abstracts' words.

    Nearly every word of the text is then a name or starts one, as in UMLS. Every row is English and
    unsuppressed, which makes more names than a real release keeps.
    """
    rng = random.Random(1)
    texts = itertools.islice(bench.abstracts(), 30_000)
    counts = Counter(word for text in texts for word in re.findall("[a-z]{3,}", text))
    pool = rng.choices(list(counts), [count**0.6 for count in counts.values()], k=1 << 22)
    real = {name: lines(bench.data / f"vocabulary/MR{name}.RRF.zst") for name in ("CONSO", "STY", "DEF", "REL")}
    made_up = CONCEPTS - len({row[:8] for row in real["STY"]})
    types = sorted({row.split("|")[1] for row in real["STY"]})

    def words(count: int) -> str:
        start = rng.randrange(len(pool) - count)
        return " ".join(pool[start : start + count])

    def name(row: int) -> str:
        if row % 200 == 0:
            return words(1)
        return f"{words(2 + row % 7)} {row:x}" if row % 2 else f"{words(1)} {words(1 + row % 5)}"

    kinds = ("PAR", "CHD", "RO", "RO", "RB", "RN", "SY", "SIB")
    writers: dict[str, tuple[int, Callable[[int], str]]] = {
        "CONSO": (NAMES, lambda n: f"ENG|P|L{n}|PF|S{n}|Y|A{n}||||MSH|ET|D{n}|{name(n)}|0|N||"),
        "STY": (made_up + len(real["STY"]), lambda n: f"{types[n % len(types)]}|A1|Type|AT{n}||"),
        "DEF": (DEFINITIONS, lambda n: f"A{n}|AT{n}||MSH|{words(30)}|N||"),
        "REL": (RELATIONS, lambda n: f"A1|AUI|{kinds[n & 7]}|C{n * 7919 % made_up:07}|A2|AUI||R{n}||MSH|MSH|||N||"),
    }
    for file, (total, write) in writers.items():
        count = total - len(real[file])
        rows = (f"C{n * made_up // count:07}|{write(n)}\n" for n in range(count))
        write_rows(folder / f"MR{file}.RRF.zst", itertools.chain(rows, (f"{row}\n" for row in real[file])))


def umls(bench: Bench) -> dict[str, object]:
    folder, compiled, note = bench.scratch / "umls", bench.scratch / "umls.smv", bench.scratch / "note.txt"
    if not folder.exists():
        draft = Path(tempfile.mkdtemp(dir=bench.scratch))
        synthesise(bench, draft)
        draft.rename(folder)
    index = bench.run("index", folder, "--out", compiled, "--memory", "256MiB", "--json")
    note.write_text("She caught a cold.\n")
    return {
        "vocabulary": json.loads(index.output) | {"bytes": compiled.stat().st_size},
        "index": {"cpu": round(index.cpu), "wall": round(index.wall), "peak_mib": round(index.peak_mib)},
        "open_and_map_wall": round(bench.best(lambda: bench.run("inspect", note, "--vocabulary", compiled).wall), 4),
        "abstracts_a_second": round(bench.build_rate(compiled)),
    }


def main() -> None:
    benchmarks = {benchmark.__name__: benchmark for benchmark in (mapping, pubmed, umls)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmarks", nargs="+", choices=benchmarks)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/sensemill")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data")
    parser.add_argument("--scratch", type=Path, help="keep files here, so that the synthetic UMLS is made once")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    scratch = arguments.scratch or Path(tempfile.mkdtemp())
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        bench = Bench(arguments.binary, arguments.data, scratch, arguments.repeats)
        print(json.dumps({name: benchmarks[name](bench) for name in arguments.benchmarks}, indent=2))
    finally:
        if not arguments.scratch:
            shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
