"""Sort a sheet's ink into rules, pictures, and marks that may be text. Sizes are in cores."""

from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.prepare.blobs import Blobs
from digitize.prepare.sheet import Sheet

#: One line's ink, with its matras, is no taller than this.
TALLEST_WORD = 2.5
#: Straight ink this long, across and down, is a rule if it is also thin or part of a frame.
RULE_LENGTH, UPRIGHT_RULE_LENGTH = 5.0, 2.4
RULE_THICKNESS, LONGEST_BREAK = 0.55, 30.0
#: A frame or grid is mostly rules, and mostly empty.
FRAME_RULE_SHARE, FRAME_FILL = 0.45, 0.33
#: Between two touching lines, the ink thins to under this share of the lighter one's.
VALLEY = 0.42
PICTURE_HEIGHT, TALLEST_HEADING = 5.0, 12.0


@dataclass(frozen=True)
class Marks:
    mask: Array
    blobs: Blobs
    #: Rules as rows of left, top, right, bottom.
    level_rules: Array
    upright_rules: Array
    #: 1 within things that are too large for body text: pictures, and the largest headings.
    pictures: Array


def sort_ink(sheet: Sheet) -> Marks:
    core, mask = sheet.core, sheet.mask.copy()
    level_rules: list[Array] = [np.zeros((0, 4), int)]
    upright_rules, lone_rules = level_rules.copy(), level_rules.copy()
    blobs, (_, _, widths, heights, areas) = sheet.blobs, sheet.blobs.stats.T
    thin = (areas < RULE_THICKNESS * core * widths) & (heights < 0.7 * core + 0.02 * widths)
    level = (widths > RULE_LENGTH * core) & thin & (heights < 0.75 * core)
    tall = heights > TALLEST_WORD * core
    for blob in (np.flatnonzero((level | tall)[1:]) + 1).tolist():
        window, own = _cut_out(blobs, blob)
        across, down = (own, np.zeros_like(own)) if level[blob] else _rules_in(own, core)
        if across.any() or down.any():
            corner = np.tile(blobs.stats[blob, :2], 2)
            level_rules.append(_boxes(across) + corner)
            (upright_rules if across.any() else lone_rules).append(_boxes(down) + corner)
            mask[window] &= ~(cv2.dilate(across | down, np.ones((3, 3), np.uint8)) & own)
        else:
            _part_lines(mask, window, own, core)
    uprights = np.vstack([*upright_rules, _mend_rules(np.vstack(lone_rules), mask, core)])
    if (level | tall)[1:].any():
        blobs = Blobs.of(mask)
    pictures = _pictures(blobs, core)
    return Marks(mask, blobs, np.vstack(level_rules), uprights, pictures)


def _cut_out(blobs: Blobs, blob: int) -> tuple[tuple[slice, slice], Array]:
    x, y, width, height, _ = blobs.stats[blob]
    window = np.s_[y : y + height, x : x + width]
    return window, (blobs.labels[window] == blob).view(np.uint8)


def _rules_in(own: Array, core: float) -> tuple[Array, Array]:
    """The level and upright rules of a tall blob, or none if it is no frame."""
    nothing, area = np.zeros_like(own), np.count_nonzero(own)
    height, width = own.shape
    slender = height > 3.2 * core and area < RULE_THICKNESS * core * height and height > 8 * width
    if slender:
        return nothing, own
    if area > FRAME_FILL * own.size or max(own.shape) < RULE_LENGTH * core:
        return nothing, nothing
    across = _straight(own, round(RULE_LENGTH * core))
    down = _straight(np.ascontiguousarray(own.T), round(UPRIGHT_RULE_LENGTH * core)).T
    if across.any():  # The sides of a box round one line are shorter than other upright rules.
        rest = Blobs.of(own & ~cv2.dilate(across, np.ones((3, 3), np.uint8)))
        _, _, widths, heights, _ = rest.stats.T
        down = down | ((heights > 1.3 * core) & (widths < RULE_THICKNESS * core))[rest.labels]
    ruled = (across | down) & own
    # A large heading's header line and stems are straight too, but thick, and close no box.
    thick = 2 * area / np.count_nonzero(own > cv2.erode(own, None, borderValue=0)) > 0.25 * core + 2
    heading = (
        (thick or area > 0.1 * own.size)
        and height < TALLEST_HEADING * core
        and _is_open_below(across)
    )
    needed = FRAME_RULE_SHARE if area < 0.13 * own.size else 0.85
    is_frame = np.count_nonzero(ruled) > needed * area and not heading
    return (across, down) if is_frame else (nothing, nothing)


