"""Similarity against NLTK and gensim, and the figures that the papers' methods must reach."""

import itertools
import json
import math
import random
import shutil
import subprocess
import sys

import nltk
import numpy as np
import pytest
from gensim.models import KeyedVectors


@pytest.fixture(scope="module")
def peer(wordnet):
    """NLTK's WordNet, and its information content from the Brown corpus."""
    nltk.data.path.insert(0, str(wordnet.parents[1]))
    return nltk.corpus.wordnet, nltk.corpus.wordnet_ic.ic("ic-brown.dat")


def nltk_measures(a, b, content):
    return [a.res_similarity(b, content), a.lin_similarity(b, content), a.jcn_similarity(b, content)]


def test_the_measures_equal_nltks_on_10000_synset_pairs(example, wordnet, peer):
    (reader, content), rng, pairs = peer, random.Random(1), []
    for part, count in [("n", 7_000), ("v", 3_000)]:
        # Most synsets are not in the corpus, and most pairs share only the root, so those are drawn less.
        lines = (wordnet / f"data.{'noun' if part == 'n' else 'verb'}").read_text().splitlines()
        every = [int(line[:8]) for line in lines if line[0] != " "]
        counted = [offset for offset in every if content[part].get(offset)]
        for number in range(count):
            offsets = rng.sample(counted if number % 4 else every, 2)
            a, b = (reader.synset_from_pos_and_offset(part, offset) for offset in offsets)
            if number % 2:
                b = rng.choice(rng.choice(a.hypernym_paths()))
                b = rng.choice([b, *b.hyponyms()])
            pairs.append((a, b))
    lines = "".join(f"{a.pos()} {a.offset()} {b.offset()}\n" for a, b in pairs)
    ours = example("synset_pairs").json_lines(wordnet, wordnet / "../wordnet_ic/ic-brown.dat", input=lines)
    theirs = [nltk_measures(a, b, content) for a, b in pairs]
    assert len({measures[2] for measures in theirs}) > 3_000
    np.testing.assert_allclose(ours, theirs, rtol=1e-12, atol=1e-200)


def similarities(sensemill, folder, pairs, *flags):
    """Coverage of a one-word definition by a one-word context is the similarity of the two."""
    rows = "".join(f"{word},name,dsyn,{word}\n" for word, _ in pairs)
    (folder / "words.csv").write_text(f"concept,name,type,definition\n{rows}")
    lines = "".join(
        json.dumps({"text": f"zzz {other}", "mentions": [{"start": 0, "end": 3, "candidates": [word]}]})
        + "\n"
        for word, other in pairs
    )
    answers = sensemill.json_lines(
        "disambiguate", "-", "--vocabulary", folder / "words.csv", "--explain", *flags, input=lines
    )
    return [sum(reason["weight"] for reason in answer["explanation"]) for answer in answers]


def test_two_words_score_as_their_best_noun_or_verb_pair(sensemill, wordnet, peer, tmp_path):
    reader, content = peer
    words = ["cold", "colds", "fever", "coughing", "virus", "mice", "treated", "blood", "grew", "tumors"]
    pairs = list(itertools.product(words, words))
    highest = max(-math.log(min(filter(None, c.values())) / c[0]) for c in content.values())

    def best(word, other):
        synsets = (
            itertools.product(reader.synsets(word, part), reader.synsets(other, part)) for part in "nv"
        )
        measures = [nltk_measures(a, b, content) for a, b in itertools.chain(*synsets)]
        resnik, lin, jcn = np.max([[0, 0, 0], *measures], axis=0)
        return {"resnik": min(resnik / highest, 1), "lin": lin, "jcn": jcn / (1 + jcn)}

    theirs = [best(*pair) for pair in pairs]
    for measure in theirs[0]:
        ours = similarities(sensemill, tmp_path, pairs, "--wordnet", wordnet, "--similarity", measure)
        assert ours == pytest.approx([pair[measure] for pair in theirs], abs=1e-6)


@pytest.mark.parametrize(
    "form", [{"binary": True}, {}, {"write_header": False}], ids=["binary", "text", "glove"]
)
def test_cosines_equal_gensims_from_the_files_it_writes(sensemill, tmp_path, form):
    vectors = KeyedVectors(50)
    vectors.add_vectors([f"β{n}" for n in range(20)], np.random.default_rng(1).normal(size=(20, 50)))
    vectors.save_word2vec_format(str(tmp_path / "vectors.gz"), **form)
    pairs = list(itertools.combinations(vectors.index_to_key, 2))
    ours = similarities(sensemill, tmp_path, pairs, "--vectors", tmp_path / "vectors.gz", "--no-centre")
    assert ours == pytest.approx([max(vectors.similarity(*pair), 0) for pair in pairs], abs=1e-4)


def test_types_reach_052_on_the_abbreviations(sensemill, data, abstracts_model):
    flags = ["--gold", data / "gold/abbreviations.jsonl.zst", "--vocabulary", data / "vocabulary"]
    result = sensemill.json("evaluate", *flags, "--model", abstracts_model, "--method", "types")
    assert (result["instances"], len(result["terms"])) == (882, 80)
    assert result["accuracy"] >= 0.52


def test_the_training_script_gives_vectors_for_the_second_papers_table(
    sensemill, repository, data, wordnet, tmp_path
):
    """The full run takes minutes, so this trains on a sixteenth of the abstracts."""
    shutil.copy(data / "abstracts/abstracts-00.jsonl.zst", tmp_path)
    script = [sys.executable, repository / "scripts/train_vectors.py", tmp_path, "--dimensions", "50"]
    subprocess.run([*script, "--out", tmp_path / "vectors.bin"], check=True)
    flags = ["--gold", data / "gold/abbreviations.jsonl.zst", "--vocabulary", data / "vocabulary"]
    flags += ["--vectors", tmp_path / "vectors.bin", "--more-vectors", tmp_path / "vectors.bin.mapped"]
    methods = sensemill.json("evaluate", *flags, "--wordnet", wordnet, "--all-similarities")["methods"]
    *coverage, first_sense, _ = (method["accuracy"] for method in methods)
    assert len(coverage) == 6 and coverage[0] == coverage[5]
    assert min(coverage) > first_sense + 0.1


def test_the_clinical_trials_are_read_whole(sensemill, data):
    result = sensemill.json("evaluate", "--gold", data / "gold/clinical-trials")
    assert (result["instances"], result["left_out"]) == (129, [])
    assert round(result["methods"][1]["accuracy"], 3) == 0.899
