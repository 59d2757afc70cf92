"""Sort what was read into text, what looks like text but could not be read, and the rest.

Sizes are in cores.
"""

from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.smudges import find_smudges
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Frame
from digitize.ocr.prepare.sheet import sheet_at
from digitize.ocr.recognize.legibility import foreign_length, legibility, native_chances
from digitize.ocr.recognize.readings import Reading
from digitize.ocr.recognize.unread import blocks_of, passed_over, share_unread

#: A reading this sure is taken at its word, where its neighbours are in doubt.
SURE = 0.9
#: Text needs a confidence, times the detector's score, of this much.
LEAST_TRUST = 0.3
#: And this much more, shared among its aksharas, since a blot can pass for one or two. It is
#: doubled for handwriting, in which almost any stroke can.
SCRAP_TRUST = 0.25
#: And this much more within a picture.
PICTURE_TRUST = 0.25
#: Print that reads with this much less confidence than its page does is spoiled.
SPOILED = 0.17
#: With this much less, none of its text is worth keeping.
RUINED = 0.27
#: Half of SPOILED is enough, if the detector's score for the line is also this much lower.
DAMAGED = 0.03
#: Text has this many aksharas to a core, beyond a short piece's length. A smear gives fewer.
LEAST_DENSITY = 0.4
#: Amid print, poor writing on a ground under this share of its brightness is in a photograph.
PHOTOGRAPHED = 0.85
#: A line is in another script if this share of it is read so.
FOREIGN_LINE = 0.6
#: The detector's score for it must then be over this, since smears and noise are read so too.
CLEAR_PRINT = 0.83
#: And its words shorter than this, where a smear runs on.
FOREIGN_WORD = 8.0
#: A piece up to this long may be a speck, or a loose mark of another line.
SHORT = 3.0
#: It is a mark if its middle lies between these depths under that line's header line.
MARK_DEPTHS = (-0.35, 1.3)
#: The detector's score for what plainly looks like text.
LOOKS_LIKE_TEXT = 0.68
#: Where this many times as much is unread as was read, scraps will have read by chance.
MOSTLY_UNREAD = 1.5
#: An image whose shorter side is under this many of a line's cores is an image of that line.
CLOSE_UP = 8.0
#: That line is text if its score and its confidence add up to this, as noise's seldom do.
CLOSE_UP_TRUST = 1.1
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
    """Of the surer half of a page's lines."""

    confidence: float
    score: float
    ground: float
    printed: bool


def review(readings: list[Reading], found: Detection) -> Review:
    worded = [reading.track for reading in readings if reading.words]
    subject, usual = _subject(readings, found.frame), _usual(readings)
    kept, lost = [], []
    for reading in readings:
        if reading is not subject and (_is_litter(reading, worded) or _is_drawn(reading, found)):
            continue
        if reading is subject or _is_text(reading, usual):
            kept.append(reading)
        elif _looks_like_text(reading) and not _is_within(reading.track, found.pictures):
            lost.append(reading.track)
    if not subject:
        kept, lost = _without_scraps(*_with_smudges(kept, lost, found))
    gaps = [t for r in kept for t in ([r.track] if _is_half_read(r, usual) else passed_over(r))]
    blank = not (kept or lost or len(found.pictures) or _has_ink(found.frame))
    return Review(kept, blocks_of(lost + gaps), share_unread(kept, gaps, lost), blank)


def _subject(readings: list[Reading], frame: Frame) -> Reading | None:
    """The one word or line that an image shows. It may read poorly: there is nothing better."""
    if not readings:
        return None
    main = max(readings, key=lambda reading: reading.track.right - reading.track.left)
    close = min(frame.pyramid[0].shape) < CLOSE_UP * main.track.core * frame.zoom
    plain = main.track.score + legibility(main) > CLOSE_UP_TRUST and not main.track.in_picture
    return main if close and main.words and (plain or legibility(main) >= SURE) else None


