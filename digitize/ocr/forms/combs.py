"""Read the characters in combs, with a classifier."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Protocol

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr.forms.writing import Writing
from digitize.ocr.recognize.readings import Akshara, ReadWord

#: How often a comb holds Devanagari digits, Latin digits, letters, or a mixture.
USUALLY = np.array([0.5, 0.25, 0.23, 0.02])
#: Each digit makes a comb this much likelier to hold nothing else, since mixtures have letters.
DIGIT_ODDS = 1.5
#: A writer keeps to one script of digits: another comb counts this many times what is usual.
HABIT = 10


class Classifier(Protocol):
    classes_: Array

    @property
    def usual(self) -> Array: ...

    def match(self, X: Sequence[Array]) -> tuple[Array, Array]: ...


def softmax(scores: Array) -> Array:
    """Along the last axis. SciPy's would double a cold start."""
    chances = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return chances / chances.sum(axis=-1, keepdims=True)


def in_context(combs: list[Array], classes: Array, usual: Array) -> list[Array]:
    """Each cell's chances, given that a comb nearly always holds one kind of character.

    That is what tells १ from 9, and ८ from ट. A mixture is of the `usual` classes.
    """
    devanagari, digits = np.isin(classes, list(script.DIGITS)), np.char.isdecimal(classes)
    kinds = np.array([devanagari, digits & ~devanagari, ~digits, usual])
    odds = np.array([DIGIT_ODDS, DIGIT_ODDS, 1, 1])
    shares = [chances @ kinds.T + 1e-30 for chances in combs]
    fits = np.array([np.log(own * odds).sum(axis=0) for own in shares]).reshape(-1, len(kinds))
    alone = softmax(fits + np.log(USUALLY))
    habits = 1 + HABIT * (alone.sum(axis=0) - alone)[:, :2]
    priors = np.tile(USUALLY, (len(combs), 1))
    priors[:, :2] *= habits / habits.max(axis=1, keepdims=True)
    return [
        chances * ((weights / own) @ kinds)
        for chances, own, weights in zip(combs, shares, softmax(fits + np.log(priors)), strict=True)
    ]


def read_combs(combs: list[list[Writing | None]], classifier: Classifier) -> list[list[ReadWord]]:
    """An empty cell parts two words."""
    written = [[writing for writing in comb if writing] for comb in combs]
    scores = classifier.match([writing.image for comb in written for writing in comb])[0]
    chances = np.split(softmax(scores.astype(float)), np.cumsum([len(c) for c in written])[:-1])
    return [
        list(_words(comb, iter(own), classifier.classes_))
        for comb, own in zip(
            combs, in_context(chances, classifier.classes_, classifier.usual), strict=True
        )
    ]


def _words(
    comb: list[Writing | None], chances: Iterator[Array], classes: Array
) -> Iterator[ReadWord]:
    for _, cells in groupby(comb, key=bool):
        aksharas = [
            Akshara(str(classes[own.argmax()]), float(own.max()), *writing.box)
            for writing, own in zip(filter(None, cells), chances, strict=False)
        ]
        if aksharas:
            yield ReadWord(aksharas, math.prod(akshara.confidence for akshara in aksharas))
