"""The default method on the open test sets, from all the shared abstracts with default settings."""

import pytest


@pytest.fixture(scope="module")
def evaluate(sensemill, data, abstracts_model):
    def run(name, *flags):
        given = ["--model", abstracts_model, "--vocabulary", data / "vocabulary"]
        return sensemill.json("evaluate", *given, "--gold", data / "gold" / name, *flags)

    return run


@pytest.mark.parametrize(
    ("name", "least", "worst_calibration"),
    [
        ("abbreviations.jsonl.zst", 0.945, 0.05),
        ("medmentions.jsonl.zst", 0.56, 0.1),
        ("clinical-trials", 0.72, 0.12),
    ],
)
def test_it_is_accurate_and_calibrated(evaluate, name, least, worst_calibration):
    scores = evaluate(name)
    assert scores["accuracy"] >= least
    assert scores["calibration_error"] <= worst_calibration


def test_the_answers_left_after_abstaining_are_as_good_as_promised(evaluate):
    scores = evaluate("abbreviations.jsonl.zst", "--min-confidence", 0.95)
    assert 0 < scores["abstentions"] < scores["instances"] / 3
    assert scores["answered_accuracy"] >= 0.98
