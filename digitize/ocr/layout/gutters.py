"""Find upright strips of blank with text on both sides. Sizes are in cores."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from digitize.ocr.layout.phrases import Phrase, usual_core

#: They are looked for on a grid of cells this wide and high.
CELL = (0.25, 0.5)
#: A gutter's score is the height of the text on its lighter side, and this share of the other's.
HEAVIER_WEIGHT = 0.25


class Gutter(NamedTuple):
    x: float
    top: float
    bottom: float


def find_gutters(phrases: list[Phrase]) -> Iterator[Gutter]:
    """The best first, and only one for each top and bottom."""
    cell = np.array(CELL * 2) * usual_core(phrases)
    boxes = np.array([(p.left, p.top, p.right, p.bottom) for p in phrases]) / cell
    origin = np.tile(boxes[:, :2].min(axis=0) - 1, 2)
    boxes = np.round(boxes - origin).astype(int)
    grid = np.zeros((boxes[:, 2].max() + 1, boxes[:, 3].max() + 2), np.uint8)
    for left, top, right, bottom in boxes.tolist():
        grid[left:right, top : max(bottom, top + 1)] = 1
    blocked = cv2.dilate(grid, np.ones((3, 1), np.uint8))
    blocked[:, 0] = 1
    free = blocked.ravel() == 0
    starts, ends = np.flatnonzero(np.diff(free, append=False)).reshape(-1, 2).T + 1
    xs, inked = np.arange(len(grid))[:, None], grid.any(axis=0)
    sides = (xs > grid.argmax(axis=0)), (xs < len(grid) - 1 - grid[::-1].argmax(axis=0))
    lighter, heavier = np.sort(
        [np.add.reduceat((side & inked).ravel() & free, starts, dtype=int) for side in sides], 0
    )
    # A line on one side and two on the other are the least.
    scores = (
        (lighter + HEAVIER_WEIGHT * heavier) * (lighter * CELL[1] >= 1) * (heavier * CELL[1] >= 2)
    )
    seen = set()
    for run in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist():
        x, top = divmod(int(starts[run]), grid.shape[1])
        if (span := (top, top + int(ends[run] - starts[run]))) not in seen:
            seen.add(span)
            yield Gutter(*(((x + 0.5, *span) + origin[[0, 1, 1]]) * cell[[0, 1, 1]]).tolist())
