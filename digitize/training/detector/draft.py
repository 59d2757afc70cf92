"""The choices that hold for one made-up page, of which the canvas shows a part."""

import math
import random

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.training.detector.canvas import Canvas, Pen
from digitize.training.detector.font import Font
from digitize.training.detector.labels import SIDE
from digitize.training.detector.stock import KINDS, Stock

#: In pixels. It is too small to place well, but must be noticed, to be looked at closer.
LEAST_CORE = 2.4
#: A masthead's.
LARGEST_CORE = 85


class Draft:
    def __init__(self, rng: random.Random, stock: Stock) -> None:
        self.rng, self.stock, self.canvas = rng, stock, Canvas(SIDE, SIDE)
        self.numbers = np.random.default_rng(rng.getrandbits(32))
        size = rng.gauss(1.95, 0.38) if self.chance(0.85) else rng.uniform(2.3, 3.6)
        self.core = min(max(math.exp(size), 3), 40)
        self.body = self.font(1, same=0)
        tightest, loosest = rng.choice(((1.45, 1.8), (1.7, 2.3), (1.9, 2.6), (2.2, 3.6)))
        self._leading = rng.uniform(tightest, loosest)
        #: Within a tinted or framed panel, which holds no pictures or other panels.
        self.in_panel = False

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def font(self, size: float = 1, same: float = 0.6, kind: str = "") -> Font:
        """So many times the body's size, and with this chance of being in its type."""
        kind = kind or self.rng.choices(list(KINDS), list(KINDS.values()))[0]
        source = self.body.type if self.chance(same) else self.rng.choice(self.stock.types[kind])
        return Font(self.rng, source, min(max(self.core * size, LEAST_CORE), LARGEST_CORE))

    def pitch(self, font: Font) -> float:
        return max(self._leading * font.core, 5.8)

    def pen(self) -> Pen:
        thickness = self.rng.choice((1, 1, 1, 1, 2, 2, 3, 1 + int(self.core / 5)))
        return Pen(thickness, self.rng.randint(70, 255), self.rng.choice((0,) * 14 + (3, 8)))

    def rows(
        self, font: Font, top: float, bottom: float, most: int, pitch: float = 0
    ) -> tuple[list[float], float]:
        """The header lines of some lines that fit, and where they end."""
        pitch = pitch or self.pitch(font)
        count = max(0, min(self.rng.randint(1, most), int((bottom - top) / pitch)))
        first = top + (pitch - font.core) / 2
        return [first + n * pitch for n in range(count)], top + count * pitch

    def field(self, shape: tuple[int, ...], grain: float) -> Array:
        """Smooth noise, of about unit spread."""
        coarse = [int(side / grain) + 2 for side in shape]
        noise = self.numbers.standard_normal(coarse, np.float32)
        return cv2.resize(noise, shape[::-1], interpolation=cv2.INTER_CUBIC)

    def stroke(self, start: Array, steps: int, bend: float, stride: float) -> Array:
        """The points of a wandering line."""
        turns = self.rng.uniform(0, 7) + np.cumsum(self.numbers.standard_normal(steps)) * bend
        moves = np.column_stack([np.cos(turns), np.sin(turns)]) * stride
        return (start + np.cumsum(moves, axis=0)).astype(np.int32)
