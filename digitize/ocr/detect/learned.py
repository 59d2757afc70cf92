"""The line detector: a small network looks at the grey page, at a scale that suits its print."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from digitize.arrays import Array, weighted_quantile
from digitize.networks.modelfile import ModelFile, part_path
from digitize.networks.runtime import open_network
from digitize.ocr.detect import channels
from digitize.ocr.detect.areas import find_areas
from digitize.ocr.detect.bands import follow_bands
from digitize.ocr.detect.cells import cells_of
from digitize.ocr.detect.close_up import LOW_IMAGE, as_close_up
from digitize.ocr.detect.closer import ENLARGED_CORE, look_closer
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.pieces import cut_at_rules, join_pieces
from digitize.ocr.detect.sizes import with_shared_sizes
from digitize.ocr.detect.snap import snap_to_header
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Frame, Pyramid, turning

SHIPPED_DETECTOR = part_path("detector")
#: A page is first seen with at most this many pixels. With a fifth fewer, faded lines get lost.
FIRST_PIXELS = 400_000
#: But at no smaller scale than this, or the small print of a broadsheet would not be noticed.
LEAST_SCALE = 0.2
#: It is never seen with more than this many.
MOST_PIXELS = 12_000_000
#: A low image is taken for a word if it is less than this many times as wide as it is high.
WORD_ASPECT = 4
#: Each is first seen this high. A line's margins may be wide, or it may be several.
WORD_HEIGHT, LINE_HEIGHT = 48, 64
#: But at no smaller scale than this, at which a paragraph would still be noticed.
LEAST_LINE_SCALE = 0.4
#: A page is seen again, larger, if its body has a core of fewer pixels than this.
LEAST_BODY_CORE = 5.5
#: And smaller, if of more than this.
MOST_CORE = 36.0
#: It is then reduced to this core.
REDUCED_CORE = 16.0
#: Where nothing is found, a low image is enlarged by this factor and any other is reduced by it.
RETRY_FACTOR = 2.5


class LineDetector:
    def __init__(self, path: Path) -> None:
        self._session = open_network(ModelFile(path)["network"])
        self._input = self._session.get_inputs()[0].name

    def detect(
        self, pyramid: Pyramid, rotation: int | None = None, scale: float | None = None
    ) -> Detection:
        most = math.sqrt(MOST_PIXELS / pyramid[0].size)
        first = min(scale or _first_scale(pyramid), most)
        maps, to_scan = self._look(pyramid, first, rotation or 0)
        if rotation is None:
            rotation = _rotation(maps)
            if rotation:
                maps, to_scan = self._look(pyramid, first, rotation)
        tracks, skew = follow_bands(maps)
        if not scale and (better := min(first * _correction(tracks, pyramid), most)) != first:
            maps, to_scan = self._look(pyramid, better, rotation)
            tracks, skew = follow_bands(maps)
        core = _body_core(tracks) if tracks else channels.USUAL_CORE
        to_scan[:, :2] = to_scan[:, :2] @ turning(skew)
        frame = Frame(pyramid, to_scan, core, rotation, skew)
        tracks = with_shared_sizes(join_pieces(tracks))
        found = Detection(frame, tracks, *find_areas(maps, skew, core))
        found = found if scale else as_close_up(found)
        tracks = snap_to_header(frame, cut_at_rules(found.tracks, found.upright_rules))
        found = replace(found, tracks=tracks)
        return found if scale else look_closer(found, self)

    def _look(self, pyramid: Pyramid, scale: float, rotation: int) -> tuple[Array, Array]:
        cells, to_scan = cells_of(pyramid, scale, rotation)
        return self._session.run(None, {self._input: cells})[0][0], to_scan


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


def _body_core(tracks: list[Track]) -> float:
    if len(tracks) == 1:
        return tracks[0].core
    cores, lengths = np.array([(track.core, track.length) for track in tracks]).T
    return weighted_quantile(cores, lengths, 0.5)


def _first_scale(pyramid: Pyramid) -> float:
    (height, width), scale = pyramid[0].shape, min(1.0, math.sqrt(FIRST_PIXELS / pyramid[0].size))
    if height >= LOW_IMAGE:
        return max(scale, LEAST_SCALE)
    seen = WORD_HEIGHT if width < WORD_ASPECT * height else LINE_HEIGHT
    return min(scale, max(seen / height, LEAST_LINE_SCALE))


def _correction(tracks: list[Track], pyramid: Pyramid) -> float:
    """How many times larger the page should be seen."""
    if not tracks:
        return RETRY_FACTOR if len(pyramid[0]) < LOW_IMAGE else 1 / RETRY_FACTOR
    core = _body_core(tracks)
    if core < LEAST_BODY_CORE:
        return ENLARGED_CORE / core
    return REDUCED_CORE / core if core > MOST_CORE else 1
