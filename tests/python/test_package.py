"""The Python package, as `pip install .` leaves it."""

import importlib.util
import json
import multiprocessing
import pickle
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import zstandard
from conftest import need

FLUID, RELEASE = "C0012621", "C0030685"
WOUND, WARD = (
    "Purulent discharge drained from the wound.",
    "Nurses planned an early discharge from the hospital.",
)


@pytest.fixture(scope="module")
def package():
    need(importlib.util.find_spec("sensemill"), "the Python package: run `pip install .`")
    return importlib.import_module("sensemill")


@pytest.fixture(scope="module")
def small(sensemill, repository, tmp_path_factory):
    """The sample model and its vocabulary."""
    model = tmp_path_factory.mktemp("small") / "model.smm"
    sensemill("build", repository / "examples/shards", "--out", model)
    return model, repository / "examples/concepts.csv"


@pytest.fixture(scope="module")
def records(data):
    with zstandard.open(data / "gold/medmentions.jsonl.zst", "rt") as gold:
        return [json.loads(line) for line in gold]


@pytest.fixture(scope="module")
def vocabulary(sensemill, data, tmp_path_factory):
    compiled = tmp_path_factory.mktemp("vocabulary") / "concepts.smv"
    sensemill("index", data / "vocabulary", "--out", compiled)
    return compiled


def as_printed(answer):
    senses = [sense._asdict() | {"types": list(sense.types)} for sense in answer.candidates]
    line = {name: getattr(answer, name) for name in ("start", "end", "text", "choice")}
    line |= {
        name: value for name in ("other_ids", "tie", "abstained", "notes") if (value := getattr(answer, name))
    }
    line |= {} if answer.none is None else {"none": answer.none}
    return line | {
        "candidates": senses,
        "features": answer.features,
        "explanation": [reason._asdict() for reason in answer.explanation],
    }


@pytest.mark.parametrize("method", ["types", "blend"])
@pytest.mark.parametrize("has_mentions", [False, True])
def test_it_answers_as_the_command_does(
    package, sensemill, abstracts_model, vocabulary, records, method, has_mentions
):
    texts = [record["text"] for record in records[:60]]
    mentions = [record["mentions"] if has_mentions else None for record in records[:60]]
    lines = "\n".join(
        json.dumps({"text": text, "mentions": given}) for text, given in zip(texts, mentions, strict=True)
    )
    flags = ["--method", method, "--explain", "--show-features", "--min-confidence", 0.55]
    printed = sensemill.json_lines(
        "disambiguate", "-", "--model", abstracts_model, "--vocabulary", vocabulary, *flags, input=lines
    )

    ours = package.Disambiguator(
        abstracts_model, vocabulary, method=method, explain=True, show_features=True, min_confidence=0.55
    )
    batch = ours.disambiguate_batch(iter(texts), mentions)
    assert batch == list(map(ours.disambiguate, texts, mentions))
    assert len(printed) > 300
    assert printed == [
        as_printed(answer) | {"document": str(number)}
        for number, answers in enumerate(batch, 1)
        for answer in sorted(answers, key=lambda answer: (answer.start, -answer.end))
    ]


def test_candidates_come_in_several_shapes_and_offsets_index_the_string(package, small):
    text = "🩹 Núñez: purulent discharge drained."
    start = text.index("discharge")
    senses = [
        (FLUID, "Fluid", ["T031"]),
        package.Candidate(RELEASE, types="hlca"),
        {"cui": "C1", "types": ["geoa"]},
    ]
    (answer,) = package.Disambiguator(small[0]).disambiguate(
        text, [package.Mention(start, start + 9, senses)]
    )
    assert (text[answer.start : answer.end], answer.choice) == ("discharge", FLUID)
    assert answer.candidates[0] == (FLUID, "Fluid", ("bdsu",), answer.confidence)
    assert pickle.loads(pickle.dumps(answer)) == answer

    mapped = package.Disambiguator(*small)
    given = [(start, start + 9, [RELEASE, FLUID]), (2, 7), (start, start + 9)]
    assert [answer.choice for answer in mapped.disambiguate(text, given)] == [FLUID, None, FLUID]
    assert mapped.disambiguate(text, []) == mapped.disambiguate("") == mapped.disambiguate_batch([]) == []
    assert (mapped.method, mapped.info["citations"]) == ("blend", 12)


