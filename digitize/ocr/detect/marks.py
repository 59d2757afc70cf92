"""Sort a sheet's ink into rules, pictures, and marks that may be text. Sizes are in cores."""

from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect import rules
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.sheet import Sheet

#: One line's ink, with its matras, is no taller than this.
TALLEST_WORD = 2.5
#: A blob that joins two lines is judged with the ink this far beside it, smoothed over this height.
BESIDE, SMOOTHING = 2.0, 0.3
#: Its two lines' heaviest rows are within this far of the cut, and its ends at least this far.
LINE_REACH, END_MARGIN = 1.4, 0.8
#: The lighter line has this share of the other's ink; between them it thins to this share again.
LIGHTER_LINE, VALLEY = 0.25, 0.42
#: A picture is taller than this, and holds whatever lies in its gaps up to this wide.
PICTURE_HEIGHT, PICTURE_GAP = 5.0, 2.5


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
    core, mask, blobs = sheet.core, sheet.mask.copy(), sheet.blobs
    level_rules, upright_rules, lone_rules = ([np.zeros((0, 4), int)] for _ in range(3))
    level = rules.are_level_rules(blobs, core)
    for blob in np.flatnonzero(level | (blobs.heights > TALLEST_WORD * core)).tolist():
        window, own = blobs.cut_out(blob)
        across, down = (own, np.zeros_like(own)) if level[blob] else rules.rules_in(own, core)
        if across.any() or down.any():
            corner = np.tile(blobs.boxes[blob, :2], 2)
            level_rules.append(rules.boxes_of(across) + corner)
            (upright_rules if across.any() else lone_rules).append(rules.boxes_of(down) + corner)
            rules.wipe(mask[window], across | down, own)
        else:
            _part_lines(mask, window, own, core)
    upright_rules.append(rules.mend(np.vstack(lone_rules), mask, core))
    if cv2.countNonZero(mask) < blobs.areas.sum():
        blobs = Blobs.of(mask)
    pictures = _pictures(blobs, core)
    return Marks(mask, blobs, np.vstack(level_rules), np.vstack(upright_rules), pictures)


def _part_lines(mask: Array, window: tuple[slice, slice], own: Array, core: float) -> None:
    """Cut a blob where it joins two lines, judging by its own ink and its neighbours'."""
    rows, columns = window
    reach, span = round(BESIDE * core), max(1, round(SMOOTHING * core)) | 1
    beside = mask[rows, max(0, columns.start - reach) : columns.stop + reach]
    profile = np.convolve(beside.sum(axis=1, dtype=int), np.ones(span), "same")
    near, margin = round(LINE_REACH * core), round(END_MARGIN * core)
    kernel = np.ones((near + 1, 1), np.uint8)
    above, below = (cv2.dilate(profile, kernel, anchor=(0, end)).ravel() for end in (near, 0))
    lighter, heavier = np.minimum(above, below), np.maximum(above, below)
    depth = np.where(lighter > LIGHTER_LINE * heavier, profile / np.maximum(lighter, 1), 1)
    depth[:margin] = depth[len(depth) - margin :] = 1
    while depth[row := int(depth.argmin())] < VALLEY:
        mask[rows.start + row, columns] &= ~own[row]
        depth[max(0, row - near) : row + near] = 1


def _pictures(blobs: Blobs, core: float) -> Array:
    pictures = np.zeros(blobs.labels.shape, np.uint8)
    kernel = np.ones((round(PICTURE_GAP * core) | 1,) * 2, np.uint8)
    for blob in np.flatnonzero(blobs.heights > PICTURE_HEIGHT * core).tolist():
        window, own = blobs.cut_out(blob)
        pictures[window] |= cv2.morphologyEx(own, cv2.MORPH_CLOSE, kernel)
    return pictures
