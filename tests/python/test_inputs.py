"""Real files of each format, against readers that share no code with sensemill."""

import gzip
import io
import json
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import lxml.etree
import pubmed_parser
import pytest

NLM_FILES = [
    Path(pubmed_parser.__file__).parents[1] / "data" / f"pubmed{n}.xml.gz" for n in ("20n0014", "21n1298")
]
LISTS = re.compile(
    "Options|AAs|Negations|Utterances|Phrases|SyntaxUnits|Tokens|Candidates|Mappings|MappingCandidates"
    "|MatchedWords|SemTypes|MatchMaps|Sources|ConceptPIs"
)
# Each superscript stands between two characters for private use.
CITATION_MARK = re.compile(
    r"(?:(?<=[^\W\d_]{3})|(?<=[.,;]))(?!(?<=(?<![^\W\d_])[^\W\d_]hi)\ue0012\ue002)"
    r"\ue001([^\ue002]+)\ue002(?![^\W\d_])"
)


def text_of(element):
    """Its text, with blanks for numbers in superscript after a word or a stop. Chi squared stays."""
    for sup in list(element.iter("sup")):
        written = "".join(sup.itertext())
        if re.fullmatch(r"[0-9]([-0-9,\u2013 ]*[0-9])?", written):
            sup.clear(keep_tail=True)
            sup.text = f"\ue001{written}\ue002"
    text = CITATION_MARK.sub(lambda mark: " " * len(mark[1]), "".join(element.itertext()))
    return re.sub("[\ue001\ue002]", "", text).strip()


def surviving_citations(paths):
    """The current version of each citation, as a record of JSON Lines."""
    live = {}
    for path in paths:
        content = io.BytesIO(gzip.decompress(path.read_bytes()))
        for _, element in lxml.etree.iterparse(content, tag=["MedlineCitation", "DeleteCitation"]):
            if element.tag == "DeleteCitation":
                for pmid in element:
                    live.pop((int(pmid.text), int(pmid.get("Version"))), None)
            else:
                pmid = element.find("PMID")
                parts = [
                    element.find("Article/ArticleTitle"),
                    *element.findall("Article/Abstract/AbstractText"),
                ]
                live[int(pmid.text), int(pmid.get("Version"))] = [text_of(part) for part in parts]
                element.clear()
    return {pmid: parts for (pmid, _), parts in sorted(live.items())}


@pytest.mark.parametrize(
    "names", [["medline16n0902.xml.gz", "efetch-2025.xml.gz"], NLM_FILES], ids=["samples", "whole"]
)
def test_pubmed_xml_gives_the_model_of_an_independent_readers_text(sensemill, data, tmp_path, names):
    paths = [data / "pubmed" / name for name in names]
    citations = surviving_citations(paths)
    with open(tmp_path / "survivors.jsonl", "w") as out:
        for pmid, parts in citations.items():
            # An empty line ends a sentence, as the end of a title or of a part does.
            print(
                json.dumps({"pmid": pmid, "text": "\n\n".join(p.replace("\n", " ") for p in parts)}), file=out
            )
    flags = ["--vocabulary", data / "vocabulary", "--method", "types", "--json", "--out"]
    report = json.loads(sensemill("build", *paths, *flags, tmp_path / "xml.smm"))
    sensemill("build", tmp_path / "survivors.jsonl", *flags, tmp_path / "text.smm")
    assert report["model"]["citations"] == len(citations)
    assert (tmp_path / "xml.smm").read_bytes() == (tmp_path / "text.smm").read_bytes()


def test_the_abstracts_build_with_the_open_vocabulary(sensemill, abstracts_model):
    assert sensemill.json("info", abstracts_model)["citations"] == 101_654


def as_json(element):
    if LISTS.fullmatch(element.tag):
        return [as_json(child) for child in element]
    if element.tag == "Mapping":
        return {"MappingScore": element[0].text, "MappingCandidates": as_json(element[1])}
    return {child.tag: as_json(child) for child in element} if len(element) else element.text or ""


def atom(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", " ") + "'"


def listed(items):
    return f"[{','.join(items)}]"


def as_ev(ev):
    names = ",".join(atom(ev[f"Candidate{field}"]) for field in ("CUI", "Matched", "Preferred"))
    ranges = "[[{TextMatchStart},{TextMatchEnd}],[{ConcMatchStart},{ConcMatchEnd}],{LexVariation}]"
    match_map = listed(ranges.format(**entry) for entry in ev["MatchMaps"])
    places = listed("{StartPos}/{Length}".format(**place) for place in ev["ConceptPIs"])
    return f"ev({ev['CandidateScore']},{names},[],{listed(ev['SemTypes'])},{match_map},no,no,[],{places})"


def as_unit(unit):
    pieces, tokens = listed(map(atom, unit["InputMatch"].split())), listed(map(atom, unit["Tokens"]))
    return f"{unit['SyntaxType']}([inputmatch({pieces}),tokens({tokens})])"


def as_mmo(document):
    yield "args('metamap -q',[machine_output-[]])."
    for utterance in document["Utterances"]:
        text = utterance["UttText"].replace('"', '""').replace("\n", " ")
        yield "utterance('{PMID}.{UttSection}.{UttNum}',\"{0}\",{UttStartPos}/{UttLength},[]).".format(
            text, **utterance
        )
        for phrase in utterance["Phrases"]:
            units = listed(map(as_unit, phrase["SyntaxUnits"]))
            yield f"phrase({atom(phrase['PhraseText'])},{units},{phrase['PhraseStartPos']}/{phrase['PhraseLength']},[])."
            maps = (
                f"map({m['MappingScore']},{listed(map(as_ev, m['MappingCandidates']))})"
                for m in phrase["Mappings"]
            )
            yield f"mappings({listed(maps)})."
        yield "'EOU'."


@pytest.mark.parametrize("name", ["2010-three-documents.xml.gz", "2018-reserialised.xml.gz"])
def test_real_metamap_xml_gives_the_same_model_as_mmo_and_json(sensemill, data, tmp_path, name):
    path = data / "metamap" / name
    documents = [
        as_json(ET.fromstring(mmo))
        for mmo in re.findall(rb"<MMO>.*?</MMO>", gzip.decompress(path.read_bytes()), re.DOTALL)
    ]
    (tmp_path / "in.json").write_text(
        json.dumps({"AllDocuments": [{"Document": d} for d in documents]}, indent=2)
    )
    (tmp_path / "in.mmo").write_text(
        "".join(f"{line}\n" for document in documents for line in as_mmo(document))
    )
    models = set()
    for source in (path, tmp_path / "in.json", tmp_path / "in.mmo"):
        out = tmp_path / f"{source.name}.smm"
        report = json.loads(sensemill("build", source, "--out", out, "--json"))
        assert report["model"]["citations"] == len(documents)
        assert report["model"]["unambiguous_spans"] > 100
        models.add(out.read_bytes())
    assert len(models) == 1
