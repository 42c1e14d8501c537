"""A client of the WSD server that does what MetaMap's does, and makes its requests from machine output.

It is written from MetaMap's source and has never been compared with a running MetaMap. The tests use it too.
"""

import re
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

TOKEN = re.compile(r"""'(?:[^'\\]|''|\\.)*'|"(?:[^"\\]|""|\\.)*"|[()\[\],]|[^()\[\],'"]+""")
SHORT_FORM = re.compile(r"""[\[,]\s*(["'])(.+?)\1\s*\*\s*\1(.+?)\1\s*\*""")
OPTIONS = (
    '<methods><method method_name="JDI_METHOD" weight="1.0"/></methods>'
    '<serveroptionlist><serveroption keepalive="true"/></serveroptionlist>'
)


def prolog(line: str) -> Any:
    """A line of machine output: atoms as strings, lists as lists, and `name(a, b)` as `("name", a, b)`."""
    stack: list[list[Any]] = [[]]
    for token in TOKEN.findall(line):
        if token in "([":
            stack.append([stack[-1].pop()] if token == "(" else [])
        elif token in ")]":
            items = stack.pop()
            stack[-1].append(tuple(items) if token == ")" else items)
        elif token[0] in "'\"":
            stack[-1].append(re.sub(rf"\\([\\'\"])|{token[0]}({token[0]})", r"\1\2", token[1:-1]))
        elif token != ",":
            stack[-1].append(token)
    return stack[0][0]


def written(term: Any) -> str:
    return f"[{','.join(map(written, term))}]" if isinstance(term, list) else str(term)


def element(tag: str, /, *children: str, **attributes: object) -> str:
    quoted = {name: escape(str(value), {'"': "&quot;", "'": "&#39;"}) for name, value in attributes.items()}
    start = tag + "".join(f' {name}="{value}"' for name, value in quoted.items())
    return f"<{start}>{''.join(children)}</{tag}>" if children else f"<{start}/>"


def candidate(ev: Any) -> str:
    names = "score cui umls_concept preferred_name matched_words semtypes matchmap head_flag overmatch_flag"
    values = dict(zip([*names.split(), "sources", "pos_info"], map(written, ev[1:]), strict=False))
    return element(
        "candidate", **values | {name: values[name][1:-1] for name in ("matched_words", "semtypes")}
    )


def ambiguities(mappings: Sequence[Any]) -> list[list[Any]]:
    """Evs with the same score, match map and flags that differ in a name or in their types."""
    groups: dict[str, dict[str, Any]] = {}
    for ev in (ev for mapping in mappings for ev in mapping[2]):
        groups.setdefault(repr((ev[1], ev[7:10])), {}).setdefault(repr((ev[3:5], ev[6])), ev)
    return [list(group.values()) for group in groups.values() if len(group) > 1]


@dataclass
class Utterance:
    ui: str
    text: str
    start: int
    short_forms: dict[str, str]
    """Those of its whole citation."""
    lines: list[str] = field(default_factory=list)
    """Its own part of the machine output."""
    phrases: list[dict[str, Any]] = field(default_factory=list)
    """For each phrase its terms `phrase`, `candidates` and `mappings`."""

    def ambiguities(self) -> list[tuple[int, list[Any]]]:
        numbered = enumerate(self.phrases, 1)
        return [(number, evs) for number, terms in numbered for evs in ambiguities(terms["mappings"][1])]

    def sentence(self) -> str:
        """MetaMap drops a short form where it is defined, and puts the long form in its place elsewhere."""
        text = self.text
        for short, long in self.short_forms.items():
            text = re.sub(rf"\s*\({re.escape(short)}\)", "", text)
            text = long.join(re.split(rf"\b{re.escape(short)}\b", text))
        return text

    def request(self, citation: str) -> bytes:
        phrases = (phrase_element(number, terms) for number, terms in enumerate(self.phrases, 1))
        utterance = element(
            "utterance", *phrases, "<!--end_of_utterances-->", ui=self.ui, pos=1, sentence=self.sentence()
        )
        forms = (element("aa_data", aa=short, expansion=long) for short, long in self.short_forms.items())
        document = element(
            "machine_output",
            element("citation", escape(citation)),
            element("aas", *forms),
            utterance,
            OPTIONS,
        )
        return f'<?xml version="1.0"?>\n{document}\n\n'.encode("ascii", "xmlcharrefreplace")


