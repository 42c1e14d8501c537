"""The path from PubMed XML, with 1.5 million real names. Figures are CPU time on one thread."""

import csv
import itertools
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import Bench, Figures, benchmark, cpu_time, timed, zstd_lines
from scale import BATCH, MIB, SHARD, outline, size_of
from text import NLM_FILES, abstracts, nlm_file

MEMORY = 512 * MIB


def large_vocabulary(bench: Bench) -> Path:
    def make(folder: Path) -> None:
        sources = bench.data / "vocabularies"
        genes = sorted(sources.glob("*.gene_info.zst"))
        mesh = sources / "mesh-diseases-chemicals.csv.zst"
        bench.run("index", bench.data / "vocabulary", mesh, *genes, "--out", folder / "large.smv")

    return bench.cached("large-vocabulary", make) / "large.smv"


@benchmark
def pubmed_path(bench: Bench) -> Figures:
    """Building from one NLM file and disambiguating it, as multiples of `gzip -dc`. Tuning used the other file."""
    path = nlm_file(NLM_FILES[1])
    flags = ["--vocabulary", large_vocabulary(bench), "--threads", 1]
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        model = Path(folder) / "model.smm"
        bench.run("build", path, *flags, "--out", model)
        work: dict[str, Callable[[], float]] = {
            "inspect": lambda: bench.run("inspect", path, *flags).cpu,
            "types": lambda: bench.build(path, *flags, "--method", "types").cpu,
            "build": lambda: bench.build(path, *flags).cpu,
            "disambiguate": lambda: (
                bench.run("disambiguate", path, *flags, "--model", model, keep_output=False).cpu
            ),
        }
        gzip = bench.best(lambda: timed(["gzip", "-dc", path], keep_output=False).cpu)
        return {"gzip_seconds": round(gzip, 2)} | {
            name: round(bench.best(run) / gzip, 1) for name, run in work.items()
        }


def medcat_rate(names: list[tuple[str, str]], texts: list[str]) -> float | None:
    """Its tokeniser and its detection of names, with no linking."""
    try:
        import pandas
        from medcat.cat import CAT
        from medcat.config import Config
        from medcat.model_creation.cdb_maker import CDBMaker
    except ImportError:
        return None
    logging.disable(logging.WARNING)
    config = Config()
    config.components.comp_order = ["tagging", "token_normalizing", "ner"]
    table = pandas.DataFrame(names, columns=["cui", "name"])
    cat = CAT(CDBMaker(config).prepare_csvs([table]), config=config)
    return len(texts) / cpu_time(lambda: sum(len(cat(text).ner_ents) for text in texts))


@benchmark
def mapping(bench: Bench) -> Figures:
    """Mapping abstracts, against a bare Aho-Corasick scan for the same names, spaCy and MedCAT if installed."""
    import spacy
    from spacy.matcher import PhraseMatcher

    rows = csv.reader(
        zstd_lines(bench.data / "vocabulary/MRCONSO.RRF.zst"), delimiter="|", quoting=csv.QUOTE_NONE
    )
    names = [(row[0], row[14]) for row in rows]
    texts = list(itertools.islice(abstracts(bench), 5_000))
    nlp: Any = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add("concept", list(nlp.tokenizer.pipe({name for _, name in names})))
    spacy_rate = len(texts) / cpu_time(lambda: sum(len(matcher(doc)) for doc in nlp.tokenizer.pipe(texts)))

    lines = bench.scratch / "abstracts.txt"
    lines.write_text("".join(" ".join(text.split()) + "\n" for text in abstracts(bench)))
    figures: Figures = {"spacy": round(spacy_rate), "medcat": medcat_rate(names, texts[:300])}
    for size, vocabulary in (("small", bench.data / "vocabulary"), ("large", large_vocabulary(bench))):
        figures[size] = bench.tool("map", lines, "--vocabulary", vocabulary).json()
    return {"abstracts_a_second": figures}


@benchmark
def pubmed_growth(bench: Bench) -> Figures:
    """Default builds of 140,000 and 1.4 million generated citations with headings, under a cap on memory."""

    def make(folder: Path) -> None:
        bench.tool(
            "pubmed", *map(nlm_file, NLM_FILES), "--out", folder, "--shards", BATCH, "--citations", SHARD
        )

    def build(shards: list[Path]) -> Figures:
        with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
            model = Path(folder) / "model.smm"
            flags = ["--vocabulary", large_vocabulary(bench), "--memory", MEMORY, "--out", model, "--json"]
            report = timed(["prlimit", f"--data={MEMORY}", bench.binary, "build", *shards, *flags]).json()
            sizes = {
                "model_mib": model.stat().st_size // MIB,
                "work_mib": size_of(Path(f"{model}.work")) // MIB,
            }
            return outline(report) | sizes

    shards = sorted(bench.cached("pubmed", make).iterdir())
    small = build(shards[: BATCH // 10])
    large = build(shards)
    return {"small": small, "large": large, "ratio": round(large["cpu_seconds"] / small["cpu_seconds"], 2)}
