"""Follow a chain's header line, and measure its core.

The measure is a small regression on the chain's profile, the gauge. It also places English and
numbers, which have no header line, where the line network expects them.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from digitize.arrays import Array, weighted_quantile
from digitize.networks.modelfile import SHIPPED, ModelFile
from digitize.ocr.detect.chain import Chain
from digitize.ocr.detect.profiles import profiles_of

GAUGE = SHIPPED / "parts" / "gauge.model"
#: No core is less than this share of its chain's size.
LEAST_CORE = 0.3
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

    def header(self, xs: Any) -> Any:
        return np.interp(xs, self.xs, self.ys)

    @property
    def middle(self) -> float:
        """Half way down its core, at its left end."""
        return float(self.ys[0]) + self.core / 2

    def gap_to(self, other: "Track") -> float:
        """Less than nothing, where they overlap."""
        return max(self.left - other.right, other.left - self.right)

    def rescaled(self, factor: float) -> "Track":
        return replace(self, core=self.core * factor)


def follow(ink: Array, chains: list[Chain]) -> list[Track]:
    if not chains:
        return []
    profiles = profiles_of(ink, chains)
    bands = _gauge(np.array([profile.features for profile in profiles])).tolist()
    tracks = [
        Track(
            c.left, c.right, p.xs, p.ys + top * c.size, max(core, LEAST_CORE) * c.size, c.in_picture
        )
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
