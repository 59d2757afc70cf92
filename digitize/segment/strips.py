"""Cut a line out of the scan as a strip."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from digitize import strip
from digitize.arrays import Array
from digitize.prepare.binarize import flatten
from digitize.prepare.sheet import Sheet
from digitize.segment.header import Track

#: Columns of paper kept at each end.
MARGIN = 4
#: Strips are sampled from the smallest copy of the scan with a core of this many pixels.
LEAST_SOURCE_CORE = 14
LONGEST = 32_000
_ROWS = np.arange(strip.HEIGHT, dtype=np.float32)[:, None] + 0.5 - strip.HEADER


@dataclass(frozen=True)
class Strip:
    image: Array
    track: Track
    #: For each column's middle, the sheet's x and the header line's y.
    xs: Array
    ys: Array

    @property
    def step(self) -> float:
        """The size of one of its pixels on the sheet."""
        return self.track.core / strip.CORE


def cut_strip(sheet: Sheet, track: Track) -> Strip:
    step = track.core / strip.CORE
    width = min(math.ceil((track.right - track.left) / step) + 2 * MARGIN, LONGEST)
    xs = (track.left + (np.arange(width) + 0.5 - MARGIN) * step).astype(np.float32)
    ys = track.header(xs).astype(np.float32)
    zoom = math.hypot(*sheet.to_scan[0, :2])
    level = max(0, math.floor(math.log2(track.core * zoom / LEAST_SOURCE_CORE)))
    maps = [
        (a * xs + b * ys + (c - 0.5)) + (b * step) * _ROWS
        for a, b, c in (sheet.to_scan / 2**level).tolist()
    ]
    source = sheet.pyramid[level]
    paper = (float(source[:: source.shape[0] // 16 + 1, :: source.shape[1] // 16 + 1].max()),)
    grey = cv2.remap(source, maps[0], maps[1], cv2.INTER_LINEAR, borderValue=paper)
    return Strip(_full_strength(flatten(grey, strip.CORE + 1)), track, xs, ys)


def _full_strength(ink: Array) -> Array:
    """Stretch so that the paper's grain is nothing and the darkest print is full ink."""
    body = ink[strip.HEADER - 4 : strip.HEADER + strip.CORE + 4]
    counts = cv2.calcHist([body], [0], None, [256], [0, 256]).cumsum()
    paper, full = counts.searchsorted((0.3 * counts[-1], 0.98 * counts[-1])).tolist()
    gain = 255 / max(full - paper, 40)
    return cv2.addWeighted(ink, gain, ink, 0, -paper * gain)
