"""Move tracks onto the header line's ink, which the scan shows more finely than the network saw."""

import math
from dataclasses import replace

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Frame

#: Round each point of a track, the scan is sampled at these depths under it, in cores.
DEPTHS = np.arange(-5, 7, dtype=np.float32) / 16
#: And at these distances along it.
ALONG = np.linspace(-2.5, 2.5, 24, dtype=np.float32)
#: A header line is darker than the rows above and below by this share of the print's contrast.
STANDS_OUT = 0.2
#: Its middle is that of the rows that are at least this share as dark as its darkest.
CREST = 0.65
#: No point moves by more than this many cores.
MOST_MOVE = 0.2
#: The scan is sampled in the smallest copy with a core of this many pixels.
LEAST_SOURCE_CORE = 14


def snap_to_header(frame: Frame, tracks: list[Track]) -> list[Track]:
    """Latin print and digits have no header line, and stay where they are."""
    if not tracks:
        return tracks
    counts = [len(track.xs) for track in tracks]
    xs, ys = np.concatenate([t.xs for t in tracks]), np.concatenate([t.ys for t in tracks])
    cores = np.repeat([track.core for track in tracks], counts)
    tones = _sampled(frame, xs, ys, cores)
    rows = tones.mean(axis=2, dtype=np.float32)
    contrast = np.ptp(tones.reshape(len(tones), -1), axis=1) + 1.0
    darkness = rows.max(axis=1, keepdims=True) - rows
    darkest = darkness.max(axis=1)
    crest = np.maximum(darkness - CREST * darkest[:, None], 0) + 1e-6
    moves = crest @ DEPTHS / crest.sum(axis=1)
    clear = darkest - np.maximum(darkness[:, 0], darkness[:, -1]) > STANDS_OUT * contrast
    ys = ys + np.where(clear & (abs(moves) < MOST_MOVE), moves * cores, 0)
    return [
        track if track.light else replace(track, ys=ys[end - count : end])
        for track, count, end in zip(tracks, counts, np.cumsum(counts).tolist(), strict=True)
    ]


def _sampled(frame: Frame, xs: Array, ys: Array, cores: Array) -> Array:
    """The scan's tones, by point, depth and distance."""
    level = max(0, math.floor(math.log2(frame.core * frame.zoom / LEAST_SOURCE_CORE)))
    maps = [
        (a * xs + b * ys + c - 0.5).astype(np.float32)[:, None]
        + cores.astype(np.float32)[:, None] * (a * ALONG + b * DEPTHS[:, None]).ravel()
        for a, b, c in (frame.to_scan / 2**level).tolist()
    ]
    tones = cv2.remap(frame.pyramid[level], *maps, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return tones.reshape(len(xs), len(DEPTHS), len(ALONG))
