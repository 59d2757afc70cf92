"""Sort what was read into text, what looks like text but could not be read, and the rest.

Sizes are in cores.
"""

from dataclasses import dataclass
from typing import NamedTuple

from digitize import script
from digitize.arrays import Array
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Pyramid
from digitize.ocr.prepare.sheet import sheet_at
from digitize.ocr.recognize.readings import Reading
from digitize.ocr.recognize.unread import blocks_of, passed_over, share_unread

#: A reading this sure is text, on any ground and beside any other.
SURE = 0.9
#: Text needs a confidence, times the detector's score, of this much.
LEAST_TRUST = 0.3
#: And this much more, shared among its aksharas, since a blot can pass for one or two.
SCRAP_TRUST = 0.25
#: And this much more within a picture.
PICTURE_TRUST = 0.25
#: Print that reads with this much less confidence than its page does is spoiled.
SPOILED = 0.17
#: Unsure writing on a ground under this share of the page's brightness is in a photograph.
PHOTOGRAPHED = 0.85
#: A piece up to this long may be a loose mark of another line, or a speck.
LONGEST_MARK = 3.0
#: It is a mark if its middle lies between these depths under that line's header line.
MARK_DEPTHS = (-0.35, 1.3)
#: What was not read is reported if the detector's score for it is over this.
LOOKS_LIKE_TEXT = 0.62
#: Where more than this share of a page is unread, a little of it will read by chance.
MOSTLY_UNREAD = 0.6
#: There, up to this many aksharas are text only if the detector is sure of them too.
SCRAP = 6
#: An image whose shorter side is under this many of a line's cores is an image of that line.
CLOSE_UP = 8.0
#: A page is searched for ink with its longer side under this many pixels.
INK_SEARCH_SIDE = 1300


@dataclass(frozen=True)
class Review:
    readings: list[Reading]
    #: What looks like text but was not read, as rows of left, top, right and bottom.
    unread: Array
    #: Its share, 0 to 1, of all that looks like text, with the words in other scripts.
    unread_share: float
    #: There is no ink at all.
    blank: bool


class _Usual(NamedTuple):
    """Of the better part of a page's lines."""

    confidence: float
    ground: float


def review(readings: list[Reading], found: Detection) -> Review:
    tracks = [reading.track for reading in readings if reading.words]
    readings = [reading for reading in readings if not _is_mark(reading.track, tracks)]
    usual, subject = _usual(readings), _subject(readings, found)
    kept, lost = [], []
    for reading in readings:
        if _is_stray_sign(reading, readings) and reading is not subject:
            continue
        if reading is subject or _is_text(reading, usual):
            kept.append(reading)
            lost += passed_over(reading)
        elif _looks_like_text(reading):
            lost.append(reading.track)
    if sum(t.length for t in lost) > MOSTLY_UNREAD * sum(r.track.length for r in readings):
        lost += [r.track for r in kept if not _is_sound(r) and r is not subject]
        kept = [r for r in kept if _is_sound(r) or r is subject]
    blank = not (kept or lost or len(found.pictures) or _has_ink(found.frame.pyramid))
    return Review(kept, blocks_of(lost), share_unread(kept, lost), blank)


def _usual(readings: list[Reading]) -> _Usual:
    lines = [reading for reading in readings if reading.track.length > LONGEST_MARK]
    if not lines:
        return _Usual(0, 0)
    typical = sorted(lines, key=lambda line: -line.confidence)[: len(lines) // 2 + 1]
    grounds = sorted(line.strip.ground for line in typical)
    return _Usual(typical[len(typical) // 2].confidence, grounds[len(grounds) // 2])


def _subject(readings: list[Reading], found: Detection) -> Reading | None:
    """The one word or line that an image shows. However it reads, there is nothing better."""
    if not readings:
        return None
    main = max(readings, key=lambda reading: reading.track.right - reading.track.left)
    track, frame = main.track, found.frame
    close = min(frame.pyramid[0].shape) < CLOSE_UP * track.core * frame.zoom
    return (
        main
        if close and main.words and not track.in_picture and track.score > LOOKS_LIKE_TEXT
        else None
    )


def _is_text(reading: Reading, usual: _Usual) -> bool:
    track, confidence = reading.track, reading.confidence
    needed = LEAST_TRUST + PICTURE_TRUST * track.in_picture
    if not reading.words or confidence * track.score < needed + SCRAP_TRUST / len(reading.chances):
        return False
    if confidence >= SURE or track.length <= LONGEST_MARK:
        return True
    if usual.confidence >= SURE and reading.strip.ground < PHOTOGRAPHED * usual.ground:
        return False
    return reading.handwritten or confidence > usual.confidence - SPOILED


def _is_sound(reading: Reading) -> bool:
    return reading.confidence >= SURE and (
        len(reading.chances) > SCRAP or reading.track.score > SURE
    )


def _looks_like_text(reading: Reading) -> bool:
    track = reading.track
    if track.length <= LONGEST_MARK:
        return bool(reading.words) and track.score > LOOKS_LIKE_TEXT and not track.in_picture
    return not track.in_picture or track.score > LOOKS_LIKE_TEXT


def _is_mark(mark: Track, lines: list[Track]) -> bool:
    """A large heading's loose matras are as large as body text, and may be found as lines."""
    if mark.length > LONGEST_MARK or mark.turn:
        return False
    x, width = (mark.left + mark.right) / 2, mark.right - mark.left
    return any(
        line.left < x - width / 4
        and x + width / 4 < line.right
        and line.right - line.left > 1.5 * width
        and MARK_DEPTHS[0] < (mark.middle - line.header(x)) / line.core < MARK_DEPTHS[1]
        for line in lines
    )


def _is_stray_sign(reading: Reading, readings: list[Reading]) -> bool:
    """A speck passes for a stop or a dash, which is text only in a row with something else."""
    if (
        len(reading.chances) != 1
        or script.words(reading.text)
        or reading.track.length > LONGEST_MARK
    ):
        return False
    sign = reading.track
    others = (r.track for r in readings if r is not reading and r.words)
    return not any(0 < (sign.middle - t.header(sign.left)) / t.core < 1 for t in others)


def _has_ink(pyramid: Pyramid) -> bool:
    level = (max(pyramid[0].shape) // INK_SEARCH_SIDE).bit_length()
    return sheet_at(pyramid, level, 0, straighten=False).has_ink
