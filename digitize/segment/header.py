"""Follow a chain's header line, and measure its core.

The measure is a small regression on the chain's profile, the gauge. It also places English and
numbers, which have no header line, where the line network expects them.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from digitize.arrays import Array
from digitize.modelfile import SHIPPED, ModelFile
from digitize.prepare.sheet import weighted_quantile
from digitize.segment.chains import Chain

GAUGE = SHIPPED / "parts" / "gauge.model"
#: A chain is sampled in this many rows to its size, from 1.5 sizes above its middle to 1.5 below.
ROWS = 20
_OFFSETS = (np.arange(3 * ROWS, dtype=np.float32) + 0.5) / ROWS - 1.5
#: The header line is found again in every stretch of this many columns, a tenth of a size each.
STRETCH = 24
_SHIFTS = np.arange(-7, 8)
_SHIFTED = np.clip(np.arange(len(_OFFSETS)) + _SHIFTS[:, None], 0, len(_OFFSETS) - 1)
_NEAR_MIDDLE = np.exp(-((_OFFSETS / 0.8) ** 4))
_SHIFT_COST = (0.0012 * _SHIFTS[:, None] ** 2).astype(np.float32)
_WITH_NEIGHBOURS = np.array([[0.5, 1.5, 0.5]], np.float32)
#: A line shorter than this many cores cannot be measured as well, and takes the size of the
#: body text if its own is within this factor of that.
SHORT_LINE, LIKE_BODY = 7.0, 1.15


@dataclass(frozen=True)
class Track:
    """Where a line lies on the sheet."""

    left: float
    right: float
    #: Points along the header line.
    xs: Array
    ys: Array
    core: float
    in_picture: bool

    @property
    def length(self) -> float:
        """In cores."""
        return (self.right - self.left) / self.core

    def header(self, xs: ArrayLike) -> Array:
        return np.asarray(np.interp(np.asarray(xs), self.xs, self.ys))

    def rescaled(self, factor: float) -> "Track":
        return replace(self, core=self.core * factor)


class Profile(NamedTuple):
    #: Points along the straightened chain's middle.
    xs: Array
    ys: Array
    #: Row by row, how much ink and how many strokes it has; and then its length.
    features: Array


def follow(ink: Array, chains: list[Chain]) -> list[Track]:
    if not chains:
        return []
    profiles = [profile_of(ink, chain) for chain in chains]
    bands = _gauge(np.array([profile.features for profile in profiles])).tolist()
    tracks = [
        Track(c.left, c.right, p.xs, p.ys + top * c.size, max(core, 0.3) * c.size, c.in_picture)
        for c, p, (top, core) in zip(chains, profiles, bands, strict=True)
    ]
    lengths = np.array([track.length * (track.length > SHORT_LINE) for track in tracks])
    if not lengths.any():
        return tracks
    body = weighted_quantile(np.array([track.core for track in tracks]), lengths, 0.5)
    return [
        replace(track, core=body)
        if not length and 1 / LIKE_BODY < body / track.core < LIKE_BODY
        else track
        for track, length in zip(tracks, lengths, strict=True)
    ]


def profile_of(ink: Array, chain: Chain) -> Profile:
    length = (chain.right - chain.left) / chain.size
    stretches = min(max(1, round(length * 10 / STRETCH)), 1000)
    step = (chain.right - chain.left) / (stretches * STRETCH)
    xs = chain.left + (np.arange(stretches * STRETCH, dtype=np.float32) + 0.5) * step
    middles = chain.middle(xs).astype(np.float32)
    rows = (middles - 0.5) + _OFFSETS[:, None] * np.float32(chain.size)
    patch = cv2.remap(ink, cv2.repeat(xs[None] - 0.5, len(rows), 1), rows, cv2.INTER_LINEAR)
    edges = cv2.absdiff(patch, cv2.copyMakeBorder(patch, 0, 0, 1, 0, cv2.BORDER_CONSTANT)[:, :-1])
    both = np.concatenate([patch, edges]).reshape(-1, STRETCH)
    sums = cv2.reduce(both, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32F).reshape(2, -1, stretches)
    best = _align(sums[0])
    profiles = sums[:, _SHIFTED[best].T, np.arange(stretches)].sum(axis=2)
    profiles = np.sqrt(profiles / np.maximum(profiles.max(axis=1, keepdims=True), 1))
    knots = np.s_[STRETCH // 2 :: STRETCH]
    features = np.append(profiles, np.log(min(length, 12)) / 3) - 0.4
    return Profile(xs[knots], middles[knots] + _SHIFTS[best] * chain.size / ROWS, features)


def _align(density: Array) -> Array:
    """For each stretch, the index of the shift that best fits it to the rest of the line."""
    best = np.full(density.shape[1], len(_SHIFTS) // 2)
    if len(best) < 2:
        return best
    shifted = density[_SHIFTED]
    for _ in range(2):
        usual = shifted[best, :, np.arange(len(best))].sum(axis=0) * _NEAR_MIDDLE
        fits = usual @ shifted
        fits = fits / max(float(fits.max()), 1) - _SHIFT_COST
        best = cv2.filter2D(fits, -1, _WITH_NEIGHBOURS, borderType=cv2.BORDER_REPLICATE).argmax(
            axis=0
        )
    return best


def _gauge(features: Array) -> Array:
    """The header line's offset from the middle, and the core, both in sizes."""
    *hidden, last = _gauge_layers()
    for layer in hidden:
        features = np.maximum(features @ layer[:-1] + layer[-1], 0)
    return np.asarray(features @ last[:-1] + last[-1])


@cache
def _gauge_layers() -> list[Array]:
    file = ModelFile(GAUGE)
    return [file[name].astype(float) for name in file.settings["layers"]]
