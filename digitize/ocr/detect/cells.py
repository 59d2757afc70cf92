"""A page as the network takes it: upright, reduced, padded and in cells."""

import math

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.channels import CELL, STRIDE
from digitize.ocr.prepare.frame import Pyramid, turning

#: Plain interpolation can reduce by this factor without losing thin strokes.
MILD_REDUCTION = 1.3
#: An image with a shorter side than this is a word or a line, and may be cut close to its ink.
SMALL_SIDE = 200
#: Such an image is given this many pixels of paper all round.
MARGIN = 16
#: A page with a smaller range of tones is stretched to this one.
FULL_CONTRAST = 130
#: But by no more than this, or the grain of blank paper would look like print.
MOST_GAIN = 3.5


def cells_of(pyramid: Pyramid, scale: float, rotation: int) -> tuple[Array, Array]:
    """The network's input, and the 2 x 3 matrix from its pixels to the scan's."""
    reduced, zoom = _reduced(pyramid, scale)
    grey = np.ascontiguousarray(np.rot90(reduced, -rotation // 90)) if rotation else reduced
    margin = MARGIN * (min(grey.shape) < SMALL_SIDE)
    bottom, right = (margin + -(side + 2 * margin) % STRIDE for side in grey.shape)
    padded = cv2.copyMakeBorder(
        grey, margin, bottom, margin, right, cv2.BORDER_CONSTANT, value=(_paper(grey),)
    )
    turn = turning(rotation)
    shift = (reduced.shape[::-1] - turn @ grey.shape[::-1]) / 2 - turn @ (margin, margin)
    return _in_cells(padded), np.column_stack([turn, shift]) * zoom[:, None]


def _reduced(pyramid: Pyramid, scale: float) -> tuple[Array, Array]:
    """The page at about this scale, and the scan's pixels in one of its own, across and down."""
    level = max(0, math.floor(-math.log2(scale * MILD_REDUCTION)))
    grey, ratio = pyramid[level], scale * 2**level
    height, width = grey.shape
    size = max(1, round(width * ratio)), max(1, round(height * ratio))
    if ratio < 1 / MILD_REDUCTION:  # As good as INTER_AREA, which is fast only at halving.
        doubled = cv2.resize(grey, (2 * size[0], 2 * size[1]))
        grey = cv2.resize(doubled, size, interpolation=cv2.INTER_AREA)
    elif ratio != 1:
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_CUBIC)
    return grey, np.array([width / size[0], height / size[1]]) * 2**level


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
