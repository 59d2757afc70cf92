"""Lift writing off a page, free of the rules that it touches."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.sheet import Sheet
from digitize.page import Box

#: Pixels of paper round what is lifted.
MARGIN = 2
#: A stroke that crosses a rule is joined again over this many pixels.
BRIDGE = 9
#: Ink this much darker than the paper's grain is a pale rule or a light stroke, even beside
#: dark ink.
PALE = 38
#: Writing is at least this share of a cell's side high or wide.
LEAST_WRITING = 0.14
#: Scraps of the rules lie within this share of a cell's side from them.
RIM = 0.09
#: A speck has fewer pixels than this share of a cell's side.
SPECK = 1 / 8
#: Writing may stray out of its cell by this share of the cell's side.
STRAY = 0.35
#: A mark belongs to the cell that holds this share of it. One larger than a cell is cut.
OWNED = 0.5
_AROUND = np.ones((3, 3), np.uint8)


class Writing(NamedTuple):
    #: Dark on white, with a margin.
    image: Array
    box: Box


def with_pale_ink(sheet: Sheet) -> Array:
    grain = np.median(sheet.ink[::16, ::16])
    half = cv2.dilate(sheet.ink, _AROUND) // 2
    return ((sheet.ink > int(grain) + PALE) & (sheet.ink > half)).view(np.uint8) | sheet.mask


def without_rules(mask: Array, ink: Array, rules: Array) -> tuple[Array, Array]:
    """The mask and the ink, less the rules and their ragged edges, but not what crosses them."""
    edged = cv2.dilate(rules, _AROUND)
    rest = mask & ~edged
    rest = mask & ~rules & cv2.dilate(rest, _AROUND)
    for shape in ((BRIDGE, 1), (1, BRIDGE)):
        rest |= mask & rules & cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones(shape, np.uint8))
    return rest, ink * (edged <= rest)


def lifted(ink: Array, own: Array) -> Array:
    """An image of just the ink that a mask covers, with its soft edges, on white."""
    reach = cv2.dilate(own.view(np.uint8), _AROUND)
    return 255 - cv2.copyMakeBorder(ink * reach, *[MARGIN] * 4, cv2.BORDER_CONSTANT)


def window_of(box: Sequence[float], margin: float = 0) -> tuple[slice, slice]:
    left, top, right, bottom = box
    return np.s_[
        max(0, round(top - margin)) : max(0, round(bottom + margin)),
        max(0, round(left - margin)) : max(0, round(right + margin)),
    ]


def writing_of(own: Array, ink: Array, window: tuple[slice, slice]) -> Writing:
    """`own` is a mask of that window of the page."""
    x, y, width, height = cv2.boundingRect(own.view(np.uint8))
    tight = np.s_[y : y + height, x : x + width]
    left, top = window[1].start + x, window[0].start + y
    return Writing(
        lifted(ink[window][tight], own[tight]), Box(left, top, left + width, top + height)
    )


def writing_in(cell: Box, unruled: Array, ink: Array) -> Writing | None:
    size = np.subtract(cell[2:], cell[:2])
    side = size.min()
    window = window_of(cell, STRAY * side)
    blobs = Blobs.of(np.ascontiguousarray(unruled[window]))
    start = cell[:2] - np.array([window[1].start, window[0].start])
    within = np.zeros(blobs.labels.shape, bool)
    within[window_of((*start, *start + size))] = True
    shares = np.bincount(blobs.labels[within], minlength=len(blobs)) / np.maximum(blobs.areas, 1)
    starts, ends = blobs.boxes[:, :2] - start, blobs.boxes[:, 2:] - start
    off_rim = ((ends > RIM * side) & (starts < size - RIM * side)).all(axis=1)
    shared = (ends - starts > size).any(axis=1)
    own = off_rim & (blobs.areas > SPECK * side) & ((shares >= OWNED) | shared)
    if not (np.maximum(blobs.widths, blobs.heights)[own] > LEAST_WRITING * side).any():
        return None
    mask = own[blobs.labels] & (within | ~shared[blobs.labels])
    return writing_of(mask, ink, window) if mask.any() else None
