"""Histograms of oriented gradients for a batch of glyphs."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from digitize.arrays import Array

#: So that the votes fit the cache.
_BATCH = 16
#: A smooth cell's spread, in cells.
SPREAD = 0.55
#: Where L2-Hys clips.
CLIP = 0.2
_EPSILON = 1e-5


def hog(glyphs: Array, cell: int = 4, bins: int = 8, smooth: bool = True) -> Array:
    """One row of features a glyph.

    With `smooth`, bins are signed, a vote is shared between bins and cells, and the square root
    is taken. Without, it is Dalal and Triggs's: unsigned bins, and 2 x 2 blocks under L2-Hys.
    """
    starts = range(0, len(glyphs), _BATCH)
    return np.concatenate([_hog(glyphs[n : n + _BATCH], cell, bins, smooth) for n in starts])


def _hog(glyphs: Array, cell: int, bins: int, smooth: bool) -> Array:
    down, across = np.zeros((2, *glyphs.shape), np.float32)
    down[:, 1:-1] = glyphs[:, 2:] - glyphs[:, :-2]
    across[:, :, 1:-1] = glyphs[:, :, 2:] - glyphs[:, :, :-2]
    strength, turn = np.sqrt(down**2 + across**2), np.arctan2(down, across) / np.float32(np.pi)
    pixels, centres = np.arange(glyphs.shape[1]), np.arange(glyphs.shape[1] // cell)[:, None]
    each_bin = np.arange(bins, dtype=np.float32)[:, None, None, None]
    if smooth:
        votes = turn * (bins / 2) + (bins / 2 - each_bin)
        for offset in (bins / 2, bins / 2 - 1):  # Twice folded, it is 1 at a bin and 0 at the next.
            np.subtract(np.abs(votes, out=votes), offset, out=votes)
        np.multiply(np.maximum(votes, 0, out=votes), strength, out=votes)
        pool = np.exp(-0.5 * ((pixels + 0.5 - (centres + 0.5) * cell) / (SPREAD * cell)) ** 2)
    else:
        votes = (np.floor(turn % 1 * bins) == each_bin) * strength
        pool = (pixels // cell == centres) / cell
    pool = pool.astype(np.float32)
    across_pooled = (votes.reshape(-1, len(pixels)) @ pool.T).reshape(*votes.shape[:3], -1)
    cells = (pool @ across_pooled).transpose(1, 2, 3, 0)
    if smooth:
        return _unit(np.sqrt(cells).reshape(len(glyphs), -1))
    blocks = sliding_window_view(cells, (2, 2), (1, 2)).transpose(0, 1, 2, 4, 5, 3)
    blocks = blocks.reshape(len(glyphs), -1, 4 * bins)
    return _unit(np.minimum(_unit(blocks), CLIP)).reshape(len(glyphs), -1)


def _unit(rows: Array) -> Array:
    return rows / np.sqrt(np.square(rows).sum(axis=-1, keepdims=True) + _EPSILON**2)
