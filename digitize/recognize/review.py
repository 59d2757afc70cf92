"""Judge readings: look again at the unsure ones, and drop those that are not text."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean, median

from digitize import script
from digitize.recognize.readings import Reading
from digitize.segment.header import SHORT_LINE, Track

#: A line whose aksharas are this sure on average needs no second look; a short one, whose
#: size is only a guess, must be surer.
SURE_LINE, SURE_SHORT_LINE = 0.88, 0.97
#: The other core heights to try, and how much surer a second reading must be.
OTHER_SIZES = (0.84, 1.2)
LEAST_GAIN = 0.02
#: The least mean confidence of text with at least so many aksharas, in the open and in a picture.
LEAST_CONFIDENCE = ((10, 0.45), (4, 0.65), (2, 0.75), (1, 0.8))
LEAST_IN_PICTURE = ((6, 0.88), (3, 0.96))
#: A lone letter or digit is text only within this factor of the body's size, or if very sure.
LIKE_BODY, VERY_SURE = 1.6, 0.98
#: What is this many times the body's size, and reads as nothing, is a drawing.
DRAWING = 2.5
#: Punctuation by itself is text only within this many cores of a line, and level with it.
PUNCTUATION_REACH = 6.0


def mean_confidence(reading: Reading) -> float:
    return fmean(reading.chances or [0])


def look_again(
    readings: list[Reading], read: Callable[[list[Track]], list[Reading]]
) -> list[Reading]:
    """Read unsure lines at other sizes, since a wrong core height is the commonest cause."""
    sure = [r.strip.track for r in readings if mean_confidence(r) >= SURE_SHORT_LINE]
    tries = [(n, track) for n, r in enumerate(readings) for track in _other_tracks(r, sure)]
    better = list(readings)
    for (n, _), other in zip(tries, read([track for _, track in tries]), strict=True):
        whole = len(other.chances) >= 0.75 * len(readings[n].chances)
        if whole and mean_confidence(other) > mean_confidence(better[n]) + LEAST_GAIN:
            better[n] = other
    return better


def _other_tracks(reading: Reading, sure: list[Track]) -> list[Track]:
    track = reading.strip.track
    short = track.length < SHORT_LINE
    if track.in_picture or mean_confidence(reading) >= (SURE_SHORT_LINE if short else SURE_LINE):
        return []
    others = [track.rescaled(size) for size in OTHER_SIZES if reading.words or not sure]
    # A short piece may belong on the header line of a sure line that is level with it.
    middle = track.ys[0] + track.core / 2
    level = [
        t
        for t in sure
        if short
        and 0.5 < t.core / track.core < 2
        and -0.2 < (middle - t.ys[0 if t.left > track.left else -1]) / t.core < 1.2
    ]
    if level:
        near = min(level, key=lambda t: max(t.left - track.right, track.left - t.right))
        others.append(replace(track, ys=near.header(track.xs), core=near.core))
    return others


def keep_text(readings: list[Reading]) -> list[Reading]:
    """The readings that are text, and not pictures, ornaments or dirt."""
    if len(readings) == 1:  # An image of one word or line: there is nothing else it could show.
        return [
            reading for reading in readings if mean_confidence(reading) > LEAST_CONFIDENCE[0][1]
        ]
    wordless = [reading.strip.track for reading in readings if not reading.words]
    readings = [_trim(reading) for reading in readings if reading.words]
    body = median([r.strip.track.core for r in readings for c in r.chances if c > 0.9] or [1.0])
    drawings = [track for track in wordless if track.core > DRAWING * body]
    kept = [r for r in readings if _is_sure_enough(r, body) and not _is_scrap(r, drawings)]
    worded = [reading for reading in kept if script.words(reading.text)]
    large = [r for r in worded if r.strip.track.core > LIKE_BODY * body]
    return [
        reading
        for reading in kept
        if (script.words(reading.text) or any(_is_beside(reading, other) for other in worded))
        and not any(_is_matra_of(reading, other) for other in large)
    ]


def _trim(reading: Reading) -> Reading:
    """Drop a scrap of a picture that was chained to either end of a line."""
    words, core = reading.words, reading.strip.track.core
    for end, inner in ((0, 1), (-1, -2)):
        if len(words) > 1 and len(words[end].aksharas) <= 2 and words[end].confidence < 0.35:
            gap = max(words[inner].left - words[end].right, words[end].left - words[inner].right)
            if gap > 1.2 * core:
                words = words[1:] if end == 0 else words[:-1]
    return replace(reading, words=words)


def _is_sure_enough(reading: Reading, body: float) -> bool:
    track, count, confidence = reading.strip.track, len(reading.chances), mean_confidence(reading)
    if count < 3 and not 1 / LIKE_BODY < track.core / body < LIKE_BODY:
        needed = VERY_SURE - 0.05 * (count - 1) * (track.core < body)  # Digits can be small.
        return confidence > needed and track.core > 0.45 * body and not track.in_picture
    limits = LEAST_IN_PICTURE if track.in_picture else LEAST_CONFIDENCE
    return any(count >= least and confidence > needed for least, needed in limits)


def _is_scrap(reading: Reading, drawings: list[Track]) -> bool:
    """A few unsure characters, within something large that read as nothing."""
    if len(reading.chances) > 4 or mean_confidence(reading) > VERY_SURE:
        return False
    track = reading.strip.track
    return any(
        d.left < track.left
        and track.right < d.right
        and -0.4 < (track.ys[0] - d.ys[0]) / d.core < 1.4
        for d in drawings
    )


def _is_beside(reading: Reading, other: Reading) -> bool:
    a, b = reading.strip.track, other.strip.track
    gap = max(a.left - b.right, b.left - a.right)
    level = abs(a.ys[0] + a.core / 2 - b.header(a.left) - b.core / 2) < b.core / 2
    return bool(level and a.core < 2 * b.core and 0 < gap < PUNCTUATION_REACH * b.core)


def _is_matra_of(reading: Reading, heading: Reading) -> bool:
    """A large heading's loose marks are as large as body text, and may be read as letters."""
    a, b = reading.strip.track, heading.strip.track
    depth = (a.ys[0] + a.core / 2 - b.header(a.left)) / b.core
    within = b.left - b.core / 2 < a.left and a.right < b.right + b.core / 2 and -0.7 < depth < 1.5
    return bool(within and a.core < 0.7 * b.core and len(reading.chances) <= 2)
