"""Square boxes that stand alone, found by their corners, whatever is drawn across them."""

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.forms.writing import window_of
from digitize.page import Box

#: A cell for one character or a tick is within this factor of square.
MOST_OBLONG = 1.8
#: A corner may be rounded over this share of the smallest side.
ROUNDED = 0.1
#: A side that goes on past a corner for this share of the smallest side is part of something else.
OVERRUN = 0.45
#: Each side of a box is inked along this share of it, as a letter's are not.
STRAIGHT = 0.9
#: No more than this share of a strip just outside any side is inked. Letters have neighbours.
CROWDED = 0.3
#: That strip begins this share of the box's height away, past the rule's own thickness.
RULE_SHARE = 0.07
#: No more than this share of a box is inked. A blot or a disc has more.
FULL = 0.62
#: Separate boxes no further apart than this share of their width are one comb.
COMB_GAP = 0.6


def find_squares(mask: Array, smallest: int, largest: float) -> list[Box]:
    ends, found = _corners(mask, smallest, -1), list[Box]()
    for start in _corners(mask, smallest, 1):
        sizes = ends - start
        low, high = sizes.min(axis=1), sizes.max(axis=1)
        fits = ends[(low >= smallest) & (high < np.minimum(largest, MOST_OBLONG * low))]
        boxes = (Box(*start.tolist(), *end) for end in sorted(fits.tolist(), key=sum))
        found += filter(None, [next((box for box in boxes if _has_sides(mask, box)), None)])
    return found


def _corners(mask: Array, side: int, way: int) -> Array:
    """The x and y of each corner whose sides go right and down (1), or left and up (-1)."""
    found, places = np.ones_like(mask), way * np.arange(-side, side + 1)
    arm = ((places >= ROUNDED * side) & (places < side)).astype(np.uint8)
    overrun = ((places < 0) & (places >= -OVERRUN * side)).astype(np.uint8)
    for shape in ((1, -1), (-1, 1)):
        found &= cv2.erode(mask, arm.reshape(shape), borderValue=0)
        found &= ~cv2.erode(mask, overrun.reshape(shape), borderValue=0)
    outlines = cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = np.array([cv2.boundingRect(outline) for outline in outlines], int).reshape(-1, 4)
    return boxes[:, :2] + boxes[:, 2:] // 2


def _has_sides(mask: Array, box: Box) -> bool:
    left, top, right, bottom = box
    across = (mask[window_of((left, y - 1, right, y + 2))] for y in (top, bottom))
    down = (mask[window_of((x - 1, top, x + 2, bottom))].T for x in (left, right))
    return all(side.mean(axis=1).max() >= STRAIGHT for sides in (across, down) for side in sides)


def stands_clear(mask: Array, box: Box, sides: str = "left top right bottom") -> bool:
    left, top, right, bottom = box
    near = 2 + round(RULE_SHARE * (bottom - top))
    strips = {
        "left": (left - near - 2, top, left - near, bottom),
        "top": (left, top - near - 2, right, top - near),
        "right": (right + near + 1, top, right + near + 3, bottom),
        "bottom": (left, bottom + near + 1, right, bottom + near + 3),
    }
    around = [mask[window_of(strips[side])] for side in sides.split()]
    hollow = mask[window_of(box, -near)].sum() < FULL * mask[window_of(box, -near)].size
    return hollow and all(strip.sum() <= CROWDED * strip.size for strip in around)


def meets(box: Box, others: list[Box], wider: float = 1) -> bool:
    """Whether it overlaps one that is more than so many times as wide."""
    return any(
        a.left < box.right and box.left < a.right and a.top < box.bottom and box.top < a.bottom
        for a in others
        if a.right - a.left > wider * (box.right - box.left)
    )


def side_by_side(squares: list[Box]) -> list[list[Box]]:
    """Those that make a comb together, and each of the others alone."""
    runs: list[list[Box]] = []
    for box in sorted(squares):
        side = box.right - box.left
        for run in runs:
            if (
                0 <= box.left - run[-1].right < COMB_GAP * side
                and abs(box.top - run[-1].top) < side / 3
            ):
                run.append(box)
                break
        else:
            runs.append([box])
    return runs
