"""Name single characters, with any recognizer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.classifiers.glyph import INK, ink_of, is_empty
from digitize.classifiers.second_opinion import reconsidered
from digitize.errors import DigitizeError
from digitize.ocr.forms.combs import in_context, softmax
from digitize.ocr.forms.values import readings_of, surest
from digitize.ocr.forms.writing import writing_of
from digitize.ocr.recognize.readings import Recognizer


class Identity(NamedTuple):
    #: Empty where the image shows nothing.
    text: str
    confidence: float
    angle: float


_NOTHING = Identity("", 0, 0)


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
        return _read_as_lines(images, recognizer)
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
    return [_NOTHING if is_empty(image) else one for image, one in zip(images, found, strict=True)]


def _read_as_lines(images: Sequence[Array], recognizer: Recognizer) -> list[Identity]:
    inks = {n: ink_of(image) for n, image in enumerate(images) if not is_empty(image)}
    writings = [writing_of(ink > INK, ink, np.s_[0:, 0:]) for ink in inks.values()]
    found = [_NOTHING] * len(images)
    for n, readings in zip(inks, readings_of(writings, recognizer, [1]), strict=True):
        best = surest(readings)
        found[n] = Identity(best.text.replace(" ", ""), best.confidence, 0)
    return found
