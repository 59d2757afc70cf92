"""Drop print that shows through from the other side of the leaf: it reads better in a mirror."""

from dataclasses import replace

import cv2

from digitize.ocr.detect.close_up import LOW_IMAGE
from digitize.ocr.detect.detection import Detector
from digitize.ocr.orientation import Lines
from digitize.ocr.prepare.frame import Frame, Pyramid
from digitize.ocr.recognize.legibility import legibility, native_chances
from digitize.ocr.recognize.readings import Reading, Recognizer, read_tracks

#: A line that reads with this confidence is on this side of the leaf.
SURE = 0.9
#: Unless it is under this many cores long, as many words read the same both ways.
SHORT = 8.0
#: If under this share of a page's lines are sure, they may all be so by chance.
BY_CHANCE = 0.15
#: Only print with under this share of the contrast of those lines, or of black on white, is tried.
FAINT = 0.6
#: The longest few faint lines are tried first.
SAMPLE = 4
#: They must be this many cores long in all: one word of poor handwriting proves nothing.
LEAST_SAMPLE = 25.0
#: A mirror must raise their evidence by this factor. Then only a line that it lowers as much stays.
MIRROR_GAIN = 1.25
#: And give this many sure aksharas a core: a blur that reads neither way is no show-through.
LEAST_EVIDENCE = 0.1


def without_show_through(lines: Lines, detector: Detector, recognizer: Recognizer) -> Lines:
    doubted, by_chance = _doubted(lines.readings)
    frame = lines.found.frame
    turn = _rotation_behind(frame, detector, recognizer) if doubted and by_chance else None
    if turn is None and not _gains_in_mirror(doubted[:SAMPLE], recognizer):
        return lines
    if turn not in (None, frame.rotation):  # It reads badly any way up, and was turned by chance.
        lines = Lines.of(detector.detect(frame.pyramid, turn), recognizer)
        doubted, _ = _doubted(lines.readings)
    behind = {
        id(reading)
        for reading, evidence in zip(doubted, _in_mirror(doubted, recognizer), strict=True)
        if _evidence(reading) < MIRROR_GAIN * (evidence + 1)
    }
    return Lines(lines.found, [reading for reading in lines.readings if id(reading) not in behind])


def _doubted(readings: list[Reading]) -> tuple[list[Reading], bool]:
    """The faint lines, longest first; and whether the page's sure ones may be so by chance."""
    contrasts = sorted(r.strip.contrast for r in readings if _is_sure(r))
    by_chance = len(contrasts) < BY_CHANCE * len(readings) or not contrasts
    faint = FAINT * (1 if by_chance else contrasts[-1 - len(contrasts) // 4])
    doubted = [r for r in readings if r.strip.contrast < faint and (by_chance or not _is_sure(r))]
    return sorted(doubted, key=lambda reading: -reading.track.length), by_chance


def _gains_in_mirror(sample: list[Reading], recognizer: Recognizer) -> bool:
    length = sum(reading.track.length for reading in sample)
    needed = max(MIRROR_GAIN * sum(map(_evidence, sample)), LEAST_EVIDENCE * length)
    return length >= LEAST_SAMPLE and sum(_in_mirror(sample, recognizer)) > needed


def _rotation_behind(frame: Frame, detector: Detector, recognizer: Recognizer) -> int | None:
    """How the leaf is turned, if the whole page reads surely in a mirror.

    Without one, the detector finds only scraps of what shows through.
    """
    if min(frame.pyramid[0].shape) < LOW_IMAGE:
        return None
    found = detector.detect(Pyramid(cv2.flip(frame.pyramid[0], 1)))
    longest = sorted(found.tracks, key=lambda track: -track.length)[:SAMPLE]
    sure = filter(_is_sure, read_tracks(recognizer, found.frame, longest))
    proven = sum(reading.track.length for reading in sure) > LEAST_SAMPLE
    return -found.frame.rotation % 360 if proven else None


def _is_sure(reading: Reading) -> bool:
    return legibility(reading) >= SURE and reading.track.length > SHORT


def _in_mirror(readings: list[Reading], recognizer: Recognizer) -> list[float]:
    strips = [replace(r.strip, image=r.strip.image[:, ::-1]) for r in readings]
    return list(map(_evidence, recognizer.read(strips)))


def _evidence(reading: Reading) -> float:
    """About how many aksharas it has that are sure."""
    return sum(chance**3 for chance in native_chances(reading))
