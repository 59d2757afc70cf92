"""Cut a line out of the scan as a strip."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ingest.scan import MAX_SIDE
from digitize.ocr import strip
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.binarize import flatten
from digitize.ocr.prepare.frame import Frame

#: Columns of paper kept at each end.
MARGIN = 4
#: Strips are sampled from the smallest copy of the scan with a core of this many pixels.
LEAST_SOURCE_CORE = 14
#: Ink is measured in every other row of the core, and of this many rows beyond it.
BODY_MARGIN = 4
#: There, these shares of the pixels are paper, and are less than full ink.
PAPER_SHARE, PALE_SHARE = 0.3, 0.98
#: Full ink is taken to be at least this much darker than paper.
LEAST_CONTRAST = 20
#: Beyond the scan lies its lightest tone, of this many points each way.
PAPER_POINTS = 16
_ROWS = np.arange(strip.HEIGHT, dtype=np.float32)[:, None] + 0.5 - strip.HEADER


@dataclass(frozen=True)
class Strip:
    image: Array
    track: Track
    #: For each column's middle, the frame's x and the header line's y.
    xs: Array
    ys: Array
    #: How much darker than its paper the print was, and how bright that paper, each 0 to 1.
    contrast: float = 1.0
    ground: float = 1.0

    @property
    def step(self) -> float:
        """The size of one of its pixels in the frame."""
        return self.track.core / strip.CORE


def cut_strips(frame: Frame, tracks: list[Track]) -> list[Strip]:
    scan = frame.pyramid[0]
    tones = scan[:: scan.shape[0] // PAPER_POINTS + 1, :: scan.shape[1] // PAPER_POINTS + 1]
    paper = float(tones.max())
    return [_cut(frame, track, paper) for track in tracks]


def _cut(frame: Frame, track: Track, paper: float) -> Strip:
    step, to_scan = track.core / strip.CORE, frame.to_scan.tolist()
    width = min(math.ceil((track.right - track.left) / step) + 2 * MARGIN, MAX_SIDE)
    xs = np.arange(width, dtype=np.float32) * step + (track.left + (0.5 - MARGIN) * step)
    ys = track.header(xs).astype(np.float32)
    level = max(
        0, math.floor(math.log2(track.core * math.hypot(*to_scan[0][:2]) / LEAST_SOURCE_CORE))
    )
    scale = 0.5**level
    maps = [
        (a * scale * xs + b * scale * ys) + (b * scale * step * _ROWS + (c * scale - 0.5))
        for a, b, c in to_scan
    ]
    grey = cv2.remap(
        frame.pyramid[level], *maps, cv2.INTER_LINEAR, borderValue=(0 if track.light else paper,)
    )
    if track.light:
        grey = 255 - grey
    image, contrast = _full_strength(flatten(grey, strip.CORE + 1))
    ground = cv2.mean(cv2.reduce(grey[:, ::8], 0, cv2.REDUCE_MAX))[0]
    return Strip(image, track, xs, ys, contrast / 255, ground / 255)


def _full_strength(ink: Array) -> tuple[Array, int]:
    """With the paper's grain as nothing and the darkest print as full ink; and their distance."""
    body = ink[strip.HEADER - BODY_MARGIN : strip.BASELINE + BODY_MARGIN : 2]
    counts = cv2.calcHist([body], [0], None, [256], [0, 256]).cumsum()
    paper, full = counts.searchsorted((PAPER_SHARE * body.size, PALE_SHARE * body.size)).tolist()
    gain = 255 / max(full - paper, LEAST_CONTRAST)
    return cv2.addWeighted(ink, gain, ink, 0, -paper * gain), full - paper
