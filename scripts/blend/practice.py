"""Makes practice cases for `blend` out of unlabelled abstracts, and a corpus and vocabulary that lack them.

    python practice.py --data ../shared/data --pubmed pubmed20n0014.xml.gz --out practice

short     A short form whose long form is taken out.
far       A concept's name is hidden, and its rival is any other concept.
near      The same, but the rival has another type and is found in the same abstracts.
part      A name of two words is cut to one, which is also a name: "malaria vaccine" against "malaria".
everyday  A word takes the place of a rarer one throughout the corpus and the vocabulary. One sense then
          dominates, neither is ever unambiguous, and most have only a type.
sentence  Cases of the first three kinds, cut to one sentence.
indexed   A word of two MeSH headings, in abstracts that NLM indexed with just one. People chose those
          headings, so these cases only test weights, and never fit them.
"""

import argparse
import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import zstandard

WORD = re.compile(r"[^\W_]+")
HIDDEN = "xyzzy"
Case = dict[str, Any]
# For each concept, the number of each text that names it, and the name there.
Uses = dict[str, dict[int, str]]


@dataclass
class Concept:
    names: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    heading: str = ""
    is_defined: bool = False


def lines(path: Path) -> Iterator[str]:
    with zstandard.open(path, "rt", encoding="utf-8", newline="\n") as file:
        yield from file


def rows(folder: Path, name: str) -> Iterator[list[str]]:
    return (line.split("|") for line in lines(folder / f"{name}.RRF.zst"))


def read_vocabulary(folder: Path) -> dict[str, Concept]:
    concepts: dict[str, Concept] = defaultdict(Concept)
    for row in rows(folder, "MRCONSO"):
        concepts[row[0]].names.append(row[14])
        concepts[row[0]].heading = row[10]
    for row in rows(folder, "MRSTY"):
        concepts[row[0]].types.append(row[1])
    for row in rows(folder, "MRDEF"):
        concepts[row[0]].is_defined = True
    return dict(concepts)


def singular(name: str) -> str:
    return name.lower().removesuffix("s")


