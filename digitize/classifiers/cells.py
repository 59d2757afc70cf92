"""Find the cells of ruled grids, boxes and combs, from where their rules meet."""

from collections import defaultdict
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.prepare.blobs import Blobs
from digitize.page import Box

#: In pixels: the narrowest cell, the shortest tick of a comb, and how near rules must come.
NARROWEST, SHORTEST_TICK, NEAR = 21, 9, 5
#: A cell for one character is within this factor of square.
MOST_OBLONG = 2.6
#: As shares of a cell's width: a comb with ticks this short is written in to this height.
SHORT_TICK, COMB_HEIGHT = 0.6, 1.4
#: A comb has this many cells at least, none wider than this many times the usual one.
LEAST_TEETH, UNEVEN = 3, 1.15
#: A frame round a whole form is no cell: it holds more than this many, or is this many times
#: as large as one.
MOST_WITHIN, FRAME_AREA = 3, 12


class Cell(NamedTuple):
    box: Box
    #: Cells of one grid or comb share this number.
    grid: int


class _Joint(NamedTuple):
    x: int
    y: int
    level: int
    upright: int


def find_cells(mask: Array) -> tuple[list[Cell], Array]:
    """The cells, and a mask of their rules."""
    level = _runs(mask, NARROWEST)
    upright = cv2.transpose(_runs(cv2.transpose(mask), SHORTEST_TICK))
    reach = np.ones((NEAR, NEAR), np.uint8)
    levels, uprights = Blobs.of(cv2.dilate(level, reach)), Blobs.of(cv2.dilate(upright, reach))
    by_level, by_upright = defaultdict(list), defaultdict(list)
    meetings = Blobs.of(((levels.labels > 0) & (uprights.labels > 0)).view(np.uint8))
    for x, y in np.column_stack([meetings.xs, meetings.ys])[1:].astype(int).tolist():
        joint = _Joint(x, y, levels.labels[y, x], uprights.labels[y, x])
        if joint.level and joint.upright:
            by_level[joint.level].append(joint)
            by_upright[joint.upright].append(joint)
    grids, cells = cv2.connectedComponents(cv2.dilate(level | upright, reach))[1], []
    tops = uprights.boxes[:, 1] + NEAR // 2
    for joints in by_level.values():
        standing = sorted(
            joint for joint in joints if joint.y - tops[joint.upright] >= SHORTEST_TICK
        )
        row = [_cell(a, b, by_upright, tops) for a, b in pairwise(_evenly_spaced(standing))]
        found = [
            (box, closed)
            for box, closed in row
            if 1 / MOST_OBLONG < (box.right - box.left) / max(box.bottom - box.top, 1) < MOST_OBLONG
            and box.right - box.left >= NARROWEST
        ]
        if len(found) >= LEAST_TEETH or all(closed for _, closed in found):
            cells += [Cell(box, grids[box.bottom, box.left]) for box, _ in found]
    cells = _outermost(cells)
    return cells, _rules_of(cells, level, upright)


def _runs(mask: Array, length: int) -> Array:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((1, length), np.uint8), borderValue=0)


def _evenly_spaced(joints: list[_Joint]) -> list[_Joint]:
    """Less the strokes that merely touch the rule, each of which cuts one cell in two."""
    if len(joints) <= LEAST_TEETH:
        return joints
    gaps = np.diff([joint.x for joint in joints])
    usual = median(np.repeat(gaps, gaps)) if gaps.any() else 0
    kept = joints[:1]
    for joint, following in zip(joints[1:], [*joints[2:], None], strict=True):
        if (
            not following
            or abs(following.x - kept[-1].x - usual) > abs(joint.x - kept[-1].x - usual)
            or following.x - kept[-1].x > UNEVEN * usual
        ):
            kept.append(joint)
    return kept


def _cell(
    a: _Joint, b: _Joint, by_upright: dict[int, list[_Joint]], tops: Array
) -> tuple[Box, bool]:
    """The cell that stands on two joints, and whether a rule closes it above."""
    lids = {j.level for j in by_upright[b.upright] if j.y < b.y - NARROWEST / 2}
    above = [j.y for j in by_upright[a.upright] if j.level in lids and j.y < a.y - NARROWEST / 2]
    bottom = (a.y + b.y) // 2
    if above:
        return Box(a.x, max(above) + (b.y - a.y) // 2, b.x, bottom), True
    top = max(tops[a.upright], tops[b.upright])
    if bottom - top < SHORT_TICK * (b.x - a.x):
        top = max(0, bottom - round(COMB_HEIGHT * (b.x - a.x)))
    return Box(a.x, int(top), b.x, bottom), False


def _outermost(cells: list[Cell]) -> list[Cell]:
    """A letter's own straight strokes can make a small cell within a real one."""
    boxes = np.array([cell.box for cell in cells]).reshape(-1, 4)
    sizes, middles = boxes[:, 2:] - boxes[:, :2], (boxes[:, 2:] + boxes[:, :2]) / 2
    kept = []
    for cell, middle, area in zip(cells, middles, sizes.prod(axis=1), strict=True):
        around = ((boxes[:, :2] < middle) & (middle < boxes[:, 2:])).all(axis=1) & (
            sizes.prod(axis=1) > area
        )
        within = ((cell.box[:2] < middles) & (middles < cell.box[2:])).all(axis=1)
        if (
            within.sum() <= MOST_WITHIN
            and not (sizes[around].prod(axis=1) < FRAME_AREA * area).any()
        ):
            kept.append(cell)
    return kept


def _rules_of(cells: list[Cell], level: Array, upright: Array) -> Array:
    """Straight ink along the cells' sides only, so that a letter's header line stays."""
    sides = np.zeros((2, *level.shape), np.uint8)
    for (left, top, right, bottom), _ in cells:
        for y in (top, bottom):
            sides[0, max(0, y - NEAR) : y + NEAR + 1, max(0, left - NEAR) : right + NEAR] = 1
        for x in (left, right):
            sides[1, max(0, top - NEAR) : bottom + NEAR, max(0, x - NEAR) : x + NEAR + 1] = 1
    return cv2.dilate((sides[0] & level) | (sides[1] & upright), np.ones((3, 3), np.uint8))
