"""From grey paper to ink: flatten the background, then threshold."""

import cv2
import numpy as np

from digitize.arrays import Array

#: Print paler than this share of the paper's brightness cannot be told from stains.
FAINTEST = 0.11
#: Ink is what is darker than this share of the darkest ink nearby.
NEARBY_SHARE = 0.47
#: Marks paler than this share of the page's usual threshold show through from the other side.
BLEED_SHARE = 0.66
#: Paper is never taken as darker than this, or the grain of black borders would count as print.
DARKEST_PAPER = 48
#: Print must stand this many times as far from white as the paper's grain does.
ABOVE_GRAIN = 1.3


def flatten(grey: Array, reach: int) -> Array:
    """Ink on nothing, 0 to 255. Whatever is wider than `reach` pixels both ways is paper."""
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    floored = cv2.max(paper, np.full_like(paper, DARKEST_PAPER))
    return cv2.divide(cv2.subtract(paper, grey), floored, scale=255)


def threshold(ink: Array, reach: int) -> Array:
    """1 where there is ink, by a threshold that follows the strength of the print."""
    sample = np.ascontiguousarray(ink[::2, ::2])
    counts = cv2.calcHist([sample], [0], None, [256], [0, 256]).cumsum()
    grain = int(np.searchsorted(counts, counts[-1] / 2))
    usual, _ = cv2.threshold(sample, 0, 1, cv2.THRESH_OTSU)
    floor = max(BLEED_SHARE * usual, FAINTEST * 255 + ABOVE_GRAIN * grain)
    levels = np.maximum(grain + NEARBY_SHARE * (np.arange(256) - grain), floor)
    darkest = cv2.dilate(ink, np.ones((reach // 2, reach), np.uint8))
    mask: Array = ink > cv2.LUT(darkest, np.minimum(levels, 255).astype(np.uint8))
    return mask.view(np.uint8)
