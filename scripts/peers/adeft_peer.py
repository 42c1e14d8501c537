"""Trains Adeft on abstracts and a vocabulary's names, and scores it on gold sets of short forms.

    pip install adeft==0.13.0 zstandard
    D=$SENSEMILL_DATA
    python adeft_peer.py --vocabulary $D/vocabulary --gold $D/gold/abbreviations.jsonl.zst --abstracts $D/abstracts/*

Adeft learns a classifier for each short form from the texts that define it. A curator usually ties the long forms
to concepts; here they are the vocabulary's names of the candidates. It is given each mention's candidates, as
sensemill is. Prints one JSON object.
"""

import contextlib
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import gold
from adeft.modeling.classify import AdeftClassifier
from adeft.modeling.label import AdeftLabeler

Predictor = Callable[[str], dict[str, float]]


def train(short_form: str, long_forms: dict[str, str], texts: list[str]) -> Predictor:
    labeler = AdeftLabeler({short_form: long_forms})
    examples = []
    for number, text in enumerate(texts):
        # Adeft 0.13 raises this on a few texts, where it cuts a long form into other words than its match has.
        with contextlib.suppress(KeyError):
            examples += labeler.build_from_texts([(text, number)])
    senses = sorted({sense for _, sense, _ in examples})
    if len(senses) < 2:
        return lambda _: dict.fromkeys(senses, 1.0)
    classifier: Any = AdeftClassifier(short_form, senses, random_state=1)
    classifier.train([text for text, _, _ in examples], [sense for _, sense, _ in examples])
    return lambda text: dict(classifier.predict_proba([text])[0])


def main() -> None:
    args = gold.argument_parser(__doc__).parse_args()
    sets = {path.name: gold.records(path, args.documents) for path in args.gold}
    candidates = defaultdict(set)
    for record in (record for records in sets.values() for record in records):
        for mention in record["mentions"]:
            candidates[mention["term"]].update(mention["candidates"])
    names = defaultdict(list)
    for cui, name, _ in gold.names(args.vocabulary):
        names[cui].append(name)
    texts = gold.texts(args.abstracts)

    started = time.process_time()
    defining = defaultdict(list)
    for text in texts:
        for short_form in candidates.keys() & set(re.findall(r"\(([^()]+)\)", text)):
            defining[short_form].append(text)
    predictors = {}
    for short_form, cuis in candidates.items():
        long_forms = {name.lower(): cui for cui in sorted(cuis) for name in names[cui] if name != short_form}
        predictors[short_form] = train(short_form, long_forms, defining[short_form])
    training = time.process_time() - started

    def score(record: gold.Record) -> list[dict[str, float]]:
        found = ((one["candidates"], predictors[one["term"]](record["text"])) for one in record["mentions"])
        return [{cui: scores.get(cui, 0.0) for cui in cuis} for cuis, scores in found]

    figures = {name: gold.accuracy(records, score) for name, records in sets.items()}
    print(json.dumps({"abstracts": len(texts), "training_cpu_s": training, "gold": figures}))


if __name__ == "__main__":
    main()
