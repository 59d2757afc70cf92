"""A chain's profile: straightened along its header line, how much ink each of its rows has."""

from typing import NamedTuple

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.chain import Chain

#: A chain is sampled in this many rows and columns to its size, this many sizes above and below.
ROWS, COLUMNS, REACH = 20, 10, 1.5
#: The header line is found again in every stretch of this many columns, of at most so many.
STRETCH, MOST_STRETCHES = 24, 1000
#: A stretch is shifted by up to this many rows, at this cost for the square of each.
MOST_SHIFT, SHIFT_COST = 7, 0.0012
#: Ink this many sizes from the middle belongs to other lines, and is not aligned.
OWN_REACH = 0.8
#: The gauge is told a chain's length up to this many sizes, and takes features about this value.
LONG, USUAL_FEATURE = 12, 0.4
_OFFSETS = (np.arange(2 * REACH * ROWS, dtype=np.float32) + 0.5) / ROWS - REACH
_SHIFTS = np.arange(-MOST_SHIFT, MOST_SHIFT + 1, dtype=np.float32)
_NEAR_MIDDLE = np.exp(-((_OFFSETS / OWN_REACH) ** 4))
#: A stretch's fit counts this much beside its neighbours', so that the line does not jump.
OWN_WEIGHT = 3


class Profile(NamedTuple):
    #: Points along the straightened chain's middle.
    xs: Array
    ys: Array
    #: Row by row, how much ink and how many strokes it has; and then its length.
    features: Array


def profiles_of(ink: Array, chains: list[Chain]) -> list[Profile]:
    xs, middles, sums = zip(*(_sample(ink, chain) for chain in chains), strict=True)
    counts = np.array([len(knots) for knots in xs])
    firsts = counts.cumsum() - counts
    rows = np.concatenate(sums, axis=1).reshape(2, len(_OFFSETS), -1)
    rows = rows.take(np.arange(-MOST_SHIFT, len(_OFFSETS) + MOST_SHIFT), axis=1, mode="clip")
    # By stretch, then ink or strokes, then shift, then row.
    shifted = np.lib.stride_tricks.sliding_window_view(
        np.ascontiguousarray(rows.transpose(2, 0, 1)), len(_OFFSETS), axis=2
    )
    best = _align(shifted[:, 0], firsts, counts)
    profiles = np.add.reduceat(shifted[np.arange(len(best)), :, best], firsts)
    profiles = np.sqrt(profiles / np.maximum(profiles.max(axis=2, keepdims=True), 1))
    lengths = np.log([min((chain.right - chain.left) / chain.size, LONG) for chain in chains]) / 3
    features = np.column_stack([profiles.reshape(len(chains), -1), lengths]) - USUAL_FEATURE
    shifts = np.split(_SHIFTS[best] / ROWS, firsts[1:])
    ys = (m + shift * c.size for m, shift, c in zip(middles, shifts, chains, strict=True))
    return list(map(Profile, xs, ys, features))


def _sample(ink: Array, chain: Chain) -> tuple[Array, Array, Array]:
    """The middle of each stretch; and a column for each, of its rows' ink and then strokes."""
    width = chain.right - chain.left
    stretches = min(max(1, round(width / chain.size * COLUMNS / STRETCH)), MOST_STRETCHES)
    step = width / (stretches * STRETCH)
    xs = np.arange(stretches * STRETCH, dtype=np.float32) * step + (chain.left + step / 2)
    middles = chain.middle(xs)
    rows = (_OFFSETS * chain.size - 0.5)[:, None] + middles
    patch = cv2.remap(ink, cv2.repeat(xs[None] - 0.5, len(rows), 1), rows, cv2.INTER_LINEAR)
    edges = cv2.absdiff(patch, cv2.copyMakeBorder(patch, 0, 0, 1, 0, cv2.BORDER_CONSTANT)[:, :-1])
    both = np.concatenate([patch, edges]).reshape(-1, STRETCH)
    sums = cv2.reduce(both, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32F).reshape(-1, stretches)
    knots = np.s_[STRETCH // 2 :: STRETCH]
    return xs[knots], middles[knots], sums


def _align(shifted: Array, firsts: Array, counts: Array) -> Array:
    """For each stretch, the index of the shift that best fits it to the rest of its chain."""
    stretches, owners = np.arange(len(shifted)), np.repeat(np.arange(len(counts)), counts)
    before = np.maximum(stretches - 1, firsts[owners])
    after = np.minimum(stretches + 1, (firsts + counts - 1)[owners])
    best = np.full(len(shifted), MOST_SHIFT)
    for _ in range(2):
        usual = np.add.reduceat(shifted[stretches, best], firsts) * _NEAR_MIDDLE
        fits = np.einsum("skr,sr->sk", shifted, usual[owners])
        scales = np.maximum(np.maximum.reduceat(fits.max(axis=1), firsts), 1)
        fits = fits / scales[owners, None] - SHIFT_COST * _SHIFTS**2
        best = (fits[before] + OWN_WEIGHT * fits + fits[after]).argmax(axis=1)
        best[before == after] = MOST_SHIFT
    return best
