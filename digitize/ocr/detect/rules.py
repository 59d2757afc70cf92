"""Find rules: alone, broken, or joined in frames and grids. Sizes are in cores."""

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.prepare.blobs import Blobs

#: Straight ink this long, across and down, is a rule if it is also thin or part of a frame.
LENGTH, UPRIGHT_LENGTH, THICKNESS = 5.0, 2.4, 0.55
#: A level rule alone is this high at most, with its tilt.
LEVEL_HEIGHT = 0.75
#: An upright rule alone is this high at least, and this many times as high as wide.
LONE_HEIGHT, LONE_SLENDERNESS = 3.2, 8
#: The sides of a box round one line are shorter than other upright rules.
BOX_SIDE = 1.3
#: A frame or grid fills less than this share of its box, and is mostly rules. One that fills
#: more than the second share must be nearly all rules.
FRAME_FILL, DENSE_FILL = 0.33, 0.13
FRAME_RULE_SHARE, DENSE_RULE_SHARE = 0.45, 0.85
#: A heading is lower than this, and has strokes this thick or fills this share of its box.
TALLEST_HEADING, HEADING_STROKE, HEADING_FILL = 12.0, 0.25, 0.1
#: Binarizing thickens any stroke by up to this many pixels.
INK_SPREAD = 2
#: A box is closed by a rule below this share of its height.
LOWER_PART = 0.6
#: Pieces of one upright rule are this far out of line, and this far apart, at most.
WOBBLE, LONGEST_BREAK = 0.3, 30.0
#: A break longer than this has crumbs of the rule in this share of its rows, and text across
#: no more than this share.
SHORT_BREAK, CRUMB_SHARE, CROSSED_SHARE = 2.0, 0.15, 0.01
_AROUND = np.ones((3, 3), np.uint8)


def are_level_rules(blobs: Blobs, core: float) -> Array:
    thin = (blobs.areas < THICKNESS * core * blobs.widths) & (blobs.heights < LEVEL_HEIGHT * core)
    return thin & (blobs.widths > LENGTH * core)


def rules_in(own: Array, core: float) -> tuple[Array, Array]:
    """The level and upright rules of a tall blob, or none if it is no frame."""
    nothing, area = np.zeros_like(own), np.count_nonzero(own)
    height, width = own.shape
    if height > max(LONE_HEIGHT * core, LONE_SLENDERNESS * width, area / (THICKNESS * core)):
        return nothing, own
    if area > FRAME_FILL * own.size or max(own.shape) < LENGTH * core:
        return nothing, nothing
    across = _straight(own, round(LENGTH * core))
    down = _straight(cv2.transpose(own), round(UPRIGHT_LENGTH * core)).T
    if across.any():
        rest = Blobs.of(own & ~cv2.dilate(across, _AROUND))
        sides = (rest.heights > BOX_SIDE * core) & (rest.widths < THICKNESS * core)
        down = down | sides.take(rest.labels)
    needed = FRAME_RULE_SHARE if area < DENSE_FILL * own.size else DENSE_RULE_SHARE
    ruled = np.count_nonzero((across | down) & own) > needed * area
    return (across, down) if ruled and not _is_heading(own, across, core) else (nothing, nothing)


def _is_heading(own: Array, across: Array, core: float) -> bool:
    """A large heading's header line and stems are straight too, but thick, and close no box."""
    area, (height, width) = np.count_nonzero(own), own.shape
    stroke = 2 * area / np.count_nonzero(own > cv2.erode(own, None, borderValue=0))
    heavy = stroke > HEADING_STROKE * core + INK_SPREAD or area > HEADING_FILL * own.size
    closed = across[int(height * LOWER_PART) :].sum(axis=1).max() > width / 2
    return bool(heavy and height < TALLEST_HEADING * core and not closed)


def _straight(own: Array, length: int) -> Array:
    """Ink in level runs of this length, which may drift by a row."""
    thick = cv2.dilate(own, np.ones((2, 1), np.uint8), anchor=(0, 0))
    kernel = np.ones((1, length | 1), np.uint8)
    runs = cv2.morphologyEx(thick, cv2.MORPH_OPEN, kernel, borderValue=(0,))
    return cv2.dilate(runs, np.ones((2, 1), np.uint8), anchor=(0, 1)) & own


def wipe(mask: Array, rules: Array, own: Array) -> None:
    """Remove rules from a window of the mask, with their ragged edges."""
    mask &= ~(cv2.dilate(rules, _AROUND) & own)


def boxes_of(rules: Array) -> Array:
    """Rows of left, top, right and bottom."""
    outlines, _ = cv2.findContours(
        np.ascontiguousarray(rules), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    boxes = np.array([cv2.boundingRect(outline) for outline in outlines], int).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def mend(rules: Array, mask: Array, core: float) -> Array:
    """Join the pieces of a broken upright rule where no text crosses, and wipe its crumbs."""
    mended: list[list[int]] = []
    side = max(2, round(WOBBLE * core))
    for left, top, right, bottom in sorted(rules.tolist(), key=lambda rule: rule[1]):
        x = (left + right) // 2
        for rule in mended:
            gap = mask[rule[3] : top, max(0, x - side) : x + side + 1]
            if rule[0] - side <= x <= rule[2] + side and _is_break(gap, core):
                gap[:, 1:-1] &= gap[:, :1] | gap[:, -1:]
                rule[:] = min(left, rule[0]), rule[1], max(right, rule[2]), bottom
                break
        else:
            mended.append([left, top, right, bottom])
    return np.array(mended, int).reshape(-1, 4)


def _is_break(gap: Array, core: float) -> bool:
    if not 0 < len(gap) < LONGEST_BREAK * core:
        return False
    crumbs = np.mean(gap.any(axis=1) > (gap[:, 0] | gap[:, -1])) > CRUMB_SHARE
    crossed = np.mean(gap[:, 0] & gap[:, -1]) > CROSSED_SHARE
    return bool((crumbs or len(gap) < SHORT_BREAK * core) and not crossed)