def test_the_documented_example_runs(package, small, repository):
    example = re.search(r"```python\n(.*?)```", (repository / "docs/libraries.md").read_text(), re.DOTALL)[1]
    (small[0].parent / "examples").symlink_to(repository / "examples")
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=small[0].parent, text=True)
    assert printed.startswith(f"9 18 discharge {FLUID} ")


def test_the_libraries_need_no_training_crate(repository):
    command = ["cargo", "tree", "--locked", "-Fextension", "-psensemill-python", "-enormal", "--prefix=none"]
    crates = set(
        re.findall(
            r"^sensemill-(\w+)", subprocess.check_output(command, cwd=repository, text=True), re.MULTILINE
        )
    )
    assert "disambiguate" in crates
    assert not crates & {"parse", "count", "merge", "build", "publish"}


def test_errors_are_pythons_own(package, small, tmp_path):
    (model, vocabulary), mapped = small, package.Disambiguator(*small)
    (tmp_path / "cut.smm").write_bytes(model.read_bytes()[:-9])
    for error, message, call in [
        (FileNotFoundError, "absent.smm", lambda: package.Disambiguator(tmp_path / "absent.smm")),
        (ValueError, "not a sensemill model", lambda: package.Disambiguator(vocabulary)),
        (ValueError, "cut.smm is damaged", lambda: package.Disambiguator(tmp_path / "cut.smm")),
        (ValueError, "expected one of `baseline`", lambda: package.Disambiguator(model, method="best")),
        (ValueError, "from 0 to 1", lambda: package.Disambiguator(model, min_confidence=float("nan"))),
        (ValueError, "needs a vocabulary", lambda: package.Disambiguator(model).disambiguate(WOUND)),
        (ValueError, "-1..5 is not within", lambda: mapped.disambiguate(WOUND, [(-1, 5)])),
        (
            ValueError,
            r"texts\[1\]: mention 1 is empty",
            lambda: mapped.disambiguate_batch([WARD, WOUND], [None, [(3, 3)]]),
        ),
        (ValueError, r"texts\[0\].*surrogates", lambda: mapped.disambiguate_batch(["\ud800"])),
        (ValueError, "shorter", lambda: mapped.disambiguate_batch([WARD, WOUND], [None])),
        (TypeError, "a mention is", lambda: mapped.disambiguate(WOUND, (9, 18))),
        (TypeError, r"texts\[1\]", lambda: mapped.disambiguate_batch([WARD, None])),
        (TypeError, "one string", lambda: mapped.disambiguate_batch(WOUND)),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_other_threads_run_during_a_batch(package, small):
    mapped, order = package.Disambiguator(*small), []
    started = threading.Event()

    def work():
        started.set()
        mapped.disambiguate_batch([WOUND * 100] * 400, threads=1)
        order.append("batch")

    # With this interval a thread gets the GIL only when another gives it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        started.wait()
        order.append("main")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["main", "batch"]
    with ThreadPoolExecutor(8) as pool:
        assert [answers[0].choice for answers in pool.map(mapped.disambiguate, [WOUND, WARD] * 200)] == [
            FLUID,
            RELEASE,
        ] * 200


@pytest.mark.parametrize("start", ["fork", "spawn", "forkserver"])
def test_it_works_in_worker_processes(package, small, start):
    mapped, batches = package.Disambiguator(*small), [[WOUND, WARD] * 4] * 4
    # The parent has used threads before it forks.
    expected = [mapped.disambiguate_batch(batch) for batch in batches]
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert pool.map_async(mapped.disambiguate_batch, batches).get(60) == expected


def test_the_stubs_match_the_module(package, tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "sensemill._native"], cwd=tmp_path, check=True)


