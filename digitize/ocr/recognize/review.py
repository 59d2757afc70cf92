"""Sort what was read into text, what looks like text but could not be read, and the rest."""

from dataclasses import dataclass

import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.sheet import sheet_at
from digitize.ocr.recognize.readings import Reading

#: The least confidence times score, of text with at least so many aksharas.
LEAST_TRUST = ((8, 0.3), (3, 0.42), (1, 0.55))
#: The same, within a picture.
LEAST_IN_PICTURE = ((4, 0.6), (1, 0.75))
#: Anything this many cores long, or less, may be a loose mark of another line.
LONGEST_MARK = 3.0
#: It is one if its middle lies between these depths under that line's header line, in cores.
MARK_DEPTHS = (-0.35, 1.3)


@dataclass(frozen=True)
class Review:
    readings: list[Reading]
    #: What looks like text but was not read, as rows of left, top, right and bottom.
    unread: Array
    #: Its share, 0 to 1, of all that looks like text.
    unread_share: float
    #: There is no ink at all.
    blank: bool


def review(readings: list[Reading], found: Detection) -> Review:
    worded = [reading for reading in readings if reading.words]
    kept = [reading for reading in worded if len(worded) == 1 or _is_text(reading)]
    kept = [r for r in kept if not _is_mark(r.track, kept)]
    lost = [r.track for r in readings if r.track.length > LONGEST_MARK and not _is_text(r)]
    lost = [track for track in lost if not track.in_picture and len(worded) != 1]
    missing = sum(track.length for track in lost)
    total = missing + sum(reading.track.length for reading in kept)
    blank = not (kept or lost or len(found.pictures) or _has_ink(found))
    unread = np.array([track.box for track in lost]).reshape(-1, 4)
    return Review(kept, unread, missing / (total or 1), blank)


def _has_ink(found: Detection) -> bool:
    pyramid = found.frame.pyramid
    return sheet_at(pyramid, (max(pyramid[0].shape) // 1300).bit_length(), 0, False).has_ink


def _is_text(reading: Reading) -> bool:
    trust = reading.confidence * reading.track.score
    limits = LEAST_IN_PICTURE if reading.track.in_picture else LEAST_TRUST
    return any(len(reading.chances) >= count and trust > least for count, least in limits)


def _is_mark(mark: Track, readings: list[Reading]) -> bool:
    if mark.length > LONGEST_MARK or mark.turn:
        return False
    x = (mark.left + mark.right) / 2
    return any(
        line.left < x < line.right
        and line.right - line.left > 1.5 * (mark.right - mark.left)
        and MARK_DEPTHS[0] < (mark.middle - line.header(x)) / line.core < MARK_DEPTHS[1]
        for line in (reading.track for reading in readings)
    )
