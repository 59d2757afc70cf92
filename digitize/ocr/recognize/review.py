"""Keep the readings that are text, and not pictures, ornaments or dirt. Sizes are in cores."""

from dataclasses import replace
from itertools import compress
from statistics import median
from string import ascii_letters

from digitize import script
from digitize.ocr.detect.header import Track
from digitize.ocr.recognize.readings import Reading

#: The least mean confidence of text with at least so many aksharas, in the open and in a picture.
LEAST_CONFIDENCE = ((10, 0.45), (4, 0.65), (2, 0.75), (1, 0.8))
LEAST_IN_PICTURE = ((6, 0.88), (3, 0.96))
#: The body's size is that of the aksharas which are this sure.
SURE = 0.9
#: Up to this many aksharas are text only within this factor of the body's size, or if very sure.
FEW, LIKE_BODY, VERY_SURE = 2, 1.6, 0.98
#: Digits can be small: two may be this much less sure, down to this share of the body's size.
SMALL_PAIR_ALLOWANCE, SMALLEST = 0.05, 0.45
#: Curls and corners pass for Latin letters: one alone is text only down to this share.
SMALLEST_LETTER = 0.75
#: A few aksharas this unsure, and this far from the rest of their line, are a scrap.
SCRAP_CONFIDENCE, SCRAP_GAP = 0.35, 1.2
#: What is this many times the body's size, and reads as nothing, is a drawing. Its scraps have
#: up to this many aksharas, and lie between these depths under its top.
DRAWING, LONGEST_SCRAP, DRAWING_DEPTHS = 2.5, 4, (-0.4, 1.4)
#: Punctuation by itself is text only this near to a line, level with it, and at most this large.
PUNCTUATION_REACH, LARGEST_PUNCTUATION = 6.0, 2.0
#: A heading's loose matras are this small, and lie between these depths under its header line.
LARGEST_MATRA, MATRA_DEPTHS = 0.7, (-0.7, 1.5)


def keep_text(readings: list[Reading]) -> list[Reading]:
    if len(readings) == 1:  # An image of one word or line: there is nothing else it could show.
        return [reading for reading in readings if reading.confidence > LEAST_CONFIDENCE[0][1]]
    wordless = [reading.track for reading in readings if not reading.words]
    readings = [_trim(reading) for reading in readings if reading.words]
    body = median([r.track.core for r in readings for c in r.chances if c > SURE] or [1.0])
    drawings = [track for track in wordless if track.core > DRAWING * body]
    kept = [r for r in readings if _is_sure_enough(r, body) and not _is_scrap(r, drawings)]
    worded = [any(script.words(word.text) for word in reading.words) for reading in kept]
    lines = [reading.track for reading in compress(kept, worded)]
    headings = [track for track in lines if track.core > LIKE_BODY * body]
    return [
        reading
        for reading, has_words in zip(kept, worded, strict=True)
        if (has_words or any(_is_beside(reading.track, line) for line in lines))
        and not any(_is_matra_of(reading, heading) for heading in headings)
    ]


def _trim(reading: Reading) -> Reading:
    """Drop a scrap of a picture that was chained to either end of a line."""
    words = reading.words
    for end, inner in ((0, 1), (-1, -2)):
        word = words[end]
        if len(words) > 1 and len(word.aksharas) <= FEW and word.confidence < SCRAP_CONFIDENCE:
            gap = max(words[inner].left - word.right, word.left - words[inner].right)
            if gap > SCRAP_GAP * reading.track.core:
                words = words[1:] if end == 0 else words[:-1]
    return reading if words is reading.words else replace(reading, words=words)


def _is_sure_enough(reading: Reading, body: float) -> bool:
    track, count = reading.track, len(reading.chances)
    if count == 1 and reading.text in ascii_letters and track.core < SMALLEST_LETTER * body:
        return False
    if count <= FEW and not 1 / LIKE_BODY < track.core / body < LIKE_BODY:
        needed = VERY_SURE - SMALL_PAIR_ALLOWANCE * (count > 1 and track.core < body)
        return reading.confidence > needed and track.core > SMALLEST * body and not track.in_picture
    limits = LEAST_IN_PICTURE if track.in_picture else LEAST_CONFIDENCE
    return any(count >= least and reading.confidence > needed for least, needed in limits)


def _is_scrap(reading: Reading, drawings: list[Track]) -> bool:
    """A few unsure characters, within something large that read as nothing."""
    if len(reading.chances) > LONGEST_SCRAP or reading.confidence > VERY_SURE:
        return False
    track, (highest, lowest) = reading.track, DRAWING_DEPTHS
    around = (d for d in drawings if d.left < track.left and track.right < d.right)
    return any(highest < (track.ys[0] - d.ys[0]) / d.core < lowest for d in around)


def _is_beside(marks: Track, line: Track) -> bool:
    near = 0 < marks.gap_to(line) < PUNCTUATION_REACH * line.core
    return near and marks.core < LARGEST_PUNCTUATION * line.core and 0 < _depth(marks, line) < 1


def _is_matra_of(reading: Reading, heading: Track) -> bool:
    """A large heading's loose marks are as large as body text, and may be read as letters."""
    track, margin = reading.track, heading.core / 2
    if len(reading.chances) > FEW or track.core >= LARGEST_MATRA * heading.core:
        return False
    within = heading.left - margin < track.left and track.right < heading.right + margin
    return within and MATRA_DEPTHS[0] < _depth(track, heading) < MATRA_DEPTHS[1]


def _depth(piece: Track, line: Track) -> float:
    """How far a piece's middle lies under a line's header line."""
    return float(piece.middle - line.header(piece.left)) / line.core