def _usual(readings: list[Reading]) -> _Usual:
    lines = sorted((r for r in readings if r.track.length > SHORT), key=legibility)
    if not (surer := lines[(len(lines) - 1) // 2 :]):
        return _Usual(0, 0, 0, False)
    ground, written = median(r.strip.ground for r in surer), median(r.handwritten for r in surer)
    score = median(r.track.score for r in surer)
    return _Usual(median(map(legibility, surer)), score, ground, not written)


def _is_litter(reading: Reading, worded: list[Track]) -> bool:
    """A heading's loose matra, or a speck that passes for a stop with nothing else in its row."""
    piece = reading.track
    if piece.length > SHORT or piece.turn:
        return False
    x, width = (piece.left + piece.right) / 2, piece.right - piece.left
    stray = len(reading.chances) == 1 and not script.words(reading.text)
    for line in worded:
        within = line.left < x - width / 4 and x + width / 4 < line.right
        within = within and line.right - line.left > 1.5 * width
        if line is not piece and (within or stray):
            depth = (piece.middle - line.header(x)) / line.core
            if within and MARK_DEPTHS[0] < depth < MARK_DEPTHS[1]:
                return True
            stray = stray and not 0 < depth < 1
    return stray


def _is_drawn(reading: Reading, found: Detection) -> bool:
    """A picture's strokes pass for dandas, brackets and stops."""
    if not (len(found.pictures) and _is_within(reading.track, found.pictures)):
        return False
    return 2 * len("".join(script.words(reading.text))) < len(reading.text)


def _is_text(reading: Reading, usual: _Usual) -> bool:
    track, confidence = reading.track, reading.confidence
    if foreign := foreign_length(reading):
        if foreign > FOREIGN_LINE * track.length:
            in_words = foreign < FOREIGN_WORD * len(reading.words)
            return in_words and track.score > CLEAR_PRINT and not track.in_picture
        confidence = fmean(native_chances(reading) or [0])
    needed = LEAST_TRUST + PICTURE_TRUST * track.in_picture
    # A lone digit's band is too small to score well, so a sure reading makes up for that.
    score = max(track.score, LOOKS_LIKE_TEXT) if confidence >= SURE else track.score
    scrap = SCRAP_TRUST * (1 + reading.handwritten)
    if not reading.words or confidence * score < needed + scrap / len(reading.chances):
        return False
    if (
        confidence < SURE
        and len(reading.chances) < LEAST_DENSITY * (track.length - SHORT) - foreign
    ):
        return False
    spoiled = reading.handwritten or confidence < usual.confidence - SPOILED
    darker = reading.strip.ground < PHOTOGRAPHED * usual.ground and not track.light
    if spoiled and darker and usual.printed:
        return False
    return track.length <= SHORT or confidence > usual.confidence - RUINED


def _is_half_read(reading: Reading, usual: _Usual) -> bool:
    """A damaged line that still gives some of its text, which is kept, but cannot be relied on."""
    track = reading.track
    # Handwriting always scores lower than the print beside it.
    damaged = track.score < usual.score - DAMAGED and not reading.handwritten
    doubted = reading.confidence < usual.confidence - SPOILED / (1 + damaged)
    return doubted and track.length > 3 * SHORT


def _looks_like_text(reading: Reading) -> bool:
    track = reading.track
    if track.length > SHORT:
        return track.score > LOOKS_LIKE_TEXT or not track.in_picture
    return track.score > LOOKS_LIKE_TEXT and not track.in_picture and bool(reading.words)


def _is_within(track: Track, pictures: Array) -> bool:
    """Lettering that cannot be read, such as an emblem's motto, is part of its picture."""
    box = np.array(track.box)
    return bool(((pictures[:, :2] < box[:2]) & (box[2:] < pictures[:, 2:])).all(axis=1).any())


def _with_smudges(
    kept: list[Reading], lost: list[Track], found: Detection
) -> tuple[list[Reading], list[Track]]:
    """A smudge takes the place of the shorter pieces that were found in it."""
    solid = [r for r in kept if r.track.length > SHORT or r.track.score > LOOKS_LIKE_TEXT]
    for smudge in find_smudges(found, [reading.track for reading in solid]):
        if not any(smudge.overlaps(track) and track.length > smudge.length for track in lost):
            lost = [*(t for t in lost if not smudge.overlaps(t)), smudge]
            kept = [r for r in kept if any(r is s for s in solid) or not smudge.overlaps(r.track)]
    return kept, lost


def _without_scraps(kept: list[Reading], lost: list[Track]) -> tuple[list[Reading], list[Track]]:
    if sum(t.length for t in lost) <= MOSTLY_UNREAD * sum(r.track.length for r in kept):
        return kept, lost
    sound = [legibility(r) >= SURE and r.track.score > LOOKS_LIKE_TEXT for r in kept]
    scraps = [r.track for r, keep in zip(kept, sound, strict=True) if not keep]
    return [r for r, keep in zip(kept, sound, strict=True) if keep], lost + scraps


def _has_ink(frame: Frame) -> bool:
    level = (max(frame.pyramid[0].shape) // INK_SEARCH_SIDE).bit_length()
    return sheet_at(frame.pyramid, level, 0, straighten=False).has_ink
