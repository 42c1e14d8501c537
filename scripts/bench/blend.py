"""The default method's accuracy on the test halves of the open sets, with no indexing and no labels."""

import tempfile
from pathlib import Path

from harness import Bench, Figures, benchmark

MEASURES = (
    "instances",
    "accuracy",
    "calibration_error",
    "confidently_wrong",
    "none",
    "precision",
    "recall",
    "f1",
)


def built(bench: Bench, folder: Path, sources: list[Path], *flags: object) -> list[object]:
    """Builds a model of the abstracts, and gives the flags that use it."""
    vocabulary = folder / "vocabulary.smv"
    if not vocabulary.exists():
        bench.run("index", *sources, "--out", vocabulary)
    bench.run(
        "build", bench.data / "abstracts", "--vocabulary", vocabulary, "--out", folder / "model.smm", *flags
    )
    return ["--model", folder / "model.smm", "--vocabulary", vocabulary]


def scores(bench: Bench, model: list[object], gold: str, *flags: object) -> Figures:
    figures = bench.run("evaluate", *model, "--gold", bench.data / "gold" / gold, "--json", *flags).json()
    measured = {name: figures[name] for name in MEASURES if figures.get(name) is not None}
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in measured.items()}


@benchmark
def accuracy(bench: Bench) -> Figures:
    """Accuracy and calibration on each open set, and F1 from raw text."""
    vocabularies = bench.data / "vocabularies"
    from_text = ["--from-text", "--half", "test"]
    sets: list[tuple[list[Path], dict[str, list[str]]]] = [
        (
            [bench.data / "vocabulary"],
            {
                f"{name}.jsonl.zst": ["--half", "test"]
                for name in ("abbreviations", "two-senses", "medmentions", "no-sense")
            }
            | {"clinical-trials": []},
        ),
        (
            sorted(vocabularies.glob("*.gene_info.zst")),
            {
                "genes.jsonl.zst": ["--half", "test"],
                "gnormplus-train.pubtator.zst": [*from_text, "--annotation-types", "Gene"],
            },
        ),
        ([vocabularies / "mesh-diseases-chemicals.csv.zst"], {"bc5cdr-train.pubtator.zst": from_text}),
    ]
    figures: Figures = {}
    for sources, golds in sets:
        with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
            model = built(bench, Path(folder), sources)
            figures |= {gold: scores(bench, model, gold, *flags) for gold, flags in golds.items()}
    return figures


@benchmark
def caps(bench: Bench) -> Figures:
    """Accuracy on the dev halves of the abbreviations and of two senses, against each cap of training."""
    values = {
        "sample": [3000, 12_000, 48_000],
        "max-words": [4096, 16_384, 65_536],
        "citations-a-concept": [16, 64, 1024],
    }
    figures = {}
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        for flags in ["", *(f"--{cap} {value}" for cap in values for value in values[cap])]:
            model = built(bench, Path(folder), [bench.data / "vocabulary"], *flags.split())
            golds = ("abbreviations.jsonl.zst", "two-senses.jsonl.zst")
            figures[flags or "defaults"] = [
                scores(bench, model, gold, "--half", "dev")["accuracy"] for gold in golds
            ]
    return figures
