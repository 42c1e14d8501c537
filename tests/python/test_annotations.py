"""PubTator, BioC and CSV output, read back by the `bioc` package and pandas."""

import io
import json

import pandas as pd
import pytest
from bioc import biocjson, biocxml, pubtator

RECORDS = [
    {
        "pmid": 1,
        "title": "Pus & β-discharge <b>. Two sentences.",
        "abstract": "Nurses planned\r\na discharge.",
    },
    {"id": "no mentions", "text": "Nothing."},
    {"id": "=2", "text": "😀 Yellow\x0cdischarge\tdrained.\n\n-1 + discharge from the hospital"},
]


@pytest.fixture(scope="module")
def run(sensemill, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotations")
    vocabulary = ["--vocabulary", repository / "examples/concepts.csv"]
    sensemill("build", repository / "examples/abstracts.jsonl", *vocabulary, "--out", folder / "model")
    (folder / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    return lambda *flags: sensemill(
        "disambiguate", folder / "in.jsonl", "--model", folder / "model", *vocabulary, *flags
    )


@pytest.fixture(scope="module")
def expected(run):
    answers = [json.loads(line) for line in run("--all").splitlines()]
    assert len(answers) > len(run().splitlines()) > 3
    return [(one["document"], one["start"], one["end"], one["text"], one["choice"] or "-") for one in answers]


def test_pubtator(run, expected):
    documents = pubtator.loads(run("--format", "pubtator"))
    assert [document.pmid for document in documents] == ["1", "no mentions", "=2"]
    assert documents[0].title == RECORDS[0]["title"]
    found = [
        (one.pmid, one.start, one.end, document.text[one.start : one.end], one.id)
        for document in documents
        for one in document.annotations
    ]
    assert found == expected


@pytest.mark.parametrize(("name", "reader"), [("bioc", biocxml), ("bioc-json", biocjson)])
def test_bioc(run, expected, name, reader):
    documents = reader.loads(run("--format", name)).documents
    assert [passage.text for passage in documents[0].passages] == [
        RECORDS[0]["title"],
        RECORDS[0]["abstract"],
    ]
    found = []
    for document in documents:
        for passage in document.passages:
            for one in passage.annotations:
                start, end = one.total_span.offset, one.total_span.end
                assert passage.text[start - passage.offset : end - passage.offset] == one.text
                found.append((document.id, start, end, one.text, one.infons["identifier"]))
    assert found == expected


def test_csv(run, expected):
    table = pd.read_csv(io.StringIO(run("--format", "csv")), dtype={"document": str}).fillna({"choice": "-"})
    columns = table[["document", "start", "end", "text", "choice"]]
    assert list(columns.itertuples(index=False, name=None)) == [
        (document.replace("=", "'="), *rest) for document, *rest in expected
    ]
    for row in table.itertuples():
        assert row.sentence[row.start_in_sentence :].startswith(row.text)
