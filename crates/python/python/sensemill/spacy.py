"""A spaCy component that re-ranks the candidates which scispaCy's linker leaves in `entity._.kb_ents`.

>>> nlp.add_pipe("scispacy_linker", config={"linker_name": "umls"})
>>> nlp.add_pipe("sensemill", config={"model": "medline.smm", "vocabulary": "umls.smv"})
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from sensemill import Answer, Candidate, Disambiguator, Mention

__all__ = ["Reranker"]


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
        stream = iter(stream)
        while docs := list(islice(stream, batch_size)):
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
    scores = {candidate.cui: candidate.probability for candidate in answer.candidates}
    entity._.sense_scores = scores
    if not answer.abstained:
        # The sort is stable, so ties keep the linker's order.
        entity._.kb_ents = sorted(entity._.kb_ents, key=lambda pair: -scores.get(pair[0], -1.0))


@Language.factory(
    "sensemill",
    default_config={
        "vocabulary": None,
        "method": None,
        "min_confidence": 0.0,
        "margin": 0.1,
        "linker": "scispacy_linker",
    },
    requires=["doc.ents"],
)
def make_reranker(
    nlp: Language,
    name: str,
    model: str,
    vocabulary: str | None,
    method: Any,
    min_confidence: float,
    margin: float,
    linker: str,
) -> Reranker:
    """The candidates' names and types come from the knowledge base of the pipe called `linker`, if it is there."""
    concepts = nlp.get_pipe(linker).kb.cui_to_entity if linker in nlp.component_names else {}  # type: ignore[attr-defined]
    if not concepts and vocabulary is None:
        raise ValueError(
            f"the pipeline has no {linker!r} to describe candidates: add it first, or give a vocabulary"
        )
    return Reranker(
        Disambiguator(model, vocabulary, method=method, min_confidence=min_confidence), concepts, margin
    )


Span.set_extension("sense_scores", default=None, force=True)
