"""Fan and Friedman's pipeline, against the stand-in generator's totals and against scikit-learn."""

import json
import random
from collections import Counter

import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.naive_bayes import MultinomialNB

TYPES = ["bdsu", "dsyn", "hlca", "phsu", "topp"]


@pytest.mark.parametrize("era", [2005, 2012, 2015])
def test_inspect_gives_the_generators_totals(sensemill, stand_in_mmo, era):
    found = sensemill.json("inspect", stand_in_mmo(era))
    truth = json.loads((stand_in_mmo(era) / "truth.json").read_text())
    assert found["spans"] > 10_000
    assert found == {key: truth[key] for key in found}


def sentence(rng):
    """Words that no rule inflects. Each is unmapped, or has one sense or several, and each sense has types."""

    def senses():
        return [rng.sample(TYPES, rng.choice([1, 1, 2])) for _ in range(rng.choice([0, 1, 1, 2, 3]))]

    return [(f"w{int(rng.paretovariate(0.6))}", senses()) for _ in range(rng.randint(1, 14))]


def write_sentences(path, sentences):
    with open(path, "w") as out:
        for words in sentences:
            text, mentions = "", []
            for word, senses in words:
                candidates = [{"cui": f"C{n}", "types": types} for n, types in enumerate(senses)]
                if candidates:
                    mentions.append(
                        {"start": len(text), "end": len(text) + len(word), "candidates": candidates}
                    )
                text += f"{word} "
            print(json.dumps({"text": text, "mentions": mentions}), file=out)


def windows(sentences, reach):
    for words in sentences:
        for at, (_, senses) in enumerate(words):
            neighbours = words[max(0, at - reach) : at] + words[at + 1 : at + 1 + reach]
            types = [f"@{name}" for _, theirs in neighbours if len(theirs) == 1 for name in theirs[0]]
            yield senses, Counter([word for word, _ in neighbours] + types)


@pytest.mark.parametrize(("reach", "smoothing"), [(1, 1.0), (3, 1.0), (5, 0.01)])
def test_probabilities_equal_multinomial_naive_bayes(sensemill, tmp_path, reach, smoothing):
    rng = random.Random(reach)
    training, questions = ([sentence(rng) for _ in range(count)] for count in (1000, 100))
    write_sentences(tmp_path / "training.jsonl", training)
    write_sentences(tmp_path / "questions.jsonl", questions)
    sensemill("build", "training.jsonl", "--method", "types", "--window", reach, cwd=tmp_path)
    flags = ["--model", "model.smm", "--smoothing", smoothing]
    answers = sensemill.json_lines("disambiguate", "questions.jsonl", *flags, cwd=tmp_path)

    centres = [
        (bag, name) for senses, bag in windows(training, reach) if len(senses) == 1 for name in senses[0]
    ]
    bags, labels = zip(*centres, strict=True)
    vectoriser = DictVectorizer()
    peer = MultinomialNB(alpha=smoothing).fit(vectoriser.fit_transform(bags), labels)
    asked = [(senses, bag) for senses, bag in windows(questions, reach) if senses]
    assert len(asked) > 300
    for answer, (senses, bag) in zip(answers, asked, strict=True):
        by_type = dict(zip(peer.classes_, peer.predict_proba(vectoriser.transform(bag))[0], strict=True))
        scores = [max(by_type[name] for name in types) for types in senses]
        found = [candidate["probability"] for candidate in answer["candidates"]]
        assert found == pytest.approx([score / sum(scores) for score in scores], rel=1e-9)
