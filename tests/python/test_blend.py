"""The default method on the test halves of the open sets, from all the abstracts with default settings."""

import pytest


@pytest.fixture(scope="module")
def evaluate(sensemill, data, abstracts_model):
    def run(name, *flags, model=abstracts_model):
        given = ["--model", model, "--vocabulary", data / "vocabulary"]
        return sensemill.json("evaluate", *given, "--gold", data / "gold" / name, *flags)

    return run


@pytest.mark.parametrize(
    ("name", "least", "worst_calibration"),
    [
        ("abbreviations.jsonl.zst", 0.945, 0.05),
        ("two-senses.jsonl.zst", 0.84, 0.07),
        ("medmentions.jsonl.zst", 0.6, 0.07),
    ],
)
def test_it_is_accurate_and_calibrated(evaluate, name, least, worst_calibration):
    scores = evaluate(name, "--half", "test")
    assert scores["accuracy"] >= least
    assert scores["calibration_error"] <= worst_calibration
    assert scores["confidently_wrong"] <= 0.03


def test_definitions_alone_serve_the_clinical_trials(evaluate):
    scores = evaluate("clinical-trials")
    assert scores["accuracy"] >= 0.72
    assert scores["calibration_error"] <= 0.12


def test_the_answers_left_after_abstaining_are_as_good_as_promised(evaluate):
    scores = evaluate("abbreviations.jsonl.zst", "--min-confidence", 0.95)
    assert 0 < scores["abstentions"] < scores["instances"] / 3
    assert scores["answered_accuracy"] >= 0.98


def test_it_says_when_no_candidate_is_right(evaluate):
    none = evaluate("no-sense.jsonl.zst", "--half", "test")["none"]
    assert none["caught"] >= 0.55
    assert none["answered_confidently"] <= 0.15
    assert none["right_answers_lost"] <= 0.04


def test_labels_help_their_terms_and_harm_no_others(sensemill, data, evaluate, abstracts_model, tmp_path):
    labels = ["--labels", data / "gold/medmentions.jsonl.zst", "--half", "dev"]
    adapted = tmp_path / "adapted.smm"
    sensemill("adapt", abstracts_model, *labels, "--vocabulary", data / "vocabulary", "--out", adapted)
    assert evaluate("medmentions.jsonl.zst", "--half", "test", model=adapted)["accuracy"] >= 0.77
    before = evaluate("abbreviations.jsonl.zst")["accuracy"]
    assert evaluate("abbreviations.jsonl.zst", model=adapted)["accuracy"] >= before - 0.005


def test_genes_are_told_apart_and_ordinary_words_are_none(sensemill, data, tmp_path):
    vocabulary = ["--vocabulary", tmp_path / "genes.smv"]
    sensemill("index", *(data / "vocabularies").glob("*.gene_info.zst"), "--out", vocabulary[1])
    sensemill("build", data / "abstracts", *vocabulary, "--out", tmp_path / "genes.smm")
    evaluate = ["evaluate", "--model", tmp_path / "genes.smm", *vocabulary, "--half", "test", "--gold"]
    scores = sensemill.json(*evaluate, data / "gold/genes.jsonl.zst")
    assert scores["accuracy"] >= 0.81
    assert scores["calibration_error"] <= 0.05
    from_text = [data / "gold/gnormplus-train.pubtator.zst", "--from-text", "--annotation-types", "Gene"]
    assert sensemill.json(*evaluate, *from_text)["f1"] >= 0.5
