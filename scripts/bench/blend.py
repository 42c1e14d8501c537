"""The default method's accuracy on the open test sets, as its corpus grows."""

import tempfile
from pathlib import Path

from harness import Bench, Figures, benchmark, zstd_lines

# What scripts/blend/medcat_peer.py is given as its --limit.
PEER_ABSTRACTS = 3600


def scores(bench: Bench, model: Path, vocabulary: Path) -> Figures:
    def score(name: str) -> Figures:
        gold = bench.data / f"gold/{name}.jsonl.zst"
        figures = bench.run(
            "evaluate", "--model", model, "--vocabulary", vocabulary, "--gold", gold, "--json"
        ).json()
        return {key: round(figures[key], 3) for key in ("accuracy", "macro_accuracy", "calibration_error")}

    return {name: score(name) for name in ("abbreviations", "medmentions")}


@benchmark
def corpus_sizes(bench: Bench) -> Figures:
    """Accuracy, build time and model size, from the abstracts that MedCAT is given up to all of them."""
    shards, figures = sorted((bench.data / "abstracts").iterdir()), {}
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        vocabulary, few = Path(folder, "vocabulary.smv"), Path(folder, "few.jsonl")
        indexing = bench.run("index", bench.data / "vocabulary", "--out", vocabulary)
        few.write_text("\n".join(zstd_lines(shards[0])[:PEER_ABSTRACTS]))
        for number, inputs in enumerate([[few], shards[:2], shards[:4], shards[:8], shards]):
            model = Path(folder, f"{number}.smm")
            build = bench.run(
                "build", *inputs, "--vocabulary", vocabulary, "--out", model, "--threads", 1, "--json"
            )
            figures[str(build.json()["model"]["citations"])] = {
                "cpu_s": round(build.cpu, 2),
                "peak_mib": round(build.peak_mib),
                "model_mib": round(model.stat().st_size / 2**20, 1),
                **scores(bench, model, vocabulary),
            }
    return {"index_cpu_s": round(indexing.cpu, 2), "abstracts": figures}
