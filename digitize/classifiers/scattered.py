"""`--layout scattered`: separate characters at any angle, as on a map."""

from collections.abc import Iterator

import cv2
import numpy as np

from digitize.arrays import Array, weighted_quantile
from digitize.classifiers.identify import identify
from digitize.ocr.forms.writing import MARGIN, lifted, window_of
from digitize.ocr.layout.phrases import Block, Phrase, Placed, rows_of, words_of
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.sheet import Sheet
from digitize.ocr.recognize.readings import Akshara, ReadWord, Recognizer
from digitize.page import Box

#: A character is at least this factor of the usual one's size.
SMALLEST = 0.3
#: And at most this.
LARGEST = 6.0
#: None is as few pixels long as this.
SPECK = 6
#: Past this share of the marks by size, larger ones count no more towards the usual size.
LARGE_SHARE = 0.9
#: A character's dot or sign has between these shares of its ink.
DOT_INK = (0.01, 0.33)
#: It lies within this share of the character's size.
DOT_REACH = 0.33


def read_scattered(sheet: Sheet, recognizer: Recognizer, only: str) -> list[Block]:
    found = dict(_characters(sheet)) if sheet.has_ink else {}
    identities, phrases = identify(list(found.values()), recognizer, only), list[Phrase]()
    for box, (text, confidence, angle) in zip(found, identities, strict=True):
        if text:
            word = ReadWord([Akshara(text, confidence, *box, angle)], confidence)
            phrases.append(Phrase([word], box.left, box.right, box.top, box.bottom, len(phrases)))
    return (
        [[[Placed(word) for word in words_of(row)] for row in rows_of(phrases)]] if phrases else []
    )


def _characters(sheet: Sheet) -> Iterator[tuple[Box, Array]]:
    blobs = sheet.blobs
    sides, taken = np.maximum(blobs.widths, blobs.heights), np.zeros(len(blobs), bool)
    weights = np.minimum(sides, np.sort(sides)[int(LARGE_SHARE * len(sides))]) ** 2
    usual = weighted_quantile(sides, weights, 0.5)
    for blob in np.argsort(-blobs.areas).tolist():
        if not taken[blob] and max(SPECK, SMALLEST * usual) < sides[blob] < LARGEST * usual:
            members = [n for n in (blob, *_dots_of(blobs, blob)) if not taken[n]]
            taken[members] = True
            window = window_of(box := blobs.around(members), MARGIN)
            own = np.logical_or.reduce([blobs.labels[window] == n for n in members])
            yield box, lifted(sheet.ink[window], own)


def _dots_of(blobs: Blobs, blob: int) -> list[int]:
    reach = round(DOT_REACH * max(blobs.widths[blob], blobs.heights[blob])) + 1
    labels = blobs.labels[window_of(blobs.around([blob]), reach)]
    near = cv2.distanceTransform((labels != blob).view(np.uint8), cv2.DIST_L2, 3) <= reach
    others = np.flatnonzero(np.bincount(labels[near]))
    shares = blobs.areas[others] / blobs.areas[blob]
    return others[(DOT_INK[0] < shares) & (shares < DOT_INK[1])].tolist()
