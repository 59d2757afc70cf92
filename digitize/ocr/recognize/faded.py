"""Follow a faded line to its ends. The detector takes parts of one for show-through.

Sizes are in cores.
"""

from itertools import pairwise
from statistics import median

from digitize.ocr.detect.track import Track
from digitize.ocr.recognize.legibility import legibility, native_chances
from digitize.ocr.recognize.readings import Reading
from digitize.ocr.recognize.second_look import SURE_LINE, Read
from digitize.ocr.show_through import FAINT

#: The detector's score for a piece that it may have seen only in part is under this.
WEAK = 0.8
#: A piece must be this long for its reading to show that it is print.
LEAST_PIECE = 2.5
#: A line ends at a gap this wide, which may be a gutter.
WIDEST_SPACE = 2.0
#: It is read this far beyond its first and last words, and stops this far short of dark print.
REACH = 0.5


def follow_faded(readings: list[Reading], read: Read) -> list[Reading]:
    faint = FAINT * max((reading.strip.contrast for reading in readings), default=0)
    pieces = [r for r in readings if r.strip.contrast < faint and _may_go_on(r)]
    for piece in sorted(pieces, key=lambda reading: -reading.track.length):
        if not any(piece is reading for reading in readings):
            continue
        (row,) = read([_row_of(piece.track, readings, faint)])
        if not (track := _stretch_with(piece.track, row)):
            continue
        (whole,) = read([track])
        rest = [reading for reading in readings if not track.overlaps(reading.track)]
        replaced = sum(len(r.chances) for r in readings) - sum(len(r.chances) for r in rest)
        if legibility(whole) > SURE_LINE and len(whole.chances) > replaced:
            readings = [*rest, whole]
    return readings


def _may_go_on(reading: Reading) -> bool:
    """Its ends may be in the middle of letters, and read badly."""
    weak = reading.track.score < WEAK and reading.track.length > LEAST_PIECE
    return weak and median(native_chances(reading) or [0]) > SURE_LINE


def _row_of(piece: Track, readings: list[Reading], faint: float) -> Track:
    """Carried on both ways to darker print, or else as far as the page's lines go."""
    tracks, reach = [reading.track for reading in readings], REACH * piece.core
    row = piece.between(min(t.left for t in tracks) - reach, max(t.right for t in tracks) + reach)
    dark = [r.track for r in readings if r.strip.contrast >= faint and row.overlaps(r.track)]
    lefts = (min(t.right + reach, piece.left) for t in dark if t.left < piece.left)
    rights = (max(t.left - reach, piece.right) for t in dark if t.right > piece.right)
    return row.between(max(lefts, default=row.left), min(rights, default=row.right))


def _stretch_with(piece: Track, row: Reading) -> Track | None:
    """The run of words that the piece is in, if that is longer than it."""
    if not row.words:
        return None
    gaps = [
        (a.right, b.left)
        for a, b in pairwise(row.words)
        if b.left - a.right > WIDEST_SPACE * piece.core
    ]
    reach = REACH * piece.core
    left = max((end for start, end in gaps if start < piece.left), default=row.words[0].left)
    right = min((start for start, end in gaps if end > piece.right), default=row.words[-1].right)
    if left > piece.left - reach and right < piece.right + reach:
        return None
    return piece.between(min(left - reach, piece.left), max(right + reach, piece.right))
