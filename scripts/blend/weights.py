"""Fits blend's starting weights on practice cases, and measures what each signal adds.

Both read what the `signals` example of crates/blend prints for each set.

    python weights.py fit FOLDER        the table for crates/blend/src/signal.rs, from FOLDER/<kind>.jsonl
    python weights.py ablate CASES...   accuracy on each half of the terms, and with signals left out
"""

import argparse
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

Floats = NDArray[np.float64]

GROUPS = {
    "Names in the document": ["LongForm", "WrongCase", "Named", "Unqualified"],
    "Profile words": ["ProfileWords"],
    "Neighbours": ["Neighbours"],
    "Definition words": ["DefinitionWords", "DefinitionNearby"],
    "Topics": ["ProfileTopics", "WholeTopics", "DefinitionTopics", "UnseenTopics", "Unseen"],
    "Types in context": ["Windows", "DocumentTypes", "Adjacent"],
    "Usual sense": ["Stem", "Familiarity", "UsualTopics", "Uses", "Unlisted"],
}


@dataclass
class Recipe:
    """How one pair of columns is made: the weights for well described candidates, and for bare ones."""

    shares: dict[str, float]
    chosen: dict[str, tuple[float | None, float | None]]
    # What the fitted weights for bare candidates are multiplied by.
    bare_scales: dict[str, float]


# Practice cases hide the concept's name, and with it what these signals look for.
CHOSEN: dict[str, tuple[float | None, float | None]] = {
    "LongForm": (10, 10),
    "WrongCase": (-2, -1),
    "Named": (1.3, 0.5),
    "Unqualified": (-0.7, 0),
    "DefinitionWords": (6, 6),
    "DefinitionNearby": (2, 2),
    "Uses": (0.1, 0.1),
    "Unlisted": (0, -0.6),
}
# A hidden name keeps the very neighbours and subjects that its profile was learnt from, which an ambiguous
# word does not. An everyday word's real senses are closer than practice ones, so its context says less.
FOR_WORDS = Recipe(
    {"far": 1, "near": 1, "part": 1, "short": 0.5, "sentence": 0.5, "everyday": 1.5},
    CHOSEN | {"Neighbours": (6, 3), "DefinitionTopics": (2.5, None), "Familiarity": (0, 0.25)},
    {signal: 0.4 for group in GROUPS.values() for signal in group}
    | dict.fromkeys(GROUPS["Types in context"], 0.7)
    | dict.fromkeys(GROUPS["Usual sense"] + GROUPS["Names in the document"], 1),
)
FOR_SHORT_FORMS = Recipe(
    {"far": 1, "near": 0.5, "short": 1, "sentence": 0.5, "everyday": 0.3}, CHOSEN | {"Named": (2.5, 1.5)}, {}
)
PENALTY = 0.003


class Cases:
    """Spans whose sense is known, with a row for each candidate."""

    def __init__(self, path: Path) -> None:
        self.signals, *cases = map(json.loads, path.read_text().splitlines())
        sizes = [len(case["values"]) for case in cases]
        self.case_of = np.repeat(np.arange(len(cases)), sizes)
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.answers = self.starts + [case["answer"] for case in cases]
        self.halves = np.array([zlib.crc32(case["term"].lower().encode()) % 2 for case in cases])
        self.parts: Floats = np.concatenate([case["parts"] for case in cases])
        values = np.concatenate([case["values"] for case in cases])
        values -= (np.add.reduceat(values, self.starts) / np.array(sizes)[:, None])[self.case_of]
        described = np.array([case["described"] for case in cases])[self.case_of, None]
        self.inputs: Floats = np.hstack([values * described, values * (1 - described)])

    def probabilities(self, scores: Floats) -> Floats:
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.case_of])
        return np.asarray(odds / np.add.reduceat(odds, self.starts)[self.case_of])

    def credits(self, signals: list[str]) -> Floats:
        """With only these signals: 1 for the right sense, and 1/k for a k-way tie that holds it."""
        scores = self.parts[:, [self.signals.index(signal) for signal in signals]].sum(axis=1)
        wins = scores >= np.maximum.reduceat(scores, self.starts)[self.case_of] - 1e-9
        return np.asarray(wins[self.answers] / np.add.reduceat(wins * 1.0, self.starts))


def fit(recipe: Recipe, sets: dict[str, Cases], signals: list[str]) -> Floats:
    """Penalised maximum likelihood, with no fitted weight below zero. Gives a row for each signal."""
    inputs = np.vstack([sets[kind].inputs for kind in recipe.shares])
    spread = np.tile(sum(np.hsplit(inputs, 2), np.zeros(len(signals))).std(axis=0), 2) + 1e-4

    def loss(scaled: Floats) -> tuple[float, Floats]:
        total, slope = PENALTY * scaled @ scaled, 2 * PENALTY * scaled
        for kind, share in recipe.shares.items():
            cases = sets[kind]
            errors = cases.probabilities(cases.inputs @ (scaled / spread))
            total -= share * np.log(errors[cases.answers] + 1e-30).mean()
            errors[cases.answers] -= 1
            slope += share * errors @ cases.inputs / len(cases.answers) / spread
        return float(total), slope

    chosen = [recipe.chosen.get(signal, (None, None))[column] for column in (0, 1) for signal in signals]
    bounds = [(0, None) if w is None else (w * s, w * s) for w, s in zip(chosen, spread, strict=True)]
    best = minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B", bounds=bounds).x
    scales = [[1, recipe.bare_scales.get(signal, 1)] for signal in signals]
    return np.asarray((best / spread).reshape(2, -1).T * scales)


def print_weights(folder: Path) -> None:
    sets = {kind: Cases(folder / f"{kind}.jsonl") for kind in FOR_WORDS.shares}
    signals = sets["far"].signals
    tables = [
        np.rint(100 * fit(recipe, sets, signals)).astype(int).tolist()
        for recipe in (FOR_WORDS, FOR_SHORT_FORMS)
    ]
    for signal, for_words, for_short_forms in zip(signals, *tables, strict=True):
        print(f"{signal} = {for_words} {for_short_forms},")


def ablate(paths: list[Path]) -> None:
    def row(heading: str, *cells: str) -> None:
        print("|", " | ".join([heading, *cells]), "|")

    sets = [Cases(path) for path in paths]
    signals = sets[0].signals
    row("Signals", *(path.stem for path in paths))
    for heading, halves in {"All": [0, 1], "First half": [0], "Second half": [1]}.items():
        row(heading, *(f"{one.credits(signals)[np.isin(one.halves, halves)].mean():.3f}" for one in sets))
    for heading, group in GROUPS.items():
        rest = [signal for signal in signals if signal not in group]
        row(heading, *(f"{one.credits(group).mean():.3f} / {one.credits(rest).mean():.3f}" for one in sets))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["fit", "ablate"])
    parser.add_argument("paths", type=Path, nargs="+")
    args = parser.parse_args()
    if args.job == "fit":
        print_weights(args.paths[0])
    else:
        ablate(args.paths)


if __name__ == "__main__":
    main()
