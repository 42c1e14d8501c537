"""Measures the mapper alone: short forms beside scispaCy's detector, and every mention of a PubTator set.

usage: scripts/mapper.py [--half dev|test] [--errors]

The data folder is $SENSEMILL_DATA. BC5CDR falls into halves by the parity of its PMIDs.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import zstandard

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("SENSEMILL_DATA", ROOT.parent / "shared" / "data"))

Pair = tuple[str, str]


def read(name: str) -> str:
    with zstandard.open(DATA / name, "rt", encoding="utf-8") as file:
        text: str = file.read()
    return text


def is_in(half: str | None, document_id: str) -> bool:
    return half is None or (int(document_id) % 2 == 0) == (half == "dev")


def run_mapper(vocabulary: Path, texts: list[str]) -> list[dict[str, Any]]:
    command = ["cargo", "run", "-q", "-p", "sensemill-mapper", "--example", "spans", "--"]
    if built := os.environ.get("SENSEMILL_SPANS"):
        command = [built]
    lines = "".join(json.dumps(text) + "\n" for text in texts)
    output = subprocess.check_output([*command, vocabulary], input=lines, text=True, cwd=ROOT)
    return [json.loads(line) for line in output.splitlines()]


def run_mapper_on(names: Iterable[Pair], texts: list[str]) -> list[dict[str, Any]]:
    with tempfile.NamedTemporaryFile("w", suffix=".csv", newline="") as table:
        csv.writer(table).writerows([("concept", "name"), *names])
        table.flush()
        return run_mapper(Path(table.name), texts)


def run_scispacy(texts: list[str]) -> list[list[Pair]]:
    import scispacy.abbreviation  # noqa: F401
    import spacy
    from scispacy.custom_tokenizer import combined_rule_tokenizer

    nlp = spacy.blank("en")
    nlp.tokenizer = combined_rule_tokenizer(nlp)
    nlp.add_pipe("abbreviation_detector")
    return [[(one.text, one._.long_form.text) for one in doc._.abbreviations] for doc in nlp.pipe(texts)]


def letters(text: str) -> str:
    """So that a plural or a bracket left open does not make a pair wrong."""
    return "".join(filter(str.isalnum, text)).removesuffix("s").lower()


def report_pairs(name: str, found: list[list[Pair]], gold: list[list[Pair]], errors: bool) -> None:
    counts: Counter[str] = Counter()
    for found_pairs, gold_pairs in zip(found, gold, strict=True):
        wanted = {(letters(short), letters(long)) for short, long in gold_pairs}
        counts["gold"] += len(wanted)
        for key, pair in {
            (letters(short), letters(long)): (short, long) for short, long in found_pairs
        }.items():
            is_defined = any(short == key[0] for short, _ in wanted)
            verdict = "right" if key in wanted else "other long form" if is_defined else "false"
            counts[verdict] += 1
            if errors and verdict != "right":
                print("   ", verdict, pair)
    print(f"{name}: {dict(counts)}")


def short_forms(errors: bool) -> None:
    """Every long form is a concept, and every short form is the name of a decoy."""
    records = [json.loads(line) for line in read("gold/short-forms.jsonl.zst").splitlines()]
    pairs = [pair for record in records for pair in record["short_forms"]]
    names = [(pair["long"].lower(), pair["long"]) for pair in pairs]
    names += [("decoy " + pair["short"], pair["short"]) for pair in pairs]
    texts = [record["text"] for record in records]
    gold = [[(pair["short"], pair["long"]) for pair in record["short_forms"]] for record in records]

    mapped = run_mapper_on(names, texts)
    right = 0
    for text, wanted, result in zip(texts, gold, mapped, strict=True):
        senses: dict[str, list[str]] = {}
        for start, end, concepts in result["spans"]:
            senses.setdefault(text.encode()[start:end].decode(), concepts)
        for short, long in wanted:
            is_right = long.lower() in senses.get(short, [])
            right += is_right
            if errors and not is_right:
                at = max(text.find(long), 0)
                print("    missed", short, senses.get(short), text[max(at - 25, 0) : at + len(long) + 30])
    total = sum(map(len, gold))
    print(f"short forms with their long form's concept: {right} of {total}, {right / total:.3f}")

    report_pairs("definitions, with that vocabulary", [one["short_forms"] for one in mapped], gold, errors)
    unaided = run_mapper_on([("none", "none of these")], texts)
    report_pairs("definitions, with no vocabulary", [one["short_forms"] for one in unaided], gold, errors)
    report_pairs("definitions, by scispaCy", run_scispacy(texts), gold, errors=False)


def mentions(half: str | None, errors: bool) -> None:
    """A span is right if an annotation has its place, and its concept among the candidates."""
    texts = []
    gold = []
    for record in read("gold/bc5cdr-train.pubtator.zst").strip().split("\n\n"):
        title, abstract, *rows = record.splitlines()
        if is_in(half, title.split("|")[0]):
            texts.append(title.split("|", 2)[2] + " " + abstract.split("|", 2)[2])
            annotations = [row.split("\t") for row in rows if row.count("\t") >= 5]
            gold.append({(int(row[1]), int(row[2])): "MESH:" + row[5] for row in annotations})
    mapped = run_mapper(DATA / "vocabularies/mesh-diseases-chemicals.csv.zst", texts)
    wrong: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    for text, wanted, result in zip(texts, gold, mapped, strict=True):
        found = {(start, end): concepts for start, end, concepts in result["spans"]}
        wrong.update(
            text[start:end] for start, end in found if wanted.get((start, end)) not in found[start, end]
        )
        missed.update(
            text[start:end] for start, end in wanted if wanted[start, end] not in found.get((start, end), [])
        )
    precision = 1 - wrong.total() / sum(len(result["spans"]) for result in mapped)
    recall = 1 - missed.total() / sum(map(len, gold))
    print(f"BC5CDR: precision {precision:.3f}, recall {recall:.3f}")
    if errors:
        print("    wrong", wrong.most_common(120))
        print("    missed", missed.most_common(120))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["dev", "test"])
    parser.add_argument("--errors", action="store_true", help="list the mistakes")
    arguments = parser.parse_args()
    short_forms(arguments.errors)
    mentions(arguments.half, arguments.errors)


if __name__ == "__main__":
    main()