def phrase_element(number: int, terms: dict[str, Any]) -> str:
    def unit(kind: str, features: Sequence[Any]) -> str:
        values = (
            (name, written(value)[1:-1] if isinstance(value, list) else value) for name, value, *_ in features
        )
        return element(
            "phrase_element", *(element("field", name=name, value=value) for name, value in values), type=kind
        )

    (_, text, units, *_), mappings = terms["phrase"], terms["mappings"][1]
    groups = (element("ambiguity", *map(candidate, evs), process="yes") for evs in ambiguities(mappings))
    parts = [
        element("phrase_elements", *(unit(*one) for one in units)),
        element("candidates", *map(candidate, terms["candidates"][-1])),
        element(
            "mappings", *(element("mapping", *map(candidate, evs), score=score) for _, score, evs in mappings)
        ),
        element("ambiguities", *groups),
    ]
    return element("phrase", *parts, pos=number, noun_phrase=text)


def citations(lines: Iterator[str]) -> Iterator[list[Utterance]]:
    """The utterances of each citation, in machine output of 2008 or later."""
    utterances: list[Utterance] = []
    short_forms: dict[str, str] = {}
    for line in lines:
        name = line.partition("(")[0]
        if name == "aas":
            short_forms = {short: long for _, short, long in SHORT_FORM.findall(line)}
            continue
        if name == "utterance":
            _, ui, text, place, _ = prolog(line)
            if utterances and ui.endswith((".ti.1", ".tx.1")):
                yield utterances
                utterances = []
            utterances.append(Utterance(ui, text, int(place.split("/")[0]), short_forms))
        elif name == "phrase":
            utterances[-1].phrases.append({name: prolog(line)})
        elif name in ("candidates", "mappings"):
            utterances[-1].phrases[-1][name] = prolog(line)
        else:
            continue
        utterances[-1].lines.append(line)
    yield utterances


def record(utterances: Sequence[Utterance]) -> str:
    """A stand-in for MetaMap's input, with each utterance at its position."""
    text = ""
    for utterance in utterances:
        text = text.ljust(utterance.start) + utterance.text
    return text


class Choice(NamedTuple):
    ui: str
    phrase: int
    senses: list[str]
    winners: list[str]


def choices(reply: bytes) -> list[Choice]:
    """Fails on whatever MetaMap could not parse, or would stop at."""
    body = re.fullmatch(r"<Response>(.*)</Response>\n\0", reply.decode(), re.DOTALL)
    if not body or "|[Error JDI" in body[1]:
        raise ValueError(f"MetaMap would stop at {reply!r}")
    fields = (line.split("|") for line in body[1].splitlines())
    return [
        Choice(ui, int(phrase), senses[1:-1].split("$"), winners[1:-1].split("$"))
        for ui, _, phrase, senses, winners, _ in fields
    ]


class Client:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)

    def ask(self, request: bytes) -> bytes:
        self.socket.sendall(request)
        reply = b""
        while not reply.endswith(b"\0"):
            if not (part := self.socket.recv(1 << 16)):
                raise ConnectionError("the server closed before it had answered")
            reply += part
        return reply


@contextmanager
def serving(binary: Path, *flags: object, **options: Any) -> Iterator[tuple[int, Iterator[str]]]:
    """Runs `sensemill serve` on a free port. Gives the port, and the lines that it logs."""
    command = [str(word) for word in (binary, "serve", "--port", 0, *flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as server:
        log: Iterator[str] = iter(server.stderr or ())
        try:
            yield int(next(line for line in log if not line.startswith("warning")).rsplit(":")[-1]), log
        finally:
            server.terminate()
