"""Check by reading which way up a page is.

The detector tells level print from upright print well, and up from down less well.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from digitize.ocr.detect.detection import Detection, Detector
from digitize.ocr.recognize.legibility import legibility
from digitize.ocr.recognize.readings import Reading, Recognizer, read_tracks

#: A page that reads with this confidence is the right way up.
SURE_PAGE = 0.85
#: Any other is turned, if that raises its confidence by this much.
TURN_GAIN = 0.1
#: This many of its longest lines are first tried on their heads.
SAMPLE = 3
#: A line of more cores than this does not read surely by chance.
LONG_LINE = 8.0
#: Surely is with this confidence.
SURE_LINE = 0.95
#: Print of fewer cores in all than this says too little to be turned on its looks alone.
LITTLE_PRINT = 25

#: Turned, a page must show this share as much print as any other way. A scrap can read surely.
LEAST_SEEN = 0.2


class Lines(NamedTuple):
    """One way of seeing a page, and how it reads so."""

    found: Detection
    readings: list[Reading]

    @classmethod
    def of(cls, found: Detection, recognizer: Recognizer) -> "Lines":
        return cls(found, read_tracks(recognizer, found.frame, found.tracks))

    def merit(self) -> float:
        """A few long lines that read surely outweigh any number that cannot be read either way."""
        long = (r for r in self.readings if r.track.length > LONG_LINE)
        proof = _length([r for r in long if legibility(r) > SURE_LINE]) / LITTLE_PRINT
        return min(proof, 1) + sureness(self.readings) - TURN_GAIN * bool(self.found.frame.rotation)


def right_way_up(first: Lines, detector: Detector, recognizer: Recognizer) -> Lines:
    pyramid = first.found.frame.pyramid
    turned = (detector.detect(pyramid, turn) for turn in _other_rotations(*first, recognizer))
    views = [first, *(Lines.of(found, recognizer) for found in turned)]
    if len(views) == 1:
        return first
    needed = LEAST_SEEN * max(_length(view.readings) for view in views)
    fair = (v for v in views if not v.found.frame.rotation or _length(v.readings) >= needed)
    return max(fair, key=Lines.merit)


def sureness(readings: list[Reading]) -> float:
    """The mean legibility along the lines."""
    return sum(legibility(r) * r.track.length for r in readings) / (_length(readings) or 1)


def _other_rotations(
    found: Detection, readings: list[Reading], recognizer: Recognizer
) -> Iterator[int]:
    rotation, unsure = found.frame.rotation, sureness(readings) < SURE_PAGE
    little = _length(readings) < LITTLE_PRINT
    if rotation and (unsure or little):
        yield 0
    if unsure and rotation != 180 and (rotation or not little):
        sample = sorted(readings, key=lambda reading: -reading.track.length)[:SAMPLE]
        # A strip's core lies in its middle, so it is still there when the strip is turned.
        over = [replace(r.strip, image=r.strip.image[::-1, ::-1]) for r in sample]
        if sureness(recognizer.read(over)) > sureness(sample):
            yield (rotation + 180) % 360


def _length(readings: list[Reading]) -> float:
    return sum(reading.track.length for reading in readings)
