"""What the accuracy peers share: their flags, the data folder's files, and `evaluate`'s way of scoring."""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import zstandard

Record = dict[str, Any]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--vocabulary", type=Path, required=True, help="a folder with MRCONSO.RRF.zst")
    parser.add_argument("--gold", type=Path, nargs="+", required=True)
    parser.add_argument("--abstracts", type=Path, nargs="+", required=True)
    parser.add_argument(
        "--documents",
        type=Path,
        nargs="+",
        default=[],
        help="score only the documents of these instances.csv, from `evaluate --half test --report`",
    )
    return parser


def lines(path: Path) -> Iterator[str]:
    with zstandard.open(path, "rt", encoding="utf-8", newline="\n") as file:
        yield from file


def texts(abstracts: list[Path]) -> list[str]:
    records = (json.loads(line) for path in abstracts for line in lines(path))
    return [f"{record['title']} {record['abstract']}" for record in records]


def names(vocabulary: Path) -> list[tuple[str, str, bool]]:
    """Each CUI and name, and whether the name is the preferred one."""
    rows = (line.split("|") for line in lines(vocabulary / "MRCONSO.RRF.zst"))
    return [(row[0], row[14], row[2] == "P") for row in rows]


def records(gold: Path, documents: list[Path]) -> list[Record]:
    wanted = {row["document"] for path in documents for row in csv.DictReader(path.read_text().splitlines())}
    return [record for record in map(json.loads, lines(gold)) if not documents or str(record["id"]) in wanted]


def accuracy(gold: list[Record], score: Callable[[Record], list[dict[str, float]]]) -> dict[str, float]:
    """`score` gives each mention's candidates their scores. A k-way tie that holds the right one earns 1/k."""
    by_term = defaultdict(list)
    for record in gold:
        for mention, scores in zip(record["mentions"], score(record), strict=True):
            best = [cui for cui, value in scores.items() if value == max(scores.values())]
            term = mention.get("term", record["text"][mention["start"] : mention["end"]].lower())
            by_term[term].append((mention["sense"] in best) / len(best))
    return {
        "instances": sum(map(len, by_term.values())),
        "accuracy": mean(credit for credits in by_term.values() for credit in credits),
        "macro_accuracy": mean(map(mean, by_term.values())),
    }
