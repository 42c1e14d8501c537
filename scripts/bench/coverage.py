"""The coverage method, against the same formula on numpy and on NLTK. Figures are CPU time on one thread.

A peer's time leaves out loading its vectors, WordNet, definitions and idf. sensemill's is the whole command.
"""

import csv
import functools
import gzip
import itertools
import json
import math
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from harness import Bench, Figures, benchmark, cpu_time, timed, zstd_lines
from text import abstracts, stand_in_vocabulary

WORD = re.compile(r"[^\W_]+")
# The size of Pyysalo et al.'s vectors from PubMed and PMC, which the paper used.
DIMENSIONS, PAPERS_WORDS = 200, 4_000_000
PEER_SECONDS = 15

Document = dict[str, Any]


class Definitions:
    """The words of each sense and their idf, by sensemill's rules but with a table's lemmas."""

    def __init__(self, data: Path) -> None:
        self.stop_words = set((data / "lexicon/pubmed-stopwords.txt").read_text().lower().split())
        with gzip.open(data / "lexicon/lemmas.csv.gz", "rt") as rows:
            self.lemmas = {row[0]: row[2] for row in csv.reader(rows)}
        self.texts: dict[str, str] = {}
        for row in (line.split("|") for line in zstd_lines(data / "vocabulary/MRDEF.RRF.zst")):
            self.texts[row[0]] = f"{self.texts.get(row[0], '')} {row[5]}"
        self.defined = set(self.texts)
        self.holding = Counter(lemma for text in self.texts.values() for lemma in self.by_lemma(text))
        for row in (line.split("|") for line in zstd_lines(data / "vocabulary/MRCONSO.RRF.zst")):
            if row[0] not in self.defined:
                self.texts[row[0]] = f"{self.texts.get(row[0], '')} {row[14]}"

    def idf(self, lemma: str) -> float:
        return math.log((len(self.defined) + 1) / (self.holding[lemma] + 0.5))

    def words(self, text: str) -> set[str]:
        return {word for word in set(WORD.findall(text.lower())) - self.stop_words if not word.isdigit()}

    def by_lemma(self, text: str) -> dict[str, str]:
        return {self.lemmas.get(word, word): word for word in sorted(self.words(text))}

    def referent(self, cui: str, term: Iterable[str]) -> list[tuple[str, float]]:
        own = {self.lemmas.get(word, word) for word in term}
        words = self.by_lemma(self.texts[cui]).items()
        return [(word, self.idf(lemma)) for lemma, word in words if lemma not in own]


def write_vectors(path: Path, words: Sequence[str]) -> None:
    """Random vectors in word2vec's binary form. Their values have no bearing on speed."""
    import numpy as np

    rng = np.random.default_rng(1)
    with path.open("wb") as out:
        out.write(f"{len(words)} {DIMENSIONS}\n".encode())
        for word in words:
            out.write(word.encode() + b" " + rng.random(DIMENSIONS, np.float32).tobytes())


def make_inputs(bench: Bench, folder: Path) -> None:
    """Vectors, WordNet, and abstracts with the mapper's ambiguous spans as their mentions."""
    subprocess.run(["tar", "-xf", bench.data / "wordnet/wordnet-3.0.tar.zst", "-C", folder], check=True)
    texts = list(itertools.islice(abstracts(bench), 20_000))
    counts = Counter(word for text in texts for word in WORD.findall(text.lower()))
    write_vectors(folder / "vectors.bin", [word for word, count in counts.most_common() if count > 1])
    documents: list[Document] = [{"id": str(n), "text": text, "mentions": []} for n, text in enumerate(texts)]
    write_lines(folder / "plain.jsonl", ({"id": one["id"], "text": one["text"]} for one in documents))
    flags = ["--vocabulary", bench.data / "vocabulary", "--vectors", folder / "vectors.bin"]
    for answer in map(
        json.loads, bench.run("disambiguate", folder / "plain.jsonl", *flags).output.splitlines()
    ):
        cuis = [candidate["cui"] for candidate in answer["candidates"]]
        mention = {"start": answer["start"], "end": answer["end"], "candidates": cuis}
        documents[int(answer["document"])]["mentions"].append(mention)
    documents = [one for one in documents if one["mentions"]]
    write_lines(folder / "every_mention.jsonl", documents[:6_000])
    write_lines(folder / "one_mention.jsonl", (one | {"mentions": one["mentions"][-1:]} for one in documents))


