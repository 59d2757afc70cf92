"""Ask the line recognizer about the cells that a classifier is unsure of.

The two err differently, and only the line recognizer can spell any conjunct.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr.forms.values import SIZES, readings_of
from digitize.ocr.forms.writing import MARGIN, Writing
from digitize.ocr.recognize.readings import Reading, Recognizer
from digitize.page import Box

#: A classifier that is this sure needs no help.
SURE = 0.95
#: The share of the votes that any class is given, since the line recognizer errs too.
LEAST_VOTE = 0.03
#: An akshara that the classifier lacks is given this share of the classifier's doubt.
UNKNOWN = 0.3


def reconsidered(
    images: Sequence[Array], chances: Array, classes: Array, load: Callable[[], Recognizer]
) -> dict[int, tuple[str, float]]:
    """The text and confidence of each image that was asked about, by its index.

    Each is read at its own size, and at the others only if that leaves a doubt.
    """
    best = classes[chances.argmax(axis=1)]
    unsure = np.flatnonzero((chances.max(axis=1) < SURE) & ~np.char.isdecimal(best)).tolist()
    found: dict[int, tuple[str, float]] = {}
    heard: dict[int, list[Reading]] = defaultdict(list)
    for sizes in ([SIZES[1]], SIZES[::2]):
        if not unsure:
            break
        writings = [Writing(images[n], Box(MARGIN, MARGIN, *images[n].shape[::-1])) for n in unsure]
        for n, readings in zip(unsure, readings_of(writings, load(), sizes), strict=True):
            heard[n] += readings
            found[n] = _verdict(
                dict(zip(classes.tolist(), chances[n].tolist(), strict=True)), heard[n]
            )
        unsure = [n for n in unsure if found[n][1] < SURE]
    return found


def _verdict(chances: dict[str, float], readings: list[Reading]) -> tuple[str, float]:
    weights = {text: LEAST_VOTE * chance for text, chance in chances.items()}
    unknown = UNKNOWN * (1 - max(chances.values()))
    for text, vote in _votes(readings).items():
        weights[text] = (LEAST_VOTE + vote) * chances.get(text, unknown)
    text = max(weights, key=weights.__getitem__)
    return text, weights[text] / sum(weights.values())


def _votes(readings: list[Reading]) -> dict[str, float]:
    votes: dict[str, float] = defaultdict(float)
    for reading in readings:
        if len(reading.chances) == 1 and script.has_letters(reading.text):
            votes[reading.text] += reading.confidence / len(readings)
    return votes
