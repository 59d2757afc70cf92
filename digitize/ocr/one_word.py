"""Read an image of one word by its header line, for a fraction of what the detector costs."""

import cv2
import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr import strip
from digitize.ocr.detect.close_up import LOW_IMAGE, ONE_WORD
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.track import Track
from digitize.ocr.orientation import Lines
from digitize.ocr.prepare.frame import Frame, Pyramid
from digitize.ocr.recognize.readings import Recognizer

#: The header line's rows are this share as full as its fullest.
CREST = 0.7
#: The rows down to the baseline are this share as full as those under the header line usually are.
BODY = 0.3
#: In pixels. A smaller core cannot be measured well by whole rows.
LEAST_CORE = 10
#: A word that reads this surely was measured well enough.
SURE = 0.9


def read_one_word(pyramid: Pyramid, recognizer: Recognizer) -> Lines | None:
    """None for any other image."""
    found = _by_header_line(pyramid)
    return Lines.of(found, recognizer) if found else None


def is_sure(word: Lines) -> bool:
    (reading,) = word.readings
    return script.has_letters(reading.text) and all(w.confidence > SURE for w in reading.words)


def _by_header_line(pyramid: Pyramid) -> Detection | None:
    """Only if all the image's ink would be in the word's strip."""
    height, width = pyramid[0].shape
    if height >= LOW_IMAGE or width > ONE_WORD * height:
        return None
    ink = cv2.threshold(pyramid[0], 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    _, y, length, tall = cv2.boundingRect(ink)
    rows = ink[y : y + tall].sum(axis=1, dtype=np.int32).tolist()
    if not rows:
        return None
    header, core = _zones(rows)
    step = core / strip.CORE
    within = header < strip.HEADER * step and tall - header < (strip.HEIGHT - strip.HEADER) * step
    if not within or core < LEAST_CORE or width > ONE_WORD * core:
        return None
    ends = np.array([0.0, width])
    track = Track(0, width, ends, np.full(2, y + header), core, score=max(rows) / length)
    none: Array = np.zeros((0, 4))
    return Detection(Frame(pyramid, np.eye(2, 3), core, 0, 0.0), [track], none, none, none, none)


def _zones(rows: list[int]) -> tuple[float, float]:
    """The middle of the header line, and the core, from the ink in each row."""
    first = last = rows.index(fullest := max(rows))
    while first and rows[first - 1] > CREST * fullest:
        first -= 1
    while last + 1 < len(rows) and rows[last + 1] > CREST * fullest:
        last += 1
    header, under = (first + last + 1) / 2, rows[last:]
    usual = sorted(under[: len(under) * 2 // 3 + 1])[len(under) // 3]
    return header, last + max(n for n, ink in enumerate(under) if ink >= BODY * usual) + 1 - header
