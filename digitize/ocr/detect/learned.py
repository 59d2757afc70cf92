"""The line detector: a small network looks at the grey page, at a scale that suits its print."""

import math
from pathlib import Path

import numpy as np

from digitize.arrays import Array, weighted_quantile
from digitize.networks.modelfile import SHIPPED, ModelFile
from digitize.networks.runtime import open_network
from digitize.ocr.detect import channels
from digitize.ocr.detect.areas import cut_at_rules, find_areas
from digitize.ocr.detect.bands import follow_bands
from digitize.ocr.detect.cells import cells_of
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Frame, Pyramid, turning

SHIPPED_DETECTOR = SHIPPED / "parts" / "detector.model"
#: A page is first seen with at most this many pixels.
FIRST_PIXELS = 780_000
#: It is never seen with more than this many.
MOST_PIXELS = 5_000_000
#: The print's size is the core that this share of it is under.
SMALL_SHARE = 0.25
#: The network reads cores between these sizes well, in pixels.
GOOD_CORES = (4.8, 30.0)
#: Smaller print is enlarged to this core.
ENLARGED_CORE = 6.5
#: Larger print is reduced to this one.
REDUCED_CORE = 16.0
#: Where nothing is found, an image lower than this is enlarged and any other is reduced.
LOW_IMAGE = 60


class LineDetector:
    def __init__(self, path: Path) -> None:
        self._session = open_network(ModelFile(path)["network"])

    def detect(
        self, pyramid: Pyramid, rotation: int | None = None, scale: float | None = None
    ) -> Detection:
        first = scale or min(1.0, math.sqrt(FIRST_PIXELS / pyramid[0].size))
        maps, to_scan = self._look(pyramid, first, rotation or 0)
        if rotation is None:
            rotation = _rotation(maps)
            if rotation:
                maps, to_scan = self._look(pyramid, first, rotation)
        tracks, skew = follow_bands(maps)
        if not scale and (better := _better_scale(tracks, pyramid, first)) != first:
            maps, to_scan = self._look(pyramid, better, rotation)
            tracks, skew = follow_bands(maps)
        core = _core(tracks, 0.5) if tracks else channels.USUAL_CORE
        to_scan[:, :2] = to_scan[:, :2] @ turning(skew)
        areas = find_areas(maps, skew, core)
        frame = Frame(pyramid, to_scan, core, rotation, skew)
        return Detection(frame, cut_at_rules(tracks, areas.upright_rules), *areas)

    def _look(self, pyramid: Pyramid, scale: float, rotation: int) -> tuple[Array, Array]:
        cells, to_scan = cells_of(pyramid, scale, rotation)
        return self._session.run(None, {"cells": cells})[0][0], to_scan


def _rotation(maps: Array) -> int:
    """How most of the print is turned."""
    marked = maps[:, ::2] > 0
    left, over, right = (
        np.count_nonzero(marked[..., channel])
        for channel in (channels.TURNED_90, channels.TURNED_180, channels.TURNED_270)
    )
    level = np.count_nonzero(marked[..., 0] & ~marked[..., channels.TURNED_180])
    # Those masks are three times as thick as a band, and a few stray cells prove nothing.
    votes = {0: 3 * level + 4, 180: over, 90 if left > right else 270: left + right}
    return max(votes, key=votes.__getitem__)


def _core(tracks: list[Track], share: float) -> float:
    if len(tracks) == 1:
        return tracks[0].core
    cores, lengths = np.array([(track.core, track.length) for track in tracks]).T
    return weighted_quantile(cores, lengths, share)


def _better_scale(tracks: list[Track], pyramid: Pyramid, scale: float) -> float:
    if not tracks:
        factor = 0.4 if min(pyramid[0].shape) * scale > LOW_IMAGE else 2
    elif (core := _core(tracks, SMALL_SHARE)) < GOOD_CORES[0]:
        factor = ENLARGED_CORE / core
    else:
        factor = REDUCED_CORE / core if core > GOOD_CORES[1] else 1
    return min(scale * factor, math.sqrt(MOST_PIXELS / pyramid[0].size))
