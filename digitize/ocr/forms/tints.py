"""Pale bands to write in, which have no outline. Sizes are in cores."""

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.sheet import Sheet
from digitize.page import Box

#: They are looked for in a copy of the sheet that is this many times smaller.
REDUCTION = 4
#: A tint is at least this share darker than the paper above or below it.
PALEST = 0.025
#: And at most this share.
DARKEST = 0.3
#: It fills this share of the rectangle round it.
FILL = 0.88
#: At least this share of it has no writing.
BARE = 0.6
#: There, its tones differ by no more than this.
GRAIN = 6


def find_tints(sheet: Sheet, core: float, heights: tuple[float, float]) -> list[Box]:
    level = round(np.log2(sheet.zoom * REDUCTION))
    matrix = sheet.to_scan * (REDUCTION, REDUCTION, 1) / 2**level
    size = [max(1, side // REDUCTION) for side in sheet.ink.shape[::-1]]
    grey = cv2.warpAffine(
        sheet.pyramid[level], matrix, size, None, cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    )
    lowest, highest = (height * core / REDUCTION for height in heights)
    unwritten = _closed(grey, 0.7 * lowest, 0.7 * lowest)
    darker = 1 - unwritten / np.maximum(_closed(unwritten, 1, highest), 1, dtype=np.float32)
    bands = Blobs.of(((darker > PALEST) & (darker < DARKEST)).view(np.uint8))
    # Reduced print is pale too, but uneven.
    even = np.bincount(bands.labels[unwritten - grey <= GRAIN], minlength=len(bands))
    solid = (bands.areas > FILL * bands.widths * bands.heights) & (even > BARE * bands.areas)
    boxes = bands.boxes[solid & (bands.heights > lowest) & (bands.widths > 2 * bands.heights)]
    return [Box(*box) for box in (boxes * REDUCTION).tolist()]


def _closed(grey: Array, width: float, height: float) -> Array:
    kernel = np.ones((round(height) | 1, round(width) | 1), np.uint8)
    return cv2.morphologyEx(grey, cv2.MORPH_CLOSE, kernel)
