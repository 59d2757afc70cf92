"""Account for what looks like text and was not read. Sizes are in cores."""

import numpy as np

from digitize.arrays import Array, connected_groups
from digitize.ocr import strip
from digitize.ocr.detect.track import Track
from digitize.ocr.recognize.legibility import foreign_length
from digitize.ocr.recognize.readings import Reading

#: A stretch of a line this long, with no akshara in it, is wider than any word space.
LONGEST_SPACE = 3.5
#: It was passed over if this share of its columns holds some ink in the core, however pale.
INKED_SHARE = 0.6
#: Unread pieces this close beside, and above, one another are reported as one block.
BLOCK_GAPS = (2.5, 0.7)


def passed_over(reading: Reading) -> list[Track]:
    """The stretches of a line where there is ink and the recognizer gave nothing."""
    track, piece = reading.track, reading.strip
    if track.turn:
        return []
    rights = [track.left, *(word.right for word in reading.words)]
    lefts = [*(word.left for word in reading.words), track.right]
    stretches = []
    for start, end in zip(rights, lefts, strict=True):
        if end - start > LONGEST_SPACE * track.core:
            columns = slice(*piece.xs.searchsorted([start, end]))
            # Leaders and blanks to write on lie on the baseline, under these rows.
            core = piece.image[strip.OVER_HEADER : strip.BASELINE - strip.CORE // 4, columns]
            if core.size and (core.max(axis=0) > strip.INK // 4).mean() > INKED_SHARE:
                stretches.append(track.between(start, end))
    return stretches


def blocks_of(lost: list[Track]) -> Array:
    """Boxes round the lines that follow one another."""
    if not lost:
        return np.zeros((0, 4))
    boxes = np.array([track.box for track in lost])
    reach = np.outer([track.core for track in lost], BLOCK_GAPS)
    before = (boxes[:, None, :2] - reach[:, None] < boxes[None, :, 2:]).all(axis=2)
    groups = connected_groups(len(lost), *np.nonzero(before & before.T))
    blocks = (boxes[groups == group] for group in sorted(set(groups.tolist())))
    return np.array([(*b[:, :2].min(axis=0), *b[:, 2:].max(axis=0)) for b in blocks])


def share_unread(kept: list[Reading], gaps: list[Track], lost: list[Track]) -> float:
    """By length, so that a headline counts for its words and not its size. `gaps` lie in `kept`."""
    foreign = sum(map(foreign_length, kept))
    missing = sum(track.length for track in lost)
    whole = missing + sum(reading.track.length for reading in kept)
    return min(1.0, (missing + foreign + sum(track.length for track in gaps)) / (whole or 1))
