"""The server chooses what the command does, for requests made from real and stand-in MetaMap output."""

import gzip
import sys
from itertools import islice

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT / "scripts/bench"))
from wsd_client import Client, choices, citations, record, serving


@pytest.fixture(scope="module")
def corpus(data, stand_in_mmo):
    """Each citation's utterances: all the real ones that have phrases, and 25 made by the stand-in."""
    real = [
        path.read_text("latin-1")
        for path in sorted(data.glob("metamap/*.mmo"))
        if "mappings-only" not in path.name
    ]
    made_up = citations(
        iter(gzip.decompress(min(stand_in_mmo(2015).glob("*.gz")).read_bytes()).decode().splitlines())
    )
    return [
        *(citation for text in real for citation in citations(iter(text.splitlines()))),
        *islice(made_up, 25),
    ]


def check(sensemill, flags, corpus, folder):
    """Puts each citation to the command as machine output, and each of its utterances to the server."""
    with open(folder / "asked.mmo", "w") as out:
        for number, utterances in enumerate(corpus):
            forms = ",".join(
                f'"{short}"*"{long}"*[1,1,1,1]*[]' for short, long in utterances[0].short_forms.items()
            )
            print(f"args('metamap',[]).\naas([{forms}]).", file=out)
            for at, (first, *rest) in enumerate((utterance.lines for utterance in utterances), 1):
                print(
                    f"utterance('d{number}.tx.{at}'{first[first.index(',') :]}",
                    *rest,
                    "'EOU'.",
                    sep="\n",
                    file=out,
                )
    answers = {}
    for answer in sensemill.json_lines("disambiguate", folder / "asked.mmo", *flags):
        answers.setdefault(answer["document"], []).append(answer)

    compared = 0
    with serving(sensemill.path, *flags) as (port, _):
        client = Client(port)
        for number, utterances in enumerate(corpus):
            for utterance in filter(lambda utterance: utterance.ambiguities(), utterances):
                lines = choices(client.ask(utterance.request(record(utterances))))
                for line, (phrase, evs) in zip(lines, utterance.ambiguities(), strict=True):
                    assert line[:3] == (utterance.ui, phrase, [ev[4] for ev in evs])
                    assert line.winners == expected(answers.get(f"d{number}", []), evs), (utterance.ui, evs)
                    compared += len(set(line.senses)) > 1
    assert compared > 300
    assert any(
        one.sentence() != one.text and one.ambiguities() for utterances in corpus for one in utterances
    )


def expected(answers, evs):
    names = {ev[2]: ev[4] for ev in evs}
    if len(set(names.values())) == 1:
        return ["No match found."]
    start = min(int(place.split("/")[0]) for place in evs[0][11])
    covering = (one for one in answers if names.keys() <= {sense["cui"] for sense in one["candidates"]})
    answer = min(covering, key=lambda one: abs(one["start"] - start))
    if answer["choice"] is None and "tie" not in answer:
        return ["No match found."]
    scores = {sense["cui"]: sense["probability"] for sense in answer["candidates"] if sense["cui"] in names}
    return sorted(
        {names[cui] for cui, score in scores.items() if score >= max(scores.values()) * (1 - 1e-12)}
    )


def test_types_chooses_as_the_command_does_on_whole_citations(sensemill, abstracts_model, corpus, tmp_path):
    check(sensemill, ["--model", abstracts_model, "--method", "types"], corpus, tmp_path)


def test_blend_chooses_as_the_command_does_on_the_same_evidence(
    sensemill, abstracts_model, data, corpus, tmp_path
):
    # Only the current utterance comes with mappings, so each is a citation of its own.
    alone = [[utterance] for utterances in corpus for utterance in utterances]
    check(sensemill, ["--model", abstracts_model, "--vocabulary", data / "vocabulary"], alone, tmp_path)
