"""Word sense disambiguation for biomedical text, with a model from `sensemill build`.

>>> disambiguator = sensemill.Disambiguator("model.smm", vocabulary="umls.smv")
>>> [answer.choice for answer in disambiguator.disambiguate("Purulent discharge drained from the wound.")]
['C0012621']
"""

import itertools
import json
import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from sensemill._native import VERSION, Answer, Engine

__all__ = ["Answer", "Candidate", "Concept", "Disambiguator", "Mention", "Reason"]
__version__ = VERSION


class Candidate(NamedTuple):
    """A sense that a span may have. Where it is given, the vocabulary supplies a name or types left empty."""

    cui: str
    name: str = ""
    types: Sequence[str] = ()
    """Abbreviations such as `dsyn`. TUIs such as `T047`, and full names, may be given too."""
    probability: float = 0.0


class Concept(NamedTuple):
    """What the vocabulary holds of a concept."""

    cui: str
    name: str
    types: tuple[str, ...]
    names: tuple[str, ...]
    definitions: tuple[str, ...]
    parents: tuple[str, ...]
    other_ids: tuple[str, ...]

    @property
    def definition(self) -> str | None:
        """The first of its definitions."""
        return next(iter(self.definitions), None)


class Reason(NamedTuple):
    """One thing that spoke for a sense."""

    feature: str
    favours: str
    weight: float


_GivenCandidate: TypeAlias = str | Candidate | tuple[str, str, Sequence[str]] | dict[str, Any]


class Mention(NamedTuple):
    """`text[start:end]`, and what it may mean. With no candidates it takes the vocabulary's."""

    start: int
    end: int
    candidates: Sequence[_GivenCandidate] = ()


_Mentions: TypeAlias = Iterable[tuple[int, int] | tuple[int, int, Sequence[_GivenCandidate]] | dict[str, Any]]
_Path: TypeAlias = str | os.PathLike[str]


class Disambiguator:
    """An open model. Threads can share it, and it pickles as its paths, so a worker process maps the same file.

    The arguments are the flags of `sensemill disambiguate`. A file that cannot be read raises `OSError`, and
    one that is damaged or of another kind raises `ValueError`.
    """

    def __init__(
        self,
        model: _Path | None,
        vocabulary: _Path | None = None,
        *,
        method: Literal["baseline", "types", "coverage", "blend"] | None = None,
        min_confidence: float = 0.0,
        smoothing: float = 1.0,
        all: bool = False,
        explain: bool = False,
        show_features: bool = False,
        similarity: Literal["cosine", "resnik", "lin", "jcn"] | None = None,
        vectors: _Path | None = None,
        wordnet: _Path | None = None,
    ) -> None:
        paths = {"model": model, "vocabulary": vocabulary, "vectors": vectors, "wordnet": wordnet}
        self._settings = {
            **{name: None if path is None else Path(path).absolute() for name, path in paths.items()},
            "method": method,
            "min_confidence": min_confidence,
            "smoothing": smoothing,
            "all": all,
            "explain": explain,
            "show_features": show_features,
            "similarity": similarity,
        }
        self._engine = Engine(self._settings)
        if warning := self._engine.warning():
            warnings.warn(warning, stacklevel=2)

    @property
    def method(self) -> str:
        """The method in use."""
        return self._engine.method()

    @property
    def has_vocabulary(self) -> bool:
        """Whether it was given one, or found the one that `sensemill pull` put beside the model."""
        return self._engine.has_vocabulary()

    @property
    def info(self) -> dict[str, Any]:
        """The model's settings and totals, as `sensemill info --json` gives them."""
        return json.loads(self._engine.summary_json()) or {}

    def concept(self, cui: str) -> Concept | None:
        """The vocabulary's concept with this id, or with this among its other ids."""
        fields = self._engine.concept(cui)
        return None if fields is None else Concept(*fields)

    def disambiguate(
        self, text: str, mentions: _Mentions | None = None, *, all: bool | None = None
    ) -> list[Answer]:
        """One answer for each mention, in their order.

        Without mentions, one for each ambiguous term, or with `all` for each term.
        """
        return self._engine.one(text, mentions, self._all(all))

    def disambiguate_batch(
        self,
        texts: Iterable[str],
        mentions: Iterable[_Mentions | None] | None = None,
        *,
        all: bool | None = None,
        threads: int | None = None,
    ) -> list[list[Answer]]:
        """Like `disambiguate` for each text, on every core or on at most `threads`."""
        if isinstance(texts, str):
            raise TypeError("texts is one string: give a list of them, or call disambiguate")
        if threads is not None and threads < 1:
            raise ValueError("threads must be at least 1")
        given = itertools.repeat(None) if mentions is None else mentions
        return self._engine.many(zip(texts, given, strict=mentions is not None), self._all(all), threads)

    def rows(
        self,
        texts: str | Iterable[str],
        ids: Iterable[object] | None = None,
        *,
        all: bool = True,
        threads: int | None = None,
    ) -> list[dict[str, Any]]:
        """A dict for every mention of the texts, as `pandas.DataFrame` takes them.

        `document` is the text's item of `ids`, or else its position.
        """
        answers = self.disambiguate_batch(
            [texts] if isinstance(texts, str) else texts, all=all, threads=threads
        )
        documents = zip(range(len(answers)) if ids is None else ids, answers, strict=True)
        return [answer.row(document) for document, of_text in documents for answer in of_text]

    def _all(self, given: bool | None) -> bool:
        return bool(self._settings["all"] if given is None else given)

    def __getstate__(self) -> tuple[dict[str, Any], str]:
        return self._settings, self._engine.summary_json()

    def __setstate__(self, state: tuple[dict[str, Any], str]) -> None:
        settings, summary = state
        self._settings = {"all": False, **settings}
        self._engine = Engine(self._settings)
        # An exception here would leave a `multiprocessing.Pool` waiting for ever.
        if self._engine.summary_json() != summary:
            warnings.warn(
                f"{self._settings['model']} has been replaced since it was first opened", stacklevel=1
            )

    def __repr__(self) -> str:
        return f"Disambiguator({str(self._settings['model'])!r}, method={self.method!r})"
