"""Look closer at the parts of a page whose print is too small for the network to place well."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.detection import Detection, Detector
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Part

#: In the network's pixels, the least core that it places well.
LEAST_CORE = 4.6
#: Smaller print is enlarged to this core.
ENLARGED_CORE = 7.0
#: A shorter piece, in cores, is as likely to be a speck or a raised mark.
LEAST_LENGTH = 3.0
#: Print this small may be found only in part, so this many pixels are taken round it.
REACH = np.array([-48, -16, 48, 16])
#: The closer look replaces lines up to this many times LEAST_CORE.
OVERLAP = 1.3


def look_closer(found: Detection, detector: Detector) -> Detection:
    frame, tracks = found.frame, found.tracks
    small = [t for t in tracks if t.core < LEAST_CORE and t.length > LEAST_LENGTH]
    for group in _groups(small):
        boxes = np.array([track.box for track in group])
        part = Part(frame, np.hstack([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)]) + REACH)
        core = float(np.median([track.core for track in group]))
        near = detector.detect(part.pyramid, frame.rotation, ENLARGED_CORE / core / part.zoom)
        to_frame = part.to_frame(near.frame)
        others = [track for track in tracks if not any(track is old for old in group)]
        moved = (_moved(track, to_frame) for track in near.tracks)
        inside = (t for t in moved if t.core < OVERLAP * LEAST_CORE and _is_clear(t, part.box))
        new = [track for track in inside if not any(map(track.overlaps, others))]
        tracks = others + new + [old for old in group if not any(map(old.overlaps, new))]
    return replace(found, tracks=tracks)


def _groups(tracks: list[Track]) -> Iterator[list[Track]]:
    """Those that lie close above one another."""
    group: list[Track] = []
    for track in sorted(tracks, key=lambda track: track.middle):
        if group and track.middle - group[-1].middle > REACH[3] - REACH[1]:
            yield group
            group = []
        group.append(track)
    if group:
        yield group


def _moved(track: Track, matrix: Array) -> Track:
    xs, ys = matrix[:, :2] @ (track.xs, track.ys) + matrix[:, 2:]
    core = track.core * float(np.hypot(*matrix[0, :2]))
    return replace(track, left=float(xs[0]), right=float(xs[-1]), xs=xs, ys=ys, core=core)


def _is_clear(track: Track, box: Array) -> bool:
    """Whether it is not cut by the top or the bottom of the box."""
    return bool(box[1] < track.box[1] and track.box[3] < box[3])