def senses_of_names(concepts: dict[str, Concept]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The concepts of each short form as written, and of each other name in its `singular`."""
    short: dict[str, list[str]] = defaultdict(list)
    plain: dict[str, list[str]] = defaultdict(list)
    for cui, concept in concepts.items():
        for name in concept.names:
            senses = short[name] if name.isupper() and len(name) < 7 else plain[singular(name)]
            senses += [cui] if cui not in senses else []
    return dict(short), dict(plain)


def find_uses(texts: list[str], senses: dict[str, list[str]]) -> Uses:
    """Unambiguous longest matches."""
    uses: Uses = defaultdict(dict)
    for number, text in enumerate(texts):
        words, at = list(WORD.finditer(text)), 0
        while at < len(words):
            runs = [text[words[at].start() : last.end()] for last in words[at : at + 4]]
            length = max((n for n, run in enumerate(runs, 1) if singular(run) in senses), default=0)
            if length and len(name := runs[length - 1]) > 3 and len(cuis := senses[singular(name)]) == 1:
                uses[cuis[0]].setdefault(number, singular(name))
            at += length or 1
    return dict(uses)


def whole(name: str) -> str:
    return rf"(?i)(?<![^\W_]){re.escape(name)}s?(?![^\W_])"


def case(text: str, pattern: str, candidates: list[str], sense: str, term: str) -> Iterator[Case]:
    """A case at one match of the pattern, if it has any."""
    if found := list(re.finditer(pattern, text)):
        start, end = random.choice(found).span()
        mention = {"term": term, "start": start, "end": end, "candidates": candidates, "sense": sense}
        yield {"text": text, "mentions": [mention]}


def some(items: Iterable[Any], count: int) -> list[Any]:
    listed = list(items)
    return random.sample(listed, min(count, len(listed)))


def short_forms(texts: list[str], concepts: dict[str, Concept], senses: dict[str, list[str]]) -> list[Case]:
    by_sense: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for text in texts:
        for found in re.finditer(r" \((\w+)\)", text):
            short, before = found[1], text[: found.start()].lower()
            for cui in senses[short] if len(senses.get(short, [])) > 1 else []:
                if names := [name for name in concepts[cui].names if before.endswith(name.lower())]:
                    rest = re.sub(whole(max(names, key=len)), short, text.replace(found[0], ""))
                    by_sense[short, cui] += case(rest, rf"\b{re.escape(short)}\b", senses[short], cui, short)
    return [one for cases in by_sense.values() for one in some(cases, 4)]


def balanced(texts: list[str], uses: Uses, pair: list[str], written: str) -> Iterator[Case]:
    """As many cases for each concept of the pair, with its name replaced."""
    alone = [[use for use in uses[a].items() if use[0] not in uses[b]] for a, b in (pair, pair[::-1])]
    for cui, own in zip(pair, alone, strict=True):
        for number, name in some(own, min(2, *map(len, alone))):
            text = re.sub(whole(name), written, texts[number])
            yield from case(text, whole(written), pair, cui, "/".join(pair))


def hidden_names(texts: list[str], concepts: dict[str, Concept], uses: Uses) -> dict[str, list[Case]]:
    pool = some((cui for cui in uses if concepts[cui].is_defined and len(uses[cui]) <= 300), len(uses))
    in_text = defaultdict(list)
    for cui in pool:
        for number in uses[cui]:
            in_text[number].append(cui)
    near = []
    for cui in pool[:2000]:
        together = Counter(other for number in uses[cui] for other in in_text[number] if other != cui)
        rivals = [other for other in together if not set(concepts[cui].types) & set(concepts[other].types)]
        if len(uses[cui]) > 1 and rivals:
            near.append([cui, max(rivals, key=lambda other: together[other] ** 2 / (len(uses[other]) + 3))])
    called = {name: cui for cui in pool for name in uses[cui].values()}
    parts = {
        (called[word], cui): word
        for name, cui in called.items()
        for word in map(singular, name.split())
        if name.count(" ") == 1 and called.get(word, cui) != cui
    }
    pairs = {
        "far": [(pool[at : at + 2], HIDDEN) for at in range(0, 2400, 2)],
        "near": [(pair, HIDDEN) for pair in near],
        "part": [(list(pair), word) for pair, word in some(parts.items(), 1200)],
    }
    return {kind: [one for pair in pairs[kind] for one in balanced(texts, uses, *pair)] for kind in pairs}


def everyday_words(
    texts: list[str], concepts: dict[str, Concept], senses: dict[str, list[str]], uses: Uses
) -> tuple[dict[str, str], list[Case]]:
    """What each replaced word becomes, and cases in the proportions that the corpus has."""
    rival_types = defaultdict(list)
    for cuis in senses.values():
        for one, other in permutations({concepts[cui].types[0] for cui in cuis if concepts[cui].types}, 2):
            rival_types[one].append(other)
    holders: dict[str, list[int]] = defaultdict(list)
    for cui in (cui for cui in uses if concepts[cui].types):
        for number, name in uses[cui].items():
            holders[name] += [number] if name.isalpha() else []
    type_of = {word: concepts[senses[word][0]].types[0] for word in holders}
    replaced: dict[str, str] = {}
    cases: list[Case] = []
    for word in some((word for word in holders if len(holders[word]) >= 20), 450):
        wanted = random.choice(sorted(rival_types[type_of[word]]) or [""])
        rarer = (other for other in holders if 2 < len(holders[word]) / (len(holders[other]) + 0.1) < 16)
        taken = {*replaced, *replaced.values()}
        rivals = [other for other in rarer if type_of[other] == wanted and other not in taken]
        if rivals and word not in taken:
            rival = random.choice(rivals)
            replaced[rival], pair = word, [*senses[word], *senses[rival]]
            for number, used in some(((n, one) for one in (word, rival) for n in holders[one]), 12):
                text = re.sub(whole(rival), word, texts[number])
                cases += case(text, whole(word), pair, senses[used][0], word)
    return replaced, cases


def one_sentence(record: Case) -> Case:
    text, [mention] = record["text"], record["mentions"]
    start = text.rfind(". ", 0, mention["start"]) + 1
    end = (text + ". ").find(". ", mention["end"])
    moved = {side: mention[side] - start for side in ("start", "end")}
    return {"text": text[start:end], "mentions": [mention | moved]}


def indexed(paths: list[Path], concepts: dict[str, Concept]) -> tuple[set[str], list[Case]]:
    """The PMIDs of the cases, and the cases."""
    by_heading = {concept.heading: cui for cui, concept in concepts.items() if concept.is_defined}
    name_lengths: dict[str, dict[str, int]] = defaultdict(dict)
    for cui in by_heading.values():
        for words in (WORD.findall(name.lower()) for name in concepts[cui].names):
            for word in map(singular, words if len(words) <= 2 else []):
                name_lengths[word][cui] = min(len(words), name_lengths[word].get(cui, 2))
    uses: dict[str, dict[str, set[tuple[str, str]]]] = defaultdict(lambda: defaultdict(set))
    for path in paths:
        with gzip.open(path) as file:
            for article in ElementTree.parse(file).iter("PubmedArticle"):
                parts = [*article.iter("ArticleTitle"), *article.iter("AbstractText")]
                text = " ".join("".join(part.itertext()) for part in parts)
                cuis = {by_heading.get(name.get("UI", ""), "") for name in article.iter("DescriptorName")}
                for word in set(map(singular, WORD.findall(text))) if len(parts) > 1 else []:
                    for cui in cuis & name_lengths.get(word, {}).keys() if len(word) > 3 else []:
                        uses[word][cui].add((article.findtext(".//PMID", ""), text))
    pmids: set[str] = set()
    cases: list[Case] = []
    for word, held in sorted(uses.items()):
        named = [cui for cui in held if name_lengths[word][cui] == 1 and len(held[cui]) < 600]
        pairs = [(min(len(held[a] - held[b]), len(held[b] - held[a])), a, b) for a in named for b in held]
        count, *pair = max(pairs, default=(0, "", ""))
        for cui, rival in (pair, pair[::-1]) if count >= 3 else []:
            for pmid, text in some(sorted(held[cui] - held[rival]), min(count, 5)):
                pmids.add(pmid)
                cases += case(text, whole(word), sorted(pair), cui, word)
    return pmids, cases


def write_vocabulary(source: Path, replaced: dict[str, str], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for table in ("MRCONSO", "MRSTY", "MRDEF", "MRREL"):
        with (out / f"{table}.RRF").open("w") as file:
            for row in rows(source, table):
                if table == "MRCONSO":
                    row[14] = replaced.get(singular(row[14]), row[14])
                file.write("|".join(row))


def write(path: Path, records: Iterable[dict[str, Any]]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds abstracts/ and vocabulary/")
    parser.add_argument("--pubmed", type=Path, nargs="+", required=True, help="PubMed XML with MeSH headings")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    random.seed(1)
    concepts = read_vocabulary(args.data / "vocabulary")
    short, plain = senses_of_names(concepts)
    shards = sorted((args.data / "abstracts").glob("*.zst"))
    records = [json.loads(line) for shard in shards for line in lines(shard)]
    texts = [f"{record['title']} {record['abstract']}" for record in records[::10]]
    del records[::10]

    uses = find_uses(texts, plain)
    replaced, everyday = everyday_words(texts, concepts, plain, uses)
    changed = {plain[word][0] for pair in replaced.items() for word in pair}
    sets = hidden_names(texts, concepts, {cui: uses[cui] for cui in uses if cui not in changed})
    sets |= {"short": short_forms(texts, concepts, short), "everyday": everyday}
    sets["sentence"] = [one_sentence(one) for kind in ("short", "far", "near") for one in sets[kind][::3]]
    pmids, sets["indexed"] = indexed(
        args.pubmed, {cui: concepts[cui] for cui in concepts if cui not in changed}
    )

    write_vocabulary(args.data / "vocabulary", replaced, args.out / "vocabulary")
    for name, cases in sets.items():
        write(args.out / f"{name}.jsonl", ({"id": str(at)} | one for at, one in enumerate(cases)))
    forms = {form: word for rare, word in replaced.items() for form in (rare, f"{rare}s")}
    forms |= {form.capitalize(): word for form, word in forms.items()}

    def rewrite(text: str) -> str:
        return "".join([forms.get(piece, piece) for piece in re.split(r"(\W+)", text)])

    kept = (record for record in records if str(record["pmid"]) not in pmids)
    write(
        args.out / "corpus.jsonl", (one | {k: rewrite(one[k]) for k in ("title", "abstract")} for one in kept)
    )


if __name__ == "__main__":
    main()