def _is_open_below(across: Array) -> bool:
    return not across[len(across) * 3 // 5 :].sum(axis=1).max() > across.shape[1] / 2


def _straight(own: Array, length: int) -> Array:
    """Ink in level runs of this length, which may drift by a row."""
    thick = cv2.dilate(own, np.ones((2, 1), np.uint8), anchor=(0, 0))
    kernel = np.ones((1, length | 1), np.uint8)
    runs = cv2.morphologyEx(thick, cv2.MORPH_OPEN, kernel, borderValue=(0,))
    return cv2.dilate(runs, np.ones((2, 1), np.uint8), anchor=(0, 1)) & own


def _boxes(mask: Array) -> Array:
    outlines, _ = cv2.findContours(
        np.ascontiguousarray(mask), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    boxes = np.array([cv2.boundingRect(outline) for outline in outlines], int).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def _mend_rules(rules: Array, mask: Array, core: float) -> Array:
    """Join the pieces of a broken upright rule where no text crosses, and wipe its crumbs."""
    mended: list[list[int]] = []
    side = max(2, round(0.3 * core))
    for left, top, right, bottom in sorted(rules.tolist(), key=lambda rule: rule[1]):
        x = (left + right) // 2
        for rule in mended:
            if rule[0] - side <= x <= rule[2] + side and 0 < top - rule[3] < LONGEST_BREAK * core:
                gap = mask[rule[3] : top, max(0, x - side) : x + side + 1]
                crumbs = (
                    len(gap) < 2 * core
                    or np.mean(gap.any(axis=1) > (gap[:, 0] | gap[:, -1])) > 0.15
                )
                if crumbs and np.count_nonzero(gap[:, 0] & gap[:, -1]) <= 0.01 * len(gap):
                    gap[:, 1:-1] &= gap[:, :1] | gap[:, -1:]
                    rule[:] = min(left, rule[0]), rule[1], max(right, rule[2]), bottom
                    break
        else:
            mended.append([left, top, right, bottom])
    return np.array(mended, int).reshape(-1, 4)


def _part_lines(mask: Array, window: tuple[slice, slice], own: Array, core: float) -> None:
    """Cut a blob where it joins two lines, judging by its own ink and its neighbours'."""
    rows, columns = window
    reach, span = round(2 * core), max(1, round(0.3 * core)) | 1
    beside = mask[rows, max(0, columns.start - reach) : columns.stop + reach]
    profile = np.convolve(beside.sum(axis=1, dtype=int), np.ones(span), "same")
    near, margin = round(1.4 * core), round(0.8 * core)
    padded = np.pad(profile, near, mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, near + 1)
    peaks = windows.max(axis=1)
    lighter = np.minimum(peaks[: len(profile)], peaks[near:])
    heavier = np.maximum(peaks[: len(profile)], peaks[near:])
    depth = np.where(lighter > 0.25 * heavier, profile / np.maximum(lighter, 1), 1)
    depth[:margin] = depth[len(depth) - margin :] = 1
    while depth[row := int(depth.argmin())] < VALLEY:
        mask[rows.start + row, columns] &= ~own[row]
        depth[max(0, row - near) : row + near] = 1


def _pictures(blobs: Blobs, core: float) -> Array:
    pictures = np.zeros(blobs.labels.shape, np.uint8)
    kernel = np.ones((round(2.5 * core) | 1,) * 2, np.uint8)
    for blob in (np.flatnonzero(blobs.stats[1:, 3] > PICTURE_HEIGHT * core) + 1).tolist():
        window, own = _cut_out(blobs, blob)
        pictures[window] |= cv2.morphologyEx(own, cv2.MORPH_CLOSE, kernel)
    return pictures
