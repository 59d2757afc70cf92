"""Name single characters, with any recognizer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.errors import DigitizeError
from digitize.ingest.scan import Scan
from digitize.reader import read_scan
from digitize.recognize.readings import Recognizer


class Identity(NamedTuple):
    #: Empty where the image shows nothing.
    text: str
    confidence: float
    angle: float


def identify(images: Sequence[Array], recognizer: Recognizer, only: str = "") -> list[Identity]:
    """`only` narrows the alphabet to its aksharas."""
    whole = getattr(recognizer, "whole", None)
    if whole is None:
        if only:
            raise DigitizeError("--only needs a character recognizer, such as hog-hand")
        return [_read_as_line(image, recognizer) for image in images]
    from scipy.special import softmax

    from digitize.classifiers.glyph import is_empty

    typed = script.tidy(only)
    allowed = np.isin(whole.classes_, script.clusters(typed) + typed.replace(",", " ").split()) | (
        not typed
    )
    if not allowed.any():
        raise DigitizeError(f"this recognizer knows none of the characters in --only {only}")
    if not images:
        return []
    scores, angles = whole.match(images)
    chances = softmax(np.where(allowed, scores, -np.inf), axis=1)
    best = np.arange(len(images)), chances.argmax(axis=1)
    columns = whole.classes_[best[1]], chances[best], angles[best]
    found = map(Identity, *(column.tolist() for column in columns))
    return [
        Identity("", 0, 0) if is_empty(image) else one
        for image, one in zip(images, found, strict=True)
    ]


def _read_as_line(image: Array, recognizer: Recognizer) -> Identity:
    padded = np.pad(
        image,
        max(image.shape) // 3,
        constant_values=np.median([*image[[0, -1]].ravel(), *image[:, [0, -1]].ravel()]),
    )
    page = read_scan(Scan(padded, *padded.shape[::-1]), recognizer, "", 1)
    return Identity("".join(word.text for word in page.words), page.confidence or 0, page.rotation)
