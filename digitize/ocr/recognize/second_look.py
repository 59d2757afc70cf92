"""Read unsure lines again at other sizes, since a wrong core height is the commonest cause."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

from digitize.ocr.detect.track import Track
from digitize.ocr.recognize.legibility import legibility
from digitize.ocr.recognize.readings import Reading

#: A line under this many cores long is short: its size cannot be measured as well.
SHORT_LINE = 7.0
#: A line whose aksharas are this sure on average needs no second look.
SURE_LINE = 0.88
#: A short one must be this sure.
SURE_SHORT_LINE = 0.95
#: The sizes that are tried, as factors of the first.
OTHER_SIZES = (0.84, 1.2)
#: Print this many times the usual size is display type, which the detector measures least well.
DISPLAY = 1.8
#: So it is also tried at these sizes, with its header line each of these cores higher.
DISPLAY_SIZES, DISPLAY_RISES = (1.2, 1.5), (0.15, 0.35)
#: A second reading must be this much surer.
LEAST_GAIN = 0.02
#: And have this share of the first one's aksharas.
LEAST_LENGTH = 0.75
#: A short piece may take the size of a sure line whose core is within this factor of its own.
MOST_UNLIKE = 2.0
#: Its middle must lie between these depths under that line's header line, in cores.
LEVEL_DEPTHS = (-0.2, 1.2)
#: Long lines are tried this many at a time.
AT_ONCE = 8
#: Until fewer than this many of them gain.
LEAST_MENDED = 2

Read = Callable[[list[Track]], list[Reading]]


def look_again(readings: list[Reading], read: Read) -> list[Reading]:
    """Short lines all get a second look; long ones from the least sure up, while it pays."""
    sure = [reading.track for reading in readings if reading.confidence >= SURE_SHORT_LINE]
    # A reading with no words has no confidence, and goes last.
    ranked = sorted(range(len(readings)), key=lambda n: readings[n].confidence or 1)
    unsure = [n for n in ranked if _is_unsure(readings[n])]
    short = [n for n in unsure if readings[n].track.length < SHORT_LINE]
    long = [n for n in unsure if readings[n].track.length >= SHORT_LINE]
    better = list(readings)
    while short or long:
        batch, long = long[:AT_ONCE], long[AT_ONCE:]
        tries = [(n, track) for n in short + batch for track in _other_tracks(readings[n], sure)]
        for (n, _), other in zip(tries, read([track for _, track in tries]), strict=True):
            whole = len(other.chances) >= LEAST_LENGTH * len(readings[n].chances)
            if whole and legibility(other) > legibility(better[n]) + LEAST_GAIN:
                better[n] = other
        if sum(better[n] is not readings[n] for n in batch) < LEAST_MENDED:
            break
        short = []
    return better


def _is_unsure(reading: Reading) -> bool:
    needed = SURE_SHORT_LINE if reading.track.length < SHORT_LINE else SURE_LINE
    return reading.confidence < needed and not reading.track.in_picture


def _other_tracks(reading: Reading, sure: list[Track]) -> list[Track]:
    track = reading.track
    others = [track.rescaled(size) for size in OTHER_SIZES if reading.words or not sure]
    if sure and track.core > DISPLAY * median(line.core for line in sure):
        others += [
            replace(track.rescaled(size), ys=track.ys - rise * track.core)
            for size in DISPLAY_SIZES
            for rise in DISPLAY_RISES
        ]
    if track.length < SHORT_LINE and (level := [t for t in sure if _may_continue(track, t)]):
        near = min(level, key=track.gap_to)
        others.append(replace(track, ys=near.header(track.xs), core=near.core))
    return others


def _may_continue(piece: Track, line: Track) -> bool:
    depth = (piece.middle - line.ys[0 if line.left > piece.left else -1]) / line.core
    alike = 1 / MOST_UNLIKE < line.core / piece.core < MOST_UNLIKE
    return bool(alike and LEVEL_DEPTHS[0] < depth < LEVEL_DEPTHS[1])
