"""Ask the line recognizer about the cells that a classifier is unsure of.

The two err differently, and only the line recognizer can spell any conjunct.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr.forms.values import readings_of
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
    """The text and confidence of each image that was asked about, by its index."""
    best = classes[chances.argmax(axis=1)]
    unsure = np.flatnonzero((chances.max(axis=1) < SURE) & ~np.char.isdecimal(best)).tolist()
    if not unsure:
        return {}
    writings = [Writing(images[n], Box(MARGIN, MARGIN, *images[n].shape[::-1])) for n in unsure]
    found = {}
    for n, readings in zip(unsure, readings_of(writings, load()), strict=True):
        own = dict(zip(classes.tolist(), chances[n].tolist(), strict=True))
        weights = {text: LEAST_VOTE * chance for text, chance in own.items()}
        for text, vote in _votes(readings).items():
            chance = own.get(text, UNKNOWN * (1 - float(chances[n].max())))
            weights[text] = (LEAST_VOTE + vote) * chance
        text = max(weights, key=weights.__getitem__)
        found[n] = text, weights[text] / sum(weights.values())
    return found


def _votes(readings: list[Reading]) -> dict[str, float]:
    votes: dict[str, float] = defaultdict(float)
    for reading in readings:
        if len(reading.chances) == 1 and script.has_letters(reading.text):
            votes[reading.text] += reading.confidence / len(readings)
    return votes