def write_lines(path: Path, documents: Iterable[Document]) -> None:
    path.write_text("".join(f"{json.dumps(document)}\n" for document in documents))


def compare(bench: Bench, path: Path, flags: list[object], peer: Callable[[Document], list[str]]) -> Figures:
    """The peer stops early once it has had its time."""
    command = ["disambiguate", path, "--vocabulary", stand_in_vocabulary(bench), "--threads", 1, *flags]
    ours = [json.loads(line)["choice"] for line in bench.run(*command).output.splitlines()]
    our_rate = len(ours) / bench.best(lambda: bench.run(*command, keep_output=False).cpu)
    theirs: list[str] = []
    lines, start = path.read_text().splitlines(), time.process_time()
    for line in itertools.takewhile(lambda _: time.process_time() - start < PEER_SECONDS, lines):
        theirs += peer(json.loads(line))
    peer_rate = len(theirs) / (time.process_time() - start)
    untied = [(one, other) for one, other in zip(ours, theirs, strict=False) if one]
    return {
        "mentions": len(ours),
        "mentions_a_second": round(our_rate),
        "peer_mentions": len(theirs),
        "peer_mentions_a_second": round(peer_rate, 2),
        "same_choice": round(sum(one == other for one, other in untied) / len(untied), 3),
        "ratio": round(our_rate / peer_rate, 1),
    }


def numpy_peer(definitions: Definitions, path: Path) -> Callable[[Document], list[str]]:
    """One matrix product for each distinct term of a document, with each term's matrices kept."""
    import numpy as np
    from gensim.models import KeyedVectors

    vectors = KeyedVectors.load_word2vec_format(str(path), binary=True)
    matrix = vectors.vectors - vectors.vectors.mean(axis=0)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    rows = {word: vectors.key_to_index[word] for word in definitions.words(" ".join(vectors.index_to_key))}

    @functools.cache
    def prepare(term: str, cuis: tuple[str, ...]) -> tuple[Any, Any, list[int]]:
        own = definitions.words(term)
        senses = [[pair for pair in definitions.referent(cui, own) if pair[0] in rows] for cui in cuis]
        words = [(sense, rows[word], idf) for sense, pairs in enumerate(senses) for word, idf in pairs]
        weights = np.zeros((len(cuis), len(words)), np.float32)
        for column, (sense, _, idf) in enumerate(words):
            weights[sense, column] = idf
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        return matrix[[row for _, row, _ in words]], weights, [rows[word] for word in own if word in rows]

    def choose(document: Document) -> list[str]:
        held = [rows[word] for word in rows.keys() & WORD.findall(document["text"].lower())]
        context = matrix[held].T

        @functools.cache
        def choice(term: str, cuis: tuple[str, ...]) -> str:
            words, weights, own = prepare(term, cuis)
            cosines = words @ context
            for row in own:
                if row in held:
                    cosines[:, held.index(row)] = 0
            return cuis[int((weights @ cosines.max(axis=1, initial=0)).argmax())]

        text, mentions = document["text"], document["mentions"]
        return [choice(text[m["start"] : m["end"]].lower(), tuple(m["candidates"])) for m in mentions]

    return choose


