"""Find upright strips of blank with text on both sides."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from digitize.ocr.layout.phrases import Phrase

#: They are looked for on a grid of cells this many cores wide and high.
CELL = (0.25, 0.5)
#: Or on a coarser one, where that would have more cells than this each way.
MOST_CELLS = 2000


class Gutter(NamedTuple):
    x: float
    top: float
    bottom: float


def find_gutters(phrases: list[Phrase], core: float) -> Iterator[Gutter]:
    """The tallest first, and only one for each top and bottom."""
    boxes = np.array([(p.left, p.top, p.right, p.bottom) for p in phrases], float)
    extent = boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0)
    cell = np.tile(np.maximum(np.array(CELL) * core, extent / MOST_CELLS), 2)
    boxes /= cell
    origin = np.tile(boxes[:, :2].min(axis=0) - 1, 2)
    boxes = np.round(boxes - origin).astype(int)
    grid = np.zeros((boxes[:, 2].max() + 1, boxes[:, 3].max() + 2), np.uint8)
    for left, top, right, bottom in boxes.tolist():
        grid[left:right, top : max(bottom, top + 1)] = 1
    inked = grid.any(axis=0)
    firsts = np.where(inked, grid.argmax(axis=0), len(grid))
    lasts = np.where(inked, len(grid) - 1 - grid[::-1].argmax(axis=0), 0)
    blocked = cv2.dilate(grid, np.ones((3, 1), np.uint8))
    blocked[:, 0] = 1
    starts, ends = np.flatnonzero(np.diff(blocked.ravel(), append=np.uint8(1))).reshape(-1, 2).T + 1
    xs, tops = np.divmod(starts, grid.shape[1])
    bottoms = tops + ends - starts
    # Rows of cells with text before, after and on either side, summed down each x.
    columns = np.arange(len(grid))[:, None]
    before, after = (
        cv2.integral(side.view(np.uint8)) for side in (columns > firsts, columns < lasts)
    )
    lefts, rights = (
        side[xs + 1, bottoms] - side[xs, bottoms] - side[xs + 1, tops] + side[xs, tops]
        for side in (before, after)
    )
    running = np.cumulative_sum(inked, include_initial=True)
    either, lighter = running[bottoms] - running[tops], np.minimum(lefts, rights)
    # It needs a line on each side and two in all, and counts in full once half is faced.
    enough = (lighter * CELL[1] >= 1) & (either * CELL[1] >= 2)
    scores = (np.minimum(either, 2 * lighter) + either / 2) * enough
    seen = set()
    for run in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist():
        if (span := (int(tops[run]), int(bottoms[run]))) not in seen:
            seen.add(span)
            at = (int(xs[run]) + 0.5, *span) + origin[[0, 1, 1]]
            yield Gutter(*(at * cell[[0, 1, 1]]).tolist())
