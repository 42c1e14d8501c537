"""A spaCy component that finds entities and links them, or re-ranks the candidates of scispaCy's linker.

>>> nlp = spacy.blank("en")
>>> nlp.add_pipe("sensemill", config={"model": "medline.smm", "vocabulary": "umls.smv"})
>>> [(entity.text, entity.kb_id_) for entity in nlp("She caught a cold.").ents]
[('cold', 'C0009443')]
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from sensemill import Answer, Candidate, Disambiguator, Mention

__all__ = ["Linker", "Reranker"]


def _batches(stream: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    stream = iter(stream)
    while docs := list(islice(stream, size)):
        yield docs


class Linker:
    """Finds the vocabulary's names. Each one with a choice becomes a span of `doc.spans["sensemill"]`, with the
    concept as its `kb_id_` and its first type as its label, and an entity where no earlier component put one.
    """

    def __init__(self, disambiguator: Disambiguator) -> None:
        self.disambiguator = disambiguator

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            answers = self.disambiguator.disambiguate_batch([doc.text for doc in docs], all=True, threads=1)
            for doc, of_doc in zip(docs, answers, strict=True):
                spans = [span for answer in of_doc if (span := _span(doc, answer)) is not None]
                doc.spans["sensemill"] = spans
                free = (span for span in spans if not any(token.ent_type for token in span))
                doc.set_ents(filter_spans(free), default="unmodified")
            yield from docs


def _span(doc: Doc, answer: Answer) -> Span | None:
    """A mention that is part of a token, as "IL2" is of "IL2/IL4", takes the whole token."""
    if answer.choice is None:
        return None
    candidates = answer.candidates
    types = next(candidate.types for candidate in candidates if candidate.cui == answer.choice)
    label = types[0] if types else "ENTITY"
    span = doc.char_span(answer.start, answer.end, label, answer.choice, alignment_mode="expand")
    if span is not None:
        _keep_scores(span, answer)
    return span


def _keep_scores(entity: Span, answer: Answer) -> None:
    entity._.sense_scores = {candidate.cui: candidate.probability for candidate in answer.candidates}
    entity._.none_score = answer.none


class Reranker:
    """Sorts each entity's `kb_ents` by the model, and puts the probabilities in `entity._.sense_scores`.

    The linker's scores stay in `kb_ents`. They measure only how alike two strings are, so a candidate whose
    score is more than `margin` below the best is not a sense of the same term, and stays behind the others.
    """

    def __init__(self, disambiguator: Disambiguator, concepts: Mapping[str, Any], margin: float) -> None:
        self.disambiguator, self.concepts, self.margin = disambiguator, concepts, margin

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        if not Span.has_extension("kb_ents"):
            raise ValueError("entities have no `kb_ents`: add scispaCy's linker before sensemill")
        for docs in _batches(stream, batch_size):
            linked = [[entity for entity in doc.ents if entity._.kb_ents] for doc in docs]
            mentions = [[self._mention(entity) for entity in entities] for entities in linked]
            # spaCy spreads work over processes itself, and its other components take most of the time.
            answers = self.disambiguator.disambiguate_batch([doc.text for doc in docs], mentions, threads=1)
            for entities, of_doc in zip(linked, answers, strict=True):
                for entity, answer in zip(entities, of_doc, strict=True):
                    _rerank(entity, answer)
            yield from docs

    def _mention(self, entity: Span) -> Mention:
        floor = max(score for _, score in entity._.kb_ents) - self.margin
        rivals = [self._candidate(cui) for cui, score in entity._.kb_ents if score >= floor]
        return Mention(entity.start_char, entity.end_char, rivals)

    def _candidate(self, cui: str) -> Candidate:
        concept = self.concepts.get(cui)
        return Candidate(cui) if concept is None else Candidate(cui, concept.canonical_name, concept.types)


def _rerank(entity: Span, answer: Answer) -> None:
    _keep_scores(entity, answer)
    scores = entity._.sense_scores
    if not answer.abstained:
        # The sort is stable, so ties keep the linker's order.
        entity._.kb_ents = sorted(entity._.kb_ents, key=lambda pair: -scores.get(pair[0], -1.0))


class _Either:
    """Re-ranks a document whose entities some other linker gave candidates, and finds the entities of any other."""

    def __init__(self, finder: Linker, reranker: Reranker) -> None:
        self.finder, self.reranker = finder, reranker

    def __call__(self, doc: Doc) -> Doc:
        is_linked = Span.has_extension("kb_ents") and any(entity._.kb_ents for entity in doc.ents)
        return self.reranker(doc) if is_linked else self.finder(doc)


@Language.factory(
    "sensemill",
    default_config={
        "vocabulary": None,
        "method": None,
        "min_confidence": 0.0,
        "margin": 0.1,
        "linker": "scispacy_linker",
        "find_entities": None,
    },
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    vocabulary: str | None,
    method: Any,
    min_confidence: float,
    margin: float,
    linker: str,
    find_entities: bool | None,
) -> Callable[[Doc], Doc]:
    """By default it finds the entities itself, unless the pipeline has a pipe called `linker`.

    That pipe's knowledge base then gives the candidates their names and types.
    """
    has_linker = linker in nlp.component_names
    disambiguator = Disambiguator(model, vocabulary, method=method, min_confidence=min_confidence)
    if not has_linker and not disambiguator.has_vocabulary:
        raise ValueError(
            f"the pipeline has no {linker!r} to describe candidates: add it first, or give a vocabulary"
        )
    concepts = nlp.get_pipe(linker).kb.cui_to_entity if has_linker else {}  # type: ignore[attr-defined]
    finder, reranker = Linker(disambiguator), Reranker(disambiguator, concepts, margin)
    if find_entities is None and not has_linker:
        return _Either(finder, reranker)
    return finder if find_entities else reranker


Span.set_extension("sense_scores", default=None, force=True)
Span.set_extension("none_score", default=None, force=True)