def nltk_peer(definitions: Definitions, folder: Path) -> Callable[[Document], list[str]]:
    """Jiang-Conrath over every pair of synsets, with each pair of words remembered."""
    import nltk
    from nltk.corpus import wordnet, wordnet_ic

    corpora = folder / "corpora"
    if not corpora.exists():
        corpora.mkdir()
        subprocess.run(["cp", "-r", folder / "wordnet-3.0", corpora / "wordnet"], check=True)
        subprocess.run(["cp", "-r", folder / "wordnet_ic", corpora], check=True)
    nltk.data.path.insert(0, str(folder))
    content = wordnet_ic.ic("ic-brown.dat")
    synsets = functools.cache(lambda word: [wordnet.synsets(word, part) for part in "nv"])
    synsets("load")

    @functools.cache
    def between(word: str, other: str) -> float:
        pairs = (
            pair
            for parts in zip(synsets(word), synsets(other), strict=True)
            for pair in itertools.product(*parts)
        )
        best = max((a.jcn_similarity(b, content) for a, b in pairs), default=0.0)
        return best / (1 + best)

    def choose(document: Document) -> list[str]:
        def choice(term: set[str], cuis: list[str]) -> str:
            context = definitions.words(document["text"]) - term

            def coverage(cui: str) -> float:
                words = [(word, idf) for word, idf in definitions.referent(cui, term) if any(synsets(word))]
                covered = sum(idf * max(between(word, other) for other in context) for word, idf in words)
                return covered / (sum(idf for _, idf in words) or 1)

            return max(cuis, key=coverage)

        text, mentions = document["text"], document["mentions"]
        return [choice(definitions.words(text[m["start"] : m["end"]]), m["candidates"]) for m in mentions]

    return choose


@benchmark
def vector_coverage(bench: Bench) -> Figures:
    """`disambiguate --method coverage` with 200-dimensional vectors, against numpy."""
    from threadpoolctl import threadpool_limits

    folder = bench.cached("coverage", lambda folder: make_inputs(bench, folder))
    vectors, definitions, figures = folder / "vectors.bin", Definitions(bench.data), {}
    for name in ("one_mention", "every_mention"):
        peer = numpy_peer(definitions, vectors)
        with threadpool_limits(1):
            figures[name] = compare(bench, folder / f"{name}.jsonl", ["--vectors", vectors], peer)
    return figures


@benchmark
def wordnet_coverage(bench: Bench) -> Figures:
    """`disambiguate --method coverage --similarity jcn`, against NLTK."""
    folder = bench.cached("coverage", lambda folder: make_inputs(bench, folder))
    peer = nltk_peer(Definitions(bench.data), folder)
    return compare(bench, folder / "one_mention.jsonl", ["--wordnet", folder / "wordnet-3.0"], peer)


@benchmark
def vector_loading(bench: Bench) -> Figures:
    """The first and a later use of 4 million vectors under a cap of 512 MiB, against loading them in gensim."""
    from gensim.models import KeyedVectors

    def make(folder: Path) -> None:
        write_vectors(folder / "vectors.bin", [f"word{n}" for n in range(PAPERS_WORDS)])

    vectors, table = bench.cached("large-vectors", make) / "vectors.bin", bench.scratch / "cold.csv"
    vectors.with_suffix(".bin.mapped").unlink(missing_ok=True)
    table.write_text("concept,name,type,definition\nA,cold,dsyn,word1\nB,cold,npop,word3999999\n")
    flags = ["--vocabulary", table, "--vectors", vectors, "--text", "cold word2000000"]
    first, later = (
        timed(["prlimit", f"--data={512 << 20}", bench.binary, "disambiguate", *flags]) for _ in "12"
    )
    peer = cpu_time(lambda: KeyedVectors.load_word2vec_format(str(vectors), binary=True))
    return {
        "first_seconds": round(first.cpu, 1),
        "later_seconds": round(later.cpu, 3),
        "gensim_seconds": round(peer, 1),
        "ratio": round(peer / first.cpu, 1),
    }
