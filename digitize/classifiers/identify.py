"""Name single characters, with any recognizer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.classifiers.glyph import is_empty
from digitize.classifiers.second_opinion import reconsidered
from digitize.errors import DigitizeError
from digitize.ingest.scan import Scan
from digitize.ocr.forms.combs import in_context, softmax
from digitize.ocr.recognize.readings import Recognizer


class Identity(NamedTuple):
    #: Empty where the image shows nothing.
    text: str
    confidence: float
    angle: float


def identify(
    images: Sequence[Array],
    recognizer: Recognizer,
    only: str = "",
    combs: Sequence[int] = (),
    lines: Callable[[], Recognizer] | None = None,
) -> list[Identity]:
    """`only` narrows the alphabet to its aksharas. `combs` counts the images of each comb.

    `lines` loads a line recognizer, for a second opinion.
    """
    whole = getattr(recognizer, "whole", None)
    if whole is None:
        if only:
            raise DigitizeError("--only needs a character recognizer, such as hog-hand")
        return [_read_as_line(image, recognizer) for image in images]
    typed = script.tidy(only)
    wanted = script.clusters(typed) + typed.replace(",", " ").split()
    allowed = np.isin(whole.classes_, wanted) if typed else whole.usual
    if not allowed.any():
        raise DigitizeError(f"this recognizer knows none of the characters in --only {only}")
    if not images:
        return []
    scores, angles = whole.match(images)
    if combs and not typed:
        each = np.split(softmax(scores.astype(float)), np.cumsum(combs)[:-1])
        chances = np.vstack(in_context(each, whole.classes_, whole.usual))
    else:
        chances = softmax(np.where(allowed, scores, -np.inf))
    best = np.arange(len(images)), chances.argmax(axis=1)
    columns = whole.classes_[best[1]], chances[best], angles[best]
    found = list(map(Identity, *(column.tolist() for column in columns)))
    if lines and not typed:
        for n, (text, confidence) in reconsidered(images, chances, whole.classes_, lines).items():
            found[n] = Identity(text, confidence, 0)
    return [
        Identity("", 0, 0) if is_empty(image) else one
        for image, one in zip(images, found, strict=True)
    ]


def _read_as_line(image: Array, recognizer: Recognizer) -> Identity:
    from digitize.ocr.detect import default_detector
    from digitize.ocr.engine import Engine

    rim = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    padded = np.pad(image, max(image.shape) // 3, constant_values=np.median(rim))
    page = Engine(default_detector(), recognizer).read(Scan(padded, *padded.shape[::-1]), "", 1)
    return Identity("".join(word.text for word in page.words), page.confidence or 0, page.rotation)
