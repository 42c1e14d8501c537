"""What indexing and labels add to the default method's accuracy."""

import csv
import gzip
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from harness import Bench, Figures, benchmark, zstd_lines
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

Record = dict[str, Any]
# For each PMID, the text and the MeSH ids.
Citations = dict[str, tuple[str, set[str]]]

# A sense with fewer examples is left out of the test set, as MSH WSD leaves out rare ones.
LEAST_EXAMPLES = 4


def indexed_citations(paths: list[Path]) -> Citations:
    citations = {}
    for path in paths:
        with gzip.open(path) as file:
            for _, article in ElementTree.iterparse(file):
                if article.tag == "PubmedArticle":
                    parts = [*article.iter("ArticleTitle"), *article.iter("AbstractText")]
                    names = [*article.iter("DescriptorName"), *article.iter("NameOfSubstance")]
                    text = " ".join("".join(part.itertext()) for part in parts)
                    citations[article.findtext(".//PMID", "")] = text, {name.get("UI", "") for name in names}
                    article.clear()
    return {pmid: citation for pmid, citation in citations.items() if citation[1]}


def write_lines(path: Path, records: list[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def shared_words(rows: list[list[str]], citations: Citations) -> str:
    """A table that makes one-word headings names of a two-word heading too, as "malaria" is of Malaria Vaccines.

    The UMLS is full of such names, and the stand-in has next to none.
    """
    uses = Counter(id for _, indexing in citations.values() for id in indexing)
    headings = {row[14].lower(): row for row in rows if row[12] == "MH" and uses[row[10]] >= 20}
    longer: dict[str, str] = {}
    for name, row in sorted(headings.items(), key=lambda heading: uses[heading[1][10]]):
        if len(words := re.findall(r"\w+", name)) == 2:
            longer |= {word: row[0] for word in words if word in headings}
    return "concept,name\n" + "".join(f"{cui},{word}\n" for word, cui in longer.items())


def settled_mentions(answers: bytes, heading: dict[str, str], citations: Citations) -> list[Record]:
    """MSH WSD's rule: a term of several headings, in a citation that is indexed with just one of them."""
    found: dict[tuple[str, str], Record] = {}
    for line in answers.splitlines():
        answer = json.loads(line)
        text, indexing = citations[answer["document"]]
        candidates = [one["cui"] for one in answer["candidates"] if one["cui"] in heading]
        senses = [cui for cui in candidates if heading[cui] in indexing]
        if len(candidates) > 1 and len(senses) == 1:
            term = "/".join(candidates)
            mention = {"start": answer["start"], "end": answer["end"], "candidates": candidates}
            record = {
                "id": answer["document"],
                "text": text,
                "mentions": [mention | {"term": term, "sense": senses[0]}],
            }
            found.setdefault((answer["document"], term), record)
    counts = Counter(term_and_sense(record) for record in found.values())
    common = [record for record in found.values() if counts[term_and_sense(record)] >= LEAST_EXAMPLES]
    senses_of = Counter(term for term, _ in {term_and_sense(record) for record in common})
    return [record for record in common if senses_of[term_and_sense(record)[0]] > 1]


def term_and_sense(record: Record) -> tuple[str, str]:
    return record["mentions"][0]["term"], record["mentions"][0]["sense"]


def window(record: Record) -> str:
    mention = record["mentions"][0]
    before = re.findall(r"\w+", record["text"][: mention["start"]])[-5:]
    after = re.findall(r"\w+", record["text"][mention["end"] :])[:5]
    return " ".join(
        before + after + [f"before_{word}" for word in before[-1:]] + [f"after_{word}" for word in after[:1]]
    )


def logistic_regression(records: list[Record], scores: list[list[float]], is_tested: list[bool]) -> float:
    """The accuracy of one regression a term, over the text, the window and the method's log-probabilities."""
    texts = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(
        one["text"] for one in records
    )
    words = sparse.hstack([texts, 0.7 * TfidfVectorizer().fit_transform(map(window, records))]).tocsr()
    by_term = defaultdict(list)
    for at, record in enumerate(records):
        by_term[term_and_sense(record)[0]].append(at)
    right = 0
    for places in by_term.values():
        tested = np.array([is_tested[at] for at in places])
        senses = np.array([term_and_sense(records[at])[1] for at in places])
        log_scores = np.log(np.maximum([scores[at] for at in places], 1e-5))
        chosen = np.array(records[places[0]]["mentions"][0]["candidates"])[log_scores.argmax(axis=1)]
        if tested.any() and len(set(senses[~tested])) > 1:
            features = sparse.hstack([words[places], log_scores]).tocsr()
            regression = LogisticRegression(C=5, class_weight="balanced", max_iter=1000)
            chosen = regression.fit(features[~tested], senses[~tested]).predict(features)
        right += int((chosen == senses)[tested].sum())
    return right / sum(is_tested)


@benchmark
def indexing(bench: Bench) -> Figures:
    """Accuracy with and without indexing, on a test set of the odd PMIDs of the --pubmed files."""
    if not bench.pubmed:
        return {"skipped": "give --pubmed"}
    with tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        folder = Path(name)
        vocabulary = ["--vocabulary", folder / "vocabulary.smv"]
        rows = [line.split("|") for line in zstd_lines(bench.data / "vocabulary/MRCONSO.RRF.zst")]
        citations = indexed_citations(list(bench.pubmed))
        (folder / "shared.csv").write_text(shared_words(rows, citations))
        bench.run("index", bench.data / "vocabulary", folder / "shared.csv", "--out", vocabulary[1])
        build = ["build", bench.data / "abstracts", *bench.pubmed, *vocabulary, "--work", folder / "work"]
        bench.run(*build, "--method", "types", "--out", folder / "types.smm")
        texts = write_lines(
            folder / "texts.jsonl", [{"id": id, "text": text} for id, (text, _) in citations.items()]
        )
        answers = bench.run("disambiguate", texts, "--model", folder / "types.smm", *vocabulary).output
        records = settled_mentions(answers, {row[0]: row[10] for row in rows if row[11] == "MSH"}, citations)
        is_tested = [int(record["id"]) % 2 == 1 for record in records]
        tested = [record for record, is_in in zip(records, is_tested, strict=True) if is_in]
        (folder / "held-out.txt").write_text("\n".join(record["id"] for record in tested))
        sets = [write_lines(folder / "indexed.jsonl", tested)]
        sets += [
            bench.data / f"gold/{name}.jsonl.zst" for name in ("abbreviations", "two-senses", "medmentions")
        ]

        figures: Figures = {
            "instances": len(tested),
            "terms": len({term_and_sense(one)[0] for one in tested}),
        }
        for kind, flags in [("with", []), ("without", ["--no-indexing"])]:
            model = folder / f"{kind}.smm"
            run = bench.run(
                *build, *flags, "--exclude", folder / "held-out.txt", "--out", model, "--threads", 1
            )
            scores = [
                bench.run("evaluate", "--model", model, *vocabulary, "--gold", one, "--json").json()
                for one in sets
            ]
            accuracies = [[round(one[kind], 3) for kind in ("accuracy", "macro_accuracy")] for one in scores]
            figures[kind] = {"training_cpu_s": round(run.cpu, 1)} | dict(
                zip((one.name for one in sets), accuracies, strict=True)
            )
        everything = write_lines(folder / "all.jsonl", records)
        answers = bench.run("disambiguate", everything, "--model", folder / "without.smm", *vocabulary).output
        probabilities = [
            [one["probability"] for one in json.loads(line)["candidates"]] for line in answers.splitlines()
        ]
        return figures | {"scikit_learn": round(logistic_regression(records, probabilities, is_tested), 3)}


def some_labels(records: list[Record], most: int | None) -> list[Record]:
    """The records, with no more than `most` random mentions of each term."""
    mentions = [(record, mention) for record in records for mention in record["mentions"]]
    random.Random(1).shuffle(mentions)
    taken: Counter[str] = Counter()
    kept = defaultdict(list)
    for record, mention in mentions:
        term = mention.get("term", record["text"][mention["start"] : mention["end"]].lower())
        taken[term] += 1
        if most is None or taken[term] <= most:
            kept[record["id"]].append(mention)
    return [record | {"mentions": kept[record["id"]]} for record in records if kept[record["id"]]]


def label_curve(bench: Bench, sources: list[Path], gold: Path) -> Figures:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as name:
        folder = Path(name)
        vocabulary = ["--vocabulary", folder / "vocabulary.smv"]
        bench.run("index", *sources, "--out", vocabulary[1])
        bench.run("build", bench.data / "abstracts", *vocabulary, "--out", folder / "base.smm")

        def evaluate(model: str, *flags: object) -> Any:
            return bench.run(
                "evaluate", "--model", folder / model, *vocabulary, "--gold", gold, "--json", *flags
            ).json()

        evaluate("base.smm", "--half", "dev", "--report", folder / "report")
        with (folder / "report/instances.csv").open(encoding="utf-8-sig") as file:
            documents = {row["document"] for row in csv.DictReader(file)}
        records = [record for record in map(json.loads, zstd_lines(gold)) if record["id"] in documents]
        figures: Figures = {"0": round(evaluate("base.smm", "--half", "test")["accuracy"], 3)}
        for most in (1, 3, 10, None):
            labels = write_lines(folder / "labels.jsonl", some_labels(records, most))
            bench.run(
                "adapt", folder / "base.smm", "--labels", labels, *vocabulary, "--out", folder / "new.smm"
            )
            figures[str(most or "all")] = round(evaluate("new.smm", "--half", "test")["accuracy"], 3)
        whole = bench.run(
            "adapt", folder / "base.smm", "--labels", gold, *vocabulary, "--out", folder / "new.smm", "--json"
        )
        return figures | {
            "whole_set": {
                "labels": whole.json()["labels"],
                "cpu_s": round(whole.cpu, 1),
                "wall_s": round(whole.wall, 1),
            }
        }


@benchmark
def labels(bench: Bench) -> Figures:
    """Accuracy on the test half, with 1, 3, 10 and all of the other half's labels for each term."""
    genes = sorted((bench.data / "vocabularies").glob("*.gene_info.zst"))
    return {
        "medmentions": label_curve(
            bench, [bench.data / "vocabulary"], bench.data / "gold/medmentions.jsonl.zst"
        ),
        "genes": label_curve(bench, genes, bench.data / "gold/genes.jsonl.zst"),
    }
