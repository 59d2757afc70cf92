"""A scan's ink apart from its paper, for reading single characters."""

from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array, weighted_quantile
from digitize.ocr.prepare.binarize import flatten, threshold
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.frame import Frame, turning
from digitize.ocr.prepare.frame import Pyramid as Pyramid
from digitize.ocr.prepare.skew import measure_skew

#: The core that is given to a sheet with no letters.
USUAL_CORE = 7.5
#: In pixels, wider than the strokes of the largest heading.
PAPER_REACH = 31
#: A smaller tilt, in degrees, is not worth undoing.
SLIGHT_SKEW = 0.25
#: No mark counts for more than a word of about this many pixels, so pictures count for little.
WORD_AREA = 300
#: A mark of fewer pixels is dust.
DUST_AREA = 24
#: Shadow at the edges covers less than this share of a blank page.
SHADOW_SHARE = 0.04
#: In pixels, the least that could be a letter.
LETTER_HEIGHT, LETTER_AREA = 3, 6
#: This share of words has no matra above or below.
SHORT_WORDS = 0.3
#: Such a word stands this many cores high.
SHORT_WORD_HEIGHT = 1.2


@dataclass(frozen=True)
class Sheet(Frame):
    ink: Array
    mask: Array
    blobs: Blobs

    @property
    def has_ink(self) -> bool:
        """Whether there is more than dust, and shadow at the edges."""
        boxes, areas = self.blobs.boxes, self.blobs.areas
        inner = ((boxes[:, :2] > 0) & (boxes[:, 2:] < self.mask.shape[::-1])).all(axis=1)
        return bool(
            (areas[inner] >= DUST_AREA).any() or areas.sum() > SHADOW_SHARE * self.mask.size
        )


def sheet_at(pyramid: Pyramid, level: int, rotation: int, straighten: bool = True) -> Sheet:
    """The sheet for print that is turned this many degrees counter-clockwise."""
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
    return Sheet(pyramid, to_scan, _body_core(blobs), rotation, skew, ink, mask, blobs)


def _turning(
    shape: tuple[int, ...], degrees: float, size: tuple[int, ...] | None = None
) -> tuple[Array, tuple[int, ...]]:
    """The matrix from a straightened image to the turned one, and the straight one's size."""
    turn, turned = turning(degrees), np.array(shape[::-1])
    size = size or tuple(np.ceil(abs(turn) @ turned).astype(int).tolist())
    return np.column_stack([turn, (turned - turn @ size) / 2]), size


def _body_core(blobs: Blobs) -> float:
    heights, areas = blobs.heights, blobs.areas
    letters = (heights >= LETTER_HEIGHT) & (areas >= LETTER_AREA)
    if not letters.any():
        return USUAL_CORE
    weights = np.minimum(areas[letters], WORD_AREA)
    return weighted_quantile(heights[letters], weights, SHORT_WORDS) / SHORT_WORD_HEIGHT
