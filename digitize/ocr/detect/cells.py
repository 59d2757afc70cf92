"""A page as the network takes it: upright, reduced, padded and in cells."""

import math

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.channels import CELL, STRIDE
from digitize.ocr.prepare.frame import Pyramid, turning

#: Plain interpolation can reduce to this scale without losing thin strokes.
LEAST_RATIO = 0.55
#: An image with a shorter side than this is a word or a line, and may be cut close to its ink.
SMALL_SIDE = 200
#: Such an image is given this many pixels of paper all round, and made up to whole strides.
MARGIN = 16
#: A page is made up only to multiples of this.
PAGE_UNIT = 16
#: On bare paper, the tones of pixels two apart differ by no more than this.
BARE_STEP = 8
#: This many pixels of it are kept round a page's print.
KEPT_MARGIN = 32
#: A page with a smaller range of tones is stretched to this one.
FULL_CONTRAST = 130
#: But by no more than this, or the grain of blank paper would look like print.
MOST_GAIN = 3.5


def cells_of(pyramid: Pyramid, scale: float, rotation: int) -> tuple[Array, Array]:
    """The network's input, and the 2 x 3 matrix from its pixels to the scan's."""
    reduced, zoom = _reduced(pyramid, scale)
    reduced, corner = _without_margins(reduced)
    grey = np.ascontiguousarray(np.rot90(reduced, -rotation // 90)) if rotation else reduced
    margin, unit = (MARGIN, STRIDE) if min(grey.shape) < SMALL_SIDE else (0, PAGE_UNIT)
    bottom, right = (margin + -(side + 2 * margin) % unit for side in grey.shape)
    padded = cv2.copyMakeBorder(
        grey, margin, bottom, margin, right, cv2.BORDER_CONSTANT, value=(_paper(grey),)
    )
    turn = turning(rotation)
    shift = corner + (reduced.shape[::-1] - turn @ grey.shape[::-1]) / 2 - turn @ (margin, margin)
    return _in_cells(padded), np.column_stack([turn, shift]) * zoom[:, None]


def _reduced(pyramid: Pyramid, scale: float) -> tuple[Array, Array]:
    """The page at about this scale, and the scan's pixels in one of its own, across and down."""
    level = max(0, math.ceil(math.log2(LEAST_RATIO / scale)))
    (height, width), ratio = pyramid[level].shape, scale * 2**level
    size = max(1, round(width * ratio)), max(1, round(height * ratio))
    how = cv2.INTER_CUBIC if ratio > 2 * LEAST_RATIO else cv2.INTER_LINEAR
    grey = cv2.resize(pyramid[level], size, interpolation=how)
    return grey, np.array([width / size[0], height / size[1]]) * 2**level


def _without_margins(grey: Array) -> tuple[Array, Array]:
    """Less most of the bare paper round it, and the corner of what is left."""
    if min(grey.shape) < SMALL_SIDE:
        return grey, np.zeros(2)
    steps = cv2.absdiff(grey[2:, 2:], grey[:-2, :-2])
    x, y, width, height = cv2.boundingRect((steps > BARE_STEP).view(np.uint8))
    if not width:
        return grey, np.zeros(2)
    left, top = max(x - KEPT_MARGIN, 0), max(y - KEPT_MARGIN, 0)
    kept = grey[top : y + height + KEPT_MARGIN, left : x + width + KEPT_MARGIN]
    return kept, np.array([left, top])


def _paper(grey: Array) -> int:
    tones = np.sort(grey[:: 1 + len(grey) // 48, :: 1 + grey.shape[1] // 48], None)
    # The mean lies towards the ink from the median, whether the ink is darker or lighter.
    dark_ink = tones.mean() - 3 <= tones[len(tones) // 2]
    return int(tones[len(tones) * (3 if dark_ink else 1) // 4])


def _in_cells(grey: Array) -> Array:
    # The four pixels of a cell's row are moved as one number.
    rows = grey.view(np.uint32).reshape(len(grey) // CELL, CELL, -1)
    cells = rows.transpose(0, 2, 1).copy().view(np.uint8)
    darkest, lightest, _, _ = cv2.minMaxLoc(grey)
    gain = min(max(FULL_CONTRAST / (lightest - darkest + 1), 1), MOST_GAIN)
    fixed = lightest if gain * (lightest - darkest) < lightest else darkest
    tones = cells[None] * np.float32(gain * 2 / 255)
    tones += np.float32((1 - gain) * fixed * 2 / 255 - 1)
    return tones
