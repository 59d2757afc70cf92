"""A scan made ready for layout: reduced until its print is small, flattened and straightened.

Coordinates here are continuous, with pixel (0, 0) covering the square from (0, 0) to (1, 1).
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array, weighted_quantile
from digitize.ocr.prepare.binarize import flatten, threshold
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.skew import measure_skew

#: Layout needs a core of this many pixels, and gains nothing from more than the second.
LEAST_CORE, MOST_CORE = 7.5, 21.0
#: Wider than the strokes of the largest heading, at that size.
PAPER_REACH = 31
#: Smaller tilts are left to the following of each header line.
SLIGHT_SKEW = 0.25
#: No mark counts for more than a word of about this many pixels, so pictures count for little.
WORD_AREA = 300
#: A scan with a core under this many pixels is doubled for layout, unless it has this many.
TINY_CORE, LARGEST_ENLARGED = 6.5, 4_000_000
#: A sheet this few pixels high or wide holds a word or a line, and is cheap enough as it is.
SMALL_SHEET = 100
#: A page is blank with no mark of this many pixels, and less than this share of it in shadow.
DUST_AREA, SHADOW_SHARE = 24, 0.04
#: The first try halves a scan once for each of these lengths that it passes.
HALVED_ABOVE = (1100, 2600)
#: In pixels, the least that could be a letter.
LETTER_HEIGHT, LETTER_AREA = 3, 6
#: This share of words has no matra above or below, and so stands only this many cores high.
SHORT_WORDS, SHORT_WORD_HEIGHT = 0.3, 1.2


class Pyramid:
    """A grey page at full size, half size and so on, each made when first needed."""

    def __init__(self, grey: Array) -> None:
        self._levels = [grey]

    def __getitem__(self, level: int) -> Array:
        if level < 0:
            return cv2.resize(self._levels[0], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        while len(self._levels) <= level:
            last = self._levels[-1]
            if min(last.shape) > 1:
                even = last[: last.shape[0] // 2 * 2, : last.shape[1] // 2 * 2]
                last = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._levels.append(last)
        return self._levels[level]


@dataclass(frozen=True)
class Sheet:
    pyramid: Pyramid
    ink: Array
    mask: Array
    blobs: Blobs
    #: A 2 x 3 matrix from this sheet's coordinates to the scan's.
    to_scan: Array
    #: A first guess at the body text's core height.
    core: float
    rotation: int
    skew: float

    @property
    def has_ink(self) -> bool:
        """Whether there is more than dust, and shadow at the edges."""
        boxes, areas = self.blobs.boxes, self.blobs.areas
        inner = ((boxes[:, :2] > 0) & (boxes[:, 2:] < self.mask.shape[::-1])).all(axis=1)
        return bool(
            (areas[inner] >= DUST_AREA).any() or areas.sum() > SHADOW_SHARE * self.mask.size
        )


def prepare(pyramid: Pyramid, rotation: int = 0) -> Sheet:
    """The sheet for print that is turned this many degrees counter-clockwise."""
    longest = max(pyramid[0].shape)
    level = sum(longest > length for length in HALVED_ABOVE)
    sheet = sheet_at(pyramid, level, rotation)
    tried = {level}
    while sheet.core < LEAST_CORE or (
        sheet.core > MOST_CORE and min(sheet.ink.shape) > SMALL_SHEET
    ):
        enlarge = sheet.core * 2**level < TINY_CORE and pyramid[0].size < LARGEST_ENLARGED
        level = max(-enlarge, level + math.floor(math.log2(sheet.core / LEAST_CORE)))
        if level in tried:
            break
        tried.add(level)
        sheet = sheet_at(pyramid, level, rotation)
    return sheet


def sheet_at(pyramid: Pyramid, level: int, rotation: int, straighten: bool = True) -> Sheet:
    ink = flatten(pyramid[level], PAPER_REACH)
    shape = ink.shape
    ink = np.ascontiguousarray(np.rot90(ink, -rotation // 90))
    mask = threshold(ink, PAPER_REACH)
    skew = measure_skew(mask) if straighten else 0.0
    undone = skew if abs(skew) > SLIGHT_SKEW else 0.0
    if undone:
        matrix, size = _turning(ink.shape, undone)
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # To OpenCV's pixel centres.
        ink = cv2.warpAffine(ink, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        mask = threshold(ink, PAPER_REACH)
    to_scan = _turning(shape, rotation + undone, ink.shape[::-1])[0] * 2.0**level
    blobs = Blobs.of(mask)
    return Sheet(pyramid, ink, mask, blobs, to_scan, _body_core(blobs), rotation, skew)


def _turning(
    shape: tuple[int, ...], degrees: float, size: tuple[int, ...] | None = None
) -> tuple[Array, tuple[int, ...]]:
    """The matrix from a straightened image to the turned one, and the straight one's size."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    turn, turned = np.array([[cos, sin], [-sin, cos]]), np.array(shape[::-1])
    size = size or tuple(np.ceil(abs(turn) @ turned).astype(int).tolist())
    return np.column_stack([turn, (turned - turn @ size) / 2]), size


def _body_core(blobs: Blobs) -> float:
    heights, areas = blobs.heights, blobs.areas
    letters = (heights >= LETTER_HEIGHT) & (areas >= LETTER_AREA)
    if not letters.any():
        return LEAST_CORE
    weights = np.minimum(areas[letters], WORD_AREA)
    return weighted_quantile(heights[letters], weights, SHORT_WORDS) / SHORT_WORD_HEIGHT
