"""DuckDB and scikit-learn on the exported tables, running the very code that the docs show."""

import contextlib
import json
import re

import duckdb
import pytest
import zstandard


def code_blocks(repository, page, language):
    return re.findall(rf"```{language}\n(.*?)```", (repository / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def model(sensemill, data, tmp_path_factory):
    """Its counts fill more than one row group."""
    path, shard = tmp_path_factory.mktemp("model") / "model.smm", data / "abstracts/abstracts-00.jsonl.zst"
    built = sensemill.json(
        "build", shard, "--vocabulary", data / "vocabulary", "--method", "types", "--out", path
    )
    assert built["model"]["pairs"] > 1 << 18
    return path


@pytest.fixture(scope="module")
def folder(sensemill, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    for form in ("parquet", "tsv"):
        sensemill("export", model, "--out", folder / "tables", "--format", form)
    with contextlib.chdir(folder):
        yield folder


def test_duckdb_finds_the_models_totals(sensemill, model, folder):
    info = sensemill.json("info", model)
    totals = duckdb.sql("SELECT count(*), count(DISTINCT feature) FROM 'tables/counts.parquet'").fetchall()
    assert totals == [(info["pairs"], info["features"])]
    assert (
        dict(duckdb.sql("SELECT type, centres FROM 'tables/priors.parquet'").fetchall())
        == info["unambiguous_by_type"]
    )
    assert duckdb.sql("SELECT sum(prior) FROM 'tables/priors.parquet'").fetchall()[0][0] == pytest.approx(1)
    for key, table, total in [("type", "priors", "feature_total"), ("feature", "features", "count")]:
        summed = f"SELECT {key}, sum(count) FROM 'tables/counts.parquet' GROUP BY {key}"
        assert not duckdb.sql(
            f"{summed} EXCEPT SELECT {key}, {total} FROM 'tables/{table}.parquet'"
        ).fetchall()


def test_the_documented_query_runs(repository, folder):
    (query,) = code_blocks(repository, "export.md", "sql")
    assert "Disease or Syndrome" in [row[0] for row in duckdb.sql(query).fetchall()]


@pytest.mark.parametrize("table", ["counts", "features", "priors"])
def test_tsv_holds_the_same_rows(folder, table):
    digest = "SELECT count(*), sum(hash(row)) FROM {} AS row"
    parquet, tsv = (
        duckdb.sql(digest.format(f"'tables/{table}.{form}'")).fetchall() for form in ("parquet", "tsv")
    )
    assert parquet == tsv


def test_no_tsv_cell_starts_like_a_formula(sensemill, tmp_path):
    mention = {"start": 4, "end": 7, "candidates": [{"cui": "C1", "types": ['=HYPERLINK("x\ty")']}]}
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "bad flu", "mentions": [mention]}))
    sensemill("build", "in.jsonl", "--method", "types", cwd=tmp_path)
    sensemill("export", "model.smm", "--out", ".", "--format", "tsv", cwd=tmp_path)
    assert (tmp_path / "counts.tsv").read_text() == 'feature\ttype\tcount\nbad\t"\'=HYPERLINK(""x\ty"")"\t1\n'


def test_the_recipe_predicts_what_the_type_classifier_does(sensemill, model, data, repository, folder):
    with zstandard.open(data / "gold/medmentions.jsonl.zst", "rt") as gold:
        (folder / "asked.jsonl").write_text("".join(gold.readlines()[:150]))
    flags = ["--model", model, "--vocabulary", data / "vocabulary", "--method", "types", "--show-features"]
    answers = sensemill.json_lines("disambiguate", "asked.jsonl", *flags)
    recipe = {}
    exec(*code_blocks(repository, "export.md", "python"), recipe)  # noqa: S102
    assert len(answers) > 1000
    for answer, probabilities in zip(answers, recipe["predict"](answers), strict=True):
        assert probabilities == pytest.approx(
            [sense["probability"] for sense in answer["candidates"]], abs=1e-9
        )


def test_the_documented_byte_layout_gives_the_same_counts(model, repository, folder):
    reader = {}
    exec(*code_blocks(repository, "formats.md", "python"), reader)  # noqa: S102
    types = re.findall(r'"T\d{3}", "(\w{4})"', (repository / "crates/core/src/type_table.rs").read_text())
    read = [
        (name.replace("@", "type:"), types[code], count)
        for name, code, count in reader["counts"](model.read_bytes())
    ]
    assert read == duckdb.sql("FROM 'tables/counts.parquet'").fetchall()
