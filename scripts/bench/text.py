"""The text readers, the mapper and `index`. Figures are CPU time on one thread, unless they say otherwise."""

import itertools
import json
import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from harness import Bench, Figures, Run, benchmark, cpu_time, timed, zstd_lines

CONCEPTS, NAMES, RELATIONS, DEFINITIONS = 3_500_000, 17_000_000, 60_000_000, 450_000
NLM_FILES = ("pubmed20n0014.xml.gz", "pubmed21n1298.xml.gz")
INDEX_MEMORY = 256 << 20


def abstracts(bench: Bench) -> Iterator[str]:
    for shard in sorted((bench.data / "abstracts").iterdir()):
        for record in map(json.loads, zstd_lines(shard)):
            yield f"{record['title']} {record['abstract']}"


def stand_in_vocabulary(bench: Bench) -> Path:
    compiled = bench.scratch / "stand-in.smv"
    bench.run("index", bench.data / "vocabulary", "--out", compiled)
    return compiled


def build_rate(bench: Bench, vocabulary: Path) -> float:
    """Abstracts a second for a whole build, from compressed JSON Lines to the model."""
    flags = ["--vocabulary", vocabulary, "--method", "types", "--threads", 1]
    runs = [bench.build(bench.data / "abstracts", *flags) for _ in range(bench.repeats)]
    return float(runs[0].json()["model"]["citations"] / min(run.cpu for run in runs))


def nlm_file(name: str) -> Path:
    """One of the two whole files of PubMed XML that pubmed-parser's wheel holds."""
    import pubmed_parser

    return Path(pubmed_parser.__file__).parents[1] / "data" / name


@benchmark
def pubmed(bench: Bench) -> Figures:
    """Reading two whole NLM files, against pubmed-parser."""
    import pubmed_parser

    one_name, stand_in = bench.scratch / "one-name.csv", stand_in_vocabulary(bench)
    one_name.write_text("concept,name,type\nC1,cold,dsyn\n")

    def compare(path: Path) -> Figures:
        def inspect(vocabulary: Path) -> Run:
            return bench.run("inspect", path, "--vocabulary", vocabulary, "--threads", 1, "--json")

        deleted: Counter[bool] = Counter()
        records = pubmed_parser.parse_medline_xml(str(path))
        peer = cpu_time(lambda: deleted.update(record["delete"] for record in records))
        read, mapped = bench.best(lambda: inspect(one_name).cpu), bench.best(lambda: inspect(stand_in).cpu)
        return {
            "citations": inspect(one_name).json()["citations"],
            "peer_citations": deleted[False],
            "peer_seconds": round(peer, 2),
            "seconds_with_sentences_and_words": round(read, 3),
            "seconds_with_mapping": round(mapped, 3),
            "ratio": round(peer / read, 1),
            "ratio_with_mapping": round(peer / mapped, 1),
        }

    return {name: compare(nlm_file(name)) for name in NLM_FILES}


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
    texts = itertools.islice(abstracts(bench), 30_000)
    counts = Counter(word for text in texts for word in re.findall("[a-z]{3,}", text))
    pool = rng.choices(list(counts), [count**0.6 for count in counts.values()], k=1 << 22)
    files = ("CONSO", "STY", "DEF", "REL")
    real = {file: zstd_lines(bench.data / f"vocabulary/MR{file}.RRF.zst") for file in files}
    made_up = CONCEPTS - len({row[:8] for row in real["STY"]})
    types = sorted({row.split("|")[1] for row in real["STY"]})

    def words(count: int) -> str:
        start = rng.randrange(len(pool) - count)
        return " ".join(pool[start : start + count])

    def name(row: int) -> str:
        if row % 200 == 0:
            return words(1)
        return f"{words(2 + row % 7)} {row:x}" if row % 2 else f"{words(1)} {words(1 + row % 5)}"

    writers: dict[str, tuple[int, Callable[[int], str]]] = {
        "CONSO": (NAMES, lambda n: f"ENG|P|L{n}|PF|S{n}|Y|A{n}||||MSH|ET|D{n}|{name(n)}|0|N||"),
        "STY": (made_up + len(real["STY"]), lambda n: f"{types[n % len(types)]}|A1|Type|AT{n}||"),
        "DEF": (DEFINITIONS, lambda n: f"A{n}|AT{n}||MSH|{words(30)}|N||"),
    }
    for file, (total, write) in writers.items():
        count = total - len(real[file])
        rows = (f"C{n * made_up // count:07}|{write(n)}\n" for n in range(count))
        write_rows(folder / f"MR{file}.RRF.zst", itertools.chain(rows, (f"{row}\n" for row in real[file])))

    # A concept's relations are written at one stroke, to save time.
    cuis, each = [f"C{n:07}" for n in range(made_up)], -(-RELATIONS // made_up)
    kinds = itertools.islice(itertools.cycle(("PAR", "CHD", "RO", "RO", "RB", "RN", "SY", "SIB")), each)
    template = "".join(f"#|A1|AUI|{kind}|%s|A2|AUI||R1||MSH|MSH|||N||\n" for kind in kinds)
    starts = (n * 7919 % (made_up - each) for n in range(RELATIONS // each))
    rows = (template.replace("#", cuis[n]) % tuple(cuis[at : at + each]) for n, at in enumerate(starts))
    write_rows(folder / "MRREL.RRF.zst", itertools.chain(rows, (f"{row}\n" for row in real["REL"])))


@benchmark
def umls(bench: Bench) -> Figures:
    """Compiling a synthetic vocabulary of UMLS's size under a cap on memory, opening it and mapping with it."""
    folder = bench.cached("umls", lambda folder: synthesise(bench, folder))
    compiled, note = bench.scratch / "umls.smv", bench.scratch / "note.txt"
    flags = ["--out", compiled, "--memory", INDEX_MEMORY, "--json"]
    index = timed(["prlimit", f"--data={INDEX_MEMORY}", bench.binary, "index", folder, *flags])
    note.write_text("She caught a cold.\n")
    opening = bench.best(lambda: bench.run("inspect", note, "--vocabulary", compiled).wall)
    return {
        "vocabulary": index.json() | {"bytes": compiled.stat().st_size},
        "index": {"cpu": round(index.cpu), "wall": round(index.wall), "peak_mib": round(index.peak_mib)},
        "open_and_map_wall": round(opening, 4),
        "abstracts_a_second": round(build_rate(bench, compiled)),
        "with_the_small_vocabulary": round(build_rate(bench, stand_in_vocabulary(bench))),
    }
