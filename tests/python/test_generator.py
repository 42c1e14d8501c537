"""The stand-in MetaMap output that the benchmarks run on."""

import pytest


@pytest.mark.parametrize("era", [2005, 2012, 2015])
def test_it_reads_back_as_the_spans_that_the_mapper_found(sensemill, bench_tool, repository, tmp_path, era):
    vocabulary = ["--vocabulary", repository / "examples/concepts.csv"]
    text = 'The nurses\' \\ plan of a "β-discharge" from the hospital. Pus, and an early discharge, drained.'
    (tmp_path / "note.txt").write_text(text)
    bench_tool("mmo", tmp_path / "note.txt", *vocabulary, "--era", era, "--out", tmp_path / "mmo")
    sensemill("build", tmp_path / "mmo", "--method", "types", "--out", tmp_path / "model")

    def spans(path):
        answers = sensemill.json_lines(
            "disambiguate", path, "--model", tmp_path / "model", *vocabulary, "--all"
        )
        return [(one["text"], [sense["cui"] for sense in one["candidates"]]) for one in answers]

    assert len(spans(tmp_path / "note.txt")) > 5
    assert spans(tmp_path / "mmo") == spans(tmp_path / "note.txt")
