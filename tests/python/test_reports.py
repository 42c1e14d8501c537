"""The figures of `evaluate` and `analyze` against scikit-learn, SciPy and statsmodels, and their page in Chromium."""

import csv
import gzip
import html
import json
import re
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import classification_report, precision_recall_fscore_support


@pytest.fixture(scope="module")
def report(sensemill, data, wordnet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    flags = ["--gold", data / "gold/abbreviations.jsonl.zst", "--vocabulary", data / "vocabulary"]
    sensemill("analyze", *flags, "--wordnet", wordnet, "--resamples", 4000, "--report", folder)
    return folder


@pytest.fixture(scope="module")
def result(report):
    return json.loads((report / "report.json").read_text())


@pytest.fixture(scope="module")
def instances(report):
    return list(csv.DictReader((report / "instances.csv").read_text().splitlines()))


def test_weighted_measures_equal_scikit_learns(result, instances):
    untied = [term for term in result["terms"] if term["ties"] == 0]
    assert len(untied) > 70
    for term in untied:
        right, chosen = zip(
            *((row["sense"], row["chosen"]) for row in instances if row["term"] == term["term"]), strict=True
        )
        theirs = precision_recall_fscore_support(right, chosen, average="weighted", zero_division=1)
        assert [term[f"weighted_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
            theirs[:3]
        )


def test_intervals_and_the_paired_test_are_close_to_scipys(result, instances):
    credit = np.array([float(row["credit"]) for row in instances])
    interval = stats.bootstrap([credit], np.mean, method="percentile", rng=1).confidence_interval
    assert result["accuracy_interval"] == pytest.approx(interval, abs=0.004)
    ours, oracle = ([term["accuracy"] for term in result["methods"][at]["terms"]] for at in (0, -1))
    test = stats.permutation_test([np.subtract(ours, oracle)], np.mean, permutation_type="samples", rng=1)
    assert 0.01 < test.pvalue < 0.9
    assert result["comparisons"][-1]["macro_accuracy_p"] == pytest.approx(test.pvalue, abs=0.02)


@pytest.mark.parametrize("text", ["definition", "context"])
def test_correlations_equal_scipys_and_models_equal_statsmodels(result, text):
    study = result["analysis"][f"{text}s"]
    senses = [
        sense[text] | {"accuracy": sense["accuracy"]} for sense in result["analysis"]["senses"] if sense[text]
    ]
    column = {name: np.array([sense[name] for sense in senses]) for name in study["variables"]}
    for name, row in zip(study["variables"], study["correlations"], strict=True):
        for other, ours in zip(study["variables"], row, strict=True):
            assert [ours["r"], ours["p"]] == pytest.approx(
                stats.pearsonr(column[name], column[other]), abs=1e-9
            )

    models = {"vocabulary variation": study["variables"][:2], "informativeness": study["variables"][2:6]}
    assert len(study["regressions"]) == 4
    for regression in study["regressions"]:
        design = np.column_stack([column[name] for name in models[regression["model"]]])
        theirs = sm.OLS(
            column["accuracy"], sm.add_constant(design) if regression["intercept"] else design
        ).fit()
        ours = [
            [one[field] for one in regression["fit"]["coefficients"]] for field in ("coefficient", "t", "p")
        ]
        np.testing.assert_allclose(ours, [theirs.params, theirs.tvalues, theirs.pvalues], rtol=1e-7)
        assert regression["fit"]["r_squared"] == pytest.approx(theirs.rsquared, rel=1e-9)


def metamaps_tags(folder):
    """The words of each real document, with MetaMap's tag for those that are a unit of their own."""
    for path in sorted(folder.glob("*.xml.gz")):
        for utterance in re.findall(
            rb"<Utterance>.*?</Utterance>", gzip.decompress(path.read_bytes()), re.DOTALL
        ):
            units = ET.fromstring(utterance).iter("SyntaxUnit")
            yield [(unit.findtext("InputMatch"), unit.findtext("LexCat")) for unit in units]
    for path in sorted(folder.glob("*.mmo")):
        for utterance in path.read_text().split("utterance("):
            yield re.findall(r"inputmatch\(\[(.*?)\]\),(?:tag\((\w+)\))?", utterance)


@pytest.mark.parametrize("has_wordnet, least", [(True, 0.88), (False, 0.85)])
def test_the_tagger_mostly_agrees_with_metamaps(example, data, wordnet, has_wordnet, least):
    sentences = []
    for units in metamaps_tags(data / "metamap"):
        units = [(re.findall("[A-Za-z0-9]+", written), tag) for written, tag in units]
        sentences.append([(word, len(words) == 1 and tag) for words, tag in units for word in words])
    lines = "".join(" ".join(word for word, _ in sentence) + "\n" for sentence in sentences if sentence)
    ours = example("tag_words")(*[wordnet] * has_wordnet, input=lines).split()
    names = {"noun": "Noun", "verb": "Verb", "adj": "Adjective", "adv": "Adverb"}
    theirs = [tag and names.get(tag, "Other") for sentence in sentences for _, tag in sentence]
    pairs = [(one, other) for one, other in zip(ours, theirs, strict=True) if other]
    agreement = np.mean([one == other for one, other in pairs])
    print(f"agreement {agreement:.3f} on {len(pairs)} words")
    print(classification_report(*reversed(list(zip(*pairs, strict=True)))))
    assert agreement >= least


@pytest.fixture
def browse(installed, tmp_path):
    """The value of a script that runs at the end of a page, in a browser that can reach nothing."""

    def run(page, script):
        probe = f"<script>document.title = JSON.stringify((() => {{ {script} }})())</script>"
        (tmp_path / "probe.html").write_text(page.read_text() + probe)
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--enable-logging=stderr"]
        flags += [
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={tmp_path / 'profile'}",
            "--dump-dom",
        ]
        command = [installed("chromium"), *flags, (tmp_path / "probe.html").as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
        # A script's error, or anything that the page tried to load, is logged there.
        assert "CONSOLE" not in done.stderr, done.stderr
        return json.loads(html.unescape(re.search("<title>(.*?)</title>", done.stdout)[1]))

    return run


DRAWN = """[...document.querySelectorAll("figure")]
    .filter((figure) => figure.querySelector("svg g").getBoundingClientRect().width > 20).map((figure) => figure.id)"""


def test_the_page_draws_its_figures_and_sorts_its_tables(browse, report, result):
    script = """
        const heading = document.querySelectorAll("#terms th")[2];
        const sorted = () => (heading.click(), [...document.querySelectorAll("#terms tbody tr")]
            .map((row) => Number(row.cells[2].dataset.value)));
        const errors = [...document.querySelectorAll("#worst-errors mark")].map((mark) => mark.textContent);
    """
    rising, falling, errors, figures = browse(
        report / "report.html", f"{script} return [sorted(), sorted(), errors, {DRAWN}]"
    )
    assert rising == falling[::-1] == sorted(term["accuracy"] for term in result["terms"])
    assert errors == [error["context"][1] for error in result["worst_errors"]] and len(errors) == 30
    assert figures == [
        "reliability",
        "accuracy-by-coverage",
        "correlations-definitions",
        "correlations-contexts",
        "coherence-boxes",
    ]


def test_the_page_plots_windows_and_shows_markup_as_text(browse, sensemill, repository, tmp_path):
    markup = "</td><img src=x><script>throw 1</script>"
    mention = {
        "term": markup,
        "start": 0,
        "end": 9,
        "candidates": ["C0012621", "C0030685"],
        "sense": "C0030685",
    }
    gold = json.dumps({"id": markup, "text": f"Discharge of purulent pus {markup}", "mentions": [mention]})
    flags = [
        "--corpus",
        repository / "examples/abstracts.jsonl",
        "--vocabulary",
        repository / "examples/concepts.csv",
    ]
    sensemill("evaluate", "--gold", "-", *flags, "--report", ".", input=gold, cwd=tmp_path)
    script = f'return [document.querySelector("#table-1 td").textContent, document.images.length, {DRAWN}]'
    term, images, figures = browse(tmp_path / "report.html", script)
    assert (term, images) == (markup, 0)
    assert "accuracy-by-window" in figures