@pytest.fixture
def linker():
    """scispaCy's own linker, over three concepts in place of its download."""
    need(importlib.util.find_spec("scispacy"), "scispacy")
    import nmslib
    from scispacy.candidate_generation import CandidateGenerator
    from scispacy.linking import EntityLinker
    from scispacy.linking_utils import Entity, KnowledgeBase
    from sklearn.feature_extraction.text import TfidfVectorizer

    base = KnowledgeBase(
        [
            Entity(FLUID, "Body Fluid Discharge", ["discharge"], ["T031"], "Fluid that drains."),
            Entity(RELEASE, "Patient Discharge", ["discharge"], ["T058"], "Release from care."),
            Entity("C1", "Discharge summary", [], ["T170"], "A record."),
        ]
    )
    names, trigrams = list(base.alias_to_cuis), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    index = nmslib.init(
        method="brute_force", space="cosinesimil_sparse", data_type=nmslib.DataType.SPARSE_VECTOR
    )
    index.addDataPointBatch(trigrams.fit_transform(names))
    index.createIndex()
    return EntityLinker(candidate_generator=CandidateGenerator(index, trigrams, names, base), threshold=0.1)


def test_spacy_reranks_what_scispacys_linker_found(package, small, linker):
    import spacy

    spacy.Language.factory("own_linker", func=lambda nlp, name: linker)
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "ENTITY", "pattern": word} for word in ("discharge", "wound")]
    )
    nlp.add_pipe("own_linker", name="scispacy_linker")
    linked = nlp(WARD).ents[0]._.kb_ents
    nlp.add_pipe("sensemill", config={"model": str(small[0])})

    texts = [WOUND, "No entity.", f"🩹 {WARD}"]
    for docs in (map(nlp, texts), nlp.pipe(texts), nlp.pipe(texts, n_process=2)):
        (wound, unlinked), (), (ward,) = (doc.ents for doc in docs)
        assert [cui for entity in (wound, ward) for cui, _ in entity._.kb_ents[:2]] == [
            FLUID,
            RELEASE,
            RELEASE,
            FLUID,
        ]
        assert sorted(map(tuple, ward._.kb_ents)) == sorted(linked)
        assert len(linked) > len(ward._.sense_scores) == 2
        assert sum(ward._.sense_scores.values()) + (ward._.none_score or 0) == pytest.approx(1)
        assert (list(unlinked._.kb_ents), unlinked._.sense_scores) == ([], None)


def test_every_mention_makes_a_data_frame(package, sensemill, small):
    import pandas as pd

    model, vocabulary = small
    disambiguator = package.Disambiguator(model, vocabulary, method="types")
    flags = ["--model", model, "--vocabulary", vocabulary, "--method", "types", "--all"]
    printed = sensemill.json_lines("disambiguate", *flags, "--text", WOUND)
    table = pd.DataFrame(disambiguator.rows(["Nothing.", WOUND], ids=["a", "b"]))
    assert len(printed) > len(disambiguator.disambiguate(WOUND)) == 1
    assert list(table.choice) == [line["choice"] for line in printed]
    assert set(table.document) == {"b"}
    assert list(table[table.candidates > 1].name) == ["Body Fluid Discharge"]


def test_a_concept_is_found_by_any_of_its_ids(package, small, tmp_path):
    (tmp_path / "terms.obo").write_text(
        'format-version: 1.2\n\n[Term]\nid: X:1\nalt_id: X:2\nname: pus\ndef: "It drains." []\n'
        'synonym: "matter" EXACT []\n'
    )
    disambiguator = package.Disambiguator(small[0], tmp_path / "terms.obo", method="baseline", all=True)
    concept = disambiguator.concept("X:2")
    assert (concept.cui, concept.names, concept.definition) == ("X:1", ("matter", "pus"), "It drains.")
    assert disambiguator.concept("X:3") is None
    (answer,) = pickle.loads(pickle.dumps(disambiguator.disambiguate("Some pus.")))
    assert (answer.name, answer.other_ids) == ("pus", ["X:2"])


def test_spacy_finds_entities_with_no_other_linker(package, small):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PLACE", "pattern": "hospital"}])
    nlp.add_pipe("sensemill", config={"model": str(small[0]), "vocabulary": str(small[1]), "method": "types"})
    wound, ward = ({entity.text: entity for entity in doc.ents} for doc in nlp.pipe([WOUND, f"🩹 {WARD}"]))
    assert (wound["discharge"].kb_id_, wound["discharge"].label_) == (FLUID, "bdsu")
    assert ward["discharge"].kb_id_ == RELEASE
    assert set(ward["discharge"]._.sense_scores) == {FLUID, RELEASE}
    assert ward["hospital"].label_ == "PLACE"
