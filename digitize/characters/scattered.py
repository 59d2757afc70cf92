"""`--layout scattered`: separate characters at any angle, as on a map."""

import cv2
import numpy as np

from digitize.arrange.phrases import Phrase, Placed, Region, rows_of, words_of
from digitize.characters.identify import identify
from digitize.prepare.blobs import Blobs
from digitize.prepare.sheet import Sheet, weighted_quantile
from digitize.recognize.readings import Akshara, ReadWord, Recognizer

#: In units of the usual character's size: what is too small or too large to be one.
SMALLEST, LARGEST = 0.3, 6.0
#: A mark with less than this share of its neighbour's ink, within this share of its size, is its
#: dot or sign.
DOT_INK, DOT_REACH = 0.33, 0.33


def read_scattered(sheet: Sheet, recognizer: Recognizer, only: str) -> list[Region]:
    blobs = sheet.blobs
    if not sheet.has_ink:
        return []
    sides = blobs.stats[:, 2:4].max(axis=1)
    usual = weighted_quantile(
        sides[1:], np.minimum(sides[1:], np.percentile(sides[1:], 90)) ** 2.0, 0.5
    )
    images, boxes, taken = [], [], np.zeros(len(sides), bool)
    for blob in np.argsort(-blobs.stats[:, 4])[:-1].tolist():
        if not taken[blob] and max(6, SMALLEST * usual) < sides[blob] < LARGEST * usual:
            members = [n for n in _with_dots(blobs, blob) if not taken[n]]
            taken[members] = True
            left, top = blobs.stats[members, :2].min(axis=0).tolist()
            right, bottom = (
                (blobs.stats[members, :2] + blobs.stats[members, 2:4]).max(axis=0).tolist()
            )
            window = np.s_[max(0, top - 2) : bottom + 2, max(0, left - 2) : right + 2]
            own = cv2.dilate(
                np.isin(blobs.labels[window], members).view(np.uint8), np.ones((3, 3), np.uint8)
            )
            images.append(255 - np.pad(sheet.ink[window] * own, 4))
            boxes.append((left, top, right, bottom))
    phrases = [
        Phrase(
            [ReadWord([Akshara(one.text, one.confidence, *box, one.angle)], one.confidence)],
            box[0],
            box[2],
            box[1],
            box[3],
            n,
        )
        for n, (one, box) in enumerate(zip(identify(images, recognizer, only), boxes, strict=True))
        if one.text
    ]
    return [[[Placed(word) for word in words_of(row)] for row in rows_of(phrases)]]


def _with_dots(blobs: Blobs, blob: int) -> list[int]:
    left, top, width, height, area = blobs.stats[blob].tolist()
    reach = round(DOT_REACH * max(width, height)) + 1
    labels = blobs.labels[
        max(0, top - reach) : top + height + reach, max(0, left - reach) : left + width + reach
    ]
    near = cv2.distanceTransform((labels != blob).view(np.uint8), cv2.DIST_L2, 3) <= reach
    return [
        blob,
        *(
            n
            for n in np.unique(labels[near]).tolist()
            if n and 0.01 * area < blobs.stats[n, 4] < DOT_INK * area
        ),
    ]
