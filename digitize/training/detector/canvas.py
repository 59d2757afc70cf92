"""A canvas that keeps the truth of what is drawn on it."""

from typing import NamedTuple

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.training.detector.font import Font
from digitize.training.detector.labels import (
    CORE_UNIT,
    GAP_BREAK,
    GAP_DOUBT,
    Y_UNIT,
    Box,
    Flag,
    end_reach,
    half_height,
)


class Pen(NamedTuple):
    thickness: int
    strength: int
    #: Pixels from one dot or dash to the next, or 0.
    dash: int = 0


def window(box: Box, step: int = 1) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(edge / step)) for edge in box)
    return slice(top, bottom), slice(left, right)


class Canvas:
    """Ink of some colour, on a ground."""

    def __init__(self, width: int, height: int) -> None:
        self.ink, self.colour = np.zeros((2, height, width), np.uint8)
        self.ground: Array = np.full((height, width), 255, np.uint8)
        self.labels = np.zeros((3, height // 2, width // 2), np.int16)
        self.clip: tuple[int, ...] = (0, 0, width, height)
        #: The core of every line so far.
        self.lines: list[Box] = []

    def grey(self) -> Array:
        ground = cv2.multiply(self.ground, 255 - self.ink, scale=1 / 255)
        return cv2.add(ground, cv2.multiply(self.colour, self.ink, scale=1 / 255))

    def flag(self, box: Box, flag: int) -> None:
        self.labels[2][window(box, 2)] |= int(flag)

    def paste(self, ink: Array, x: float, y: float) -> None:
        x, y = round(x), round(y)
        left, top = max(x, self.clip[0]), max(y, self.clip[1])
        right, bottom = min(x + ink.shape[1], self.clip[2]), min(y + len(ink), self.clip[3])
        if left < right and top < bottom:
            under = self.ink[top:bottom, left:right]
            np.maximum(under, ink[top - y : bottom - y, left - x : right - x], out=under)

    def write(
        self,
        font: Font,
        words: list[Array],
        x: float,
        y: float,
        gaps: list[float] | None = None,
        known: bool = True,
    ) -> float:
        """Set words with their header line at y, and give where they end."""
        top, start, core = round(y - font.rise), x, font.core
        gaps = gaps or [font.space] * (len(words) - 1)
        for word, gap in zip(words, [*gaps, np.inf], strict=False):
            self.paste(word, x, top)
            x += word.shape[1]
            if gap > GAP_DOUBT * core and known:
                self.mark(start, x, top + font.rise, core)
                if gap < GAP_BREAK * core:
                    self.flag((x + 2, y, x + gap - 2, y + core), Flag.DOUBT)
                start = x + gap
            x += gap if gap < np.inf else 0
        return x

    def mark(self, left: float, right: float, y: float, core: float) -> None:
        """Label a level line. A thin sign's label is half a core wide."""
        pad, reach = end_reach(core) + max(0, core / 2 - (right - left)) / 2, half_height(core)
        own = window((left - pad, y + core / 2 - reach, right + pad, y + core / 2 + reach), 2)
        self.labels[0][own] = min(max(round(y * Y_UNIT), -30_000), 30_000)
        self.labels[1][own] = round(core * CORE_UNIT)
        self.lines.append((left, y, right, y + core))
        if right - left < 3 * core:
            self.flag((left - core, y - 0.3 * core, right + core, y + 1.3 * core), Flag.SHORT)

    def rule(self, ends: Box, pen: Pen, known: bool = True) -> None:
        """A level or upright line. An underline or a leader is not known as a rule."""
        left, top, right, bottom = ends
        level, length = right - left > bottom - top, max(1, round(max(right - left, bottom - top)))
        ink = np.full((pen.thickness, length), pen.strength, np.uint8)
        if pen.dash:
            drawn = pen.thickness if pen.dash < 6 else 0.6 * pen.dash
            ink[:, np.arange(length) % pen.dash >= drawn] = 0
        half = pen.thickness // 2
        self.paste(ink if level else ink.T, left - half * (not level), top - half * level)
        if known:
            flag = Flag.LEVEL_RULE if level else Flag.UPRIGHT_RULE
            self.flag((left - 1.5, top - 1.5, right + 2.5, bottom + 2.5), flag)

    def outline(self, box: Box, pen: Pen) -> None:
        left, top, right, bottom = box
        for y in (top, bottom):
            self.rule((left, y, right, y), pen)
        for x in (left, right):
            self.rule((x, top, x, bottom), pen)
