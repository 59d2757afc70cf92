"""Drop print that shows through from the other side of the leaf: it reads better in a mirror."""

from dataclasses import replace

from digitize.ocr.recognize.legibility import legibility, native_chances
from digitize.ocr.recognize.readings import Reading, Recognizer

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


def without_show_through(readings: list[Reading], recognizer: Recognizer) -> list[Reading]:
    contrasts = sorted(r.strip.contrast for r in readings if _is_sure(r))
    by_chance = len(contrasts) < BY_CHANCE * len(readings) or not contrasts
    faint = FAINT * (1 if by_chance else contrasts[-1 - len(contrasts) // 4])
    doubted = [r for r in readings if r.strip.contrast < faint and (by_chance or not _is_sure(r))]
    doubted.sort(key=lambda reading: -reading.track.length)
    sample = doubted[:SAMPLE]
    if (length := sum(reading.track.length for reading in sample)) < LEAST_SAMPLE:
        return readings
    mirrored = _in_mirror(sample, recognizer)
    if sum(mirrored) <= max(MIRROR_GAIN * sum(map(_evidence, sample)), LEAST_EVIDENCE * length):
        return readings
    mirrored += _in_mirror(doubted[SAMPLE:], recognizer)
    behind = {
        id(reading)
        for reading, evidence in zip(doubted, mirrored, strict=True)
        if _evidence(reading) < MIRROR_GAIN * (evidence + 1)
    }
    return [reading for reading in readings if id(reading) not in behind]


def _is_sure(reading: Reading) -> bool:
    return legibility(reading) >= SURE and reading.track.length > SHORT


def _in_mirror(readings: list[Reading], recognizer: Recognizer) -> list[float]:
    strips = [replace(r.strip, image=r.strip.image[:, ::-1]) for r in readings]
    return list(map(_evidence, recognizer.read(strips)))


def _evidence(reading: Reading) -> float:
    """About how many aksharas it has that are sure."""
    return sum(chance**3 for chance in native_chances(reading))
