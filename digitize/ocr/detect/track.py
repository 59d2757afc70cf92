"""Where one line lies."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from digitize.arrays import Array

#: A line's ink, with its matras, reaches about this many cores above and below its core.
MATRA_REACH = 0.4


@dataclass(frozen=True)
class Track:
    left: float
    right: float
    #: Points along the header line.
    xs: Array
    ys: Array
    core: float
    in_picture: bool = False
    #: It is printed light on a dark ground.
    light: bool = False
    #: The detector's chance that it is a line.
    score: float = 1.0
    #: Degrees counter-clockwise from the rest of the page. A turned line's track is a level
    #: stand-in, one core high, at its foot.
    turn: int = 0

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

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom, with room for matras."""
        reach = MATRA_REACH * self.core
        return self.left, min(self.ys) - reach, self.right, max(self.ys) + self.core + reach

    def gap_to(self, other: "Track") -> float:
        """Less than nothing, where they overlap."""
        return max(self.left - other.right, other.left - self.right)

    def overlaps(self, other: "Track") -> bool:
        """Whether the two share a stretch of one line."""
        if self.gap_to(other) > -min(self.core, other.core):
            return False
        x = (max(self.left, other.left) + min(self.right, other.right)) / 2
        apart = self.header(x) + self.core / 2 - other.header(x) - other.core / 2
        return bool(abs(apart) < (self.core + other.core) / 2)

    def rescaled(self, factor: float) -> "Track":
        return replace(self, core=self.core * factor)

    def between(self, left: float, right: float) -> "Track":
        xs = np.concatenate([[left], self.xs[(left < self.xs) & (self.xs < right)], [right]])
        return replace(self, left=left, right=right, xs=xs, ys=self.header(xs))
