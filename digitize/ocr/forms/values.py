"""Read pieces of writing as lines, each at several sizes, and keep the surest reading."""

from collections.abc import Sequence

import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.track import Track
from digitize.ocr.forms.writing import MARGIN, Writing
from digitize.ocr.prepare.frame import Frame, Pyramid
from digitize.ocr.recognize.legibility import foreign_length
from digitize.ocr.recognize.readings import Reading, ReadWord, Recognizer
from digitize.ocr.recognize.strips import cut_strips

#: The header line is tried under each of these shares of the ink. Digits have none.
OVER_HEADER = (0.15, 0.3)
#: This share of the ink lies above the baseline.
OVER_BASELINE = 0.95
#: No core is less than this many pixels.
LEAST_CORE = 4
#: It is also tried at the fullest row of those that have less than this share of the ink above.
UPPER_PART = 0.55
#: Handwriting's core is hard to measure, so it is read at these factors of the measure.
SIZES = (0.87, 1.0, 1.17)


def read_writings(writings: Sequence[Writing], recognizer: Recognizer) -> list[list[ReadWord]]:
    """The words of each, with boxes on the sheet that it was lifted from."""
    return [surest(readings).words for readings in readings_of(writings, recognizer)]


def surest(readings: list[Reading]) -> Reading:
    # Writing that is measured wrongly can read, and surely, as another script.
    return max(readings, key=lambda reading: (not foreign_length(reading), reading.confidence))


def readings_of(
    writings: Sequence[Writing], recognizer: Recognizer, sizes: Sequence[float] = SIZES
) -> list[list[Reading]]:
    strips, counts = [], []
    for image, box in writings:
        tracks = _tracks(255 - image, box.left - MARGIN, box.top - MARGIN, sizes)
        to_image = np.array([[1.0, 0, MARGIN - box.left], [0, 1, MARGIN - box.top]])
        strips += cut_strips(Frame(Pyramid(image), to_image, tracks[0].core, 0, 0), tracks)
        counts.append(len(tracks))
    readings = iter(recognizer.read(strips))
    return [[next(readings) for _ in range(count)] for count in counts]


def _tracks(ink: Array, left: int, top: int, sizes: Sequence[float]) -> list[Track]:
    rows = ink.sum(axis=1, dtype=float)
    shares = rows.cumsum() / max(rows.sum(), 1)
    *plain, upper, baseline = shares.searchsorted(
        (*OVER_HEADER, UPPER_PART, OVER_BASELINE)
    ).tolist()
    fullest = int(np.convolve(rows, (1, 2, 1), "same")[: upper + 1].argmax())
    xs = np.array([left, left + ink.shape[1]], float)
    return [
        Track(
            left,
            left + ink.shape[1],
            xs,
            np.full(2, top + header + 0.5),
            max(baseline - header, LEAST_CORE) * size,
        )
        for header in sorted({fullest, *plain})
        for size in sizes
    ]
