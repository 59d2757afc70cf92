"""Words that are drawn once, to be set many times at any size."""

import random
from dataclasses import dataclass

import cv2

from digitize.arrays import Array

#: In a word's image: the core, the header line's row, and the height.
CORE, HEADER, HEIGHT = 28, 22, 70


@dataclass(frozen=True)
class Type:
    """8-bit ink in one face."""

    words: list[Array]
    numbers: list[Array]
    signs: list[Array]


class Font:
    """A type at one size."""

    def __init__(self, rng: random.Random, source: Type, core: float) -> None:
        self.rng, self.type = rng, source
        self._sized: dict[int, Array] = {}
        self._height = max(6, round(core * HEIGHT / CORE))
        scale = self._height / HEIGHT
        self.core, self.rise = CORE * scale, HEADER * scale
        widest = 2.0 if core > 14 else 1.4  # Mastheads are often extended.
        usual = rng.random() < (0.7 if core > 14 else 0.85)
        self._width = scale * (rng.uniform(0.85, 1.15) if usual else rng.uniform(0.6, widest))
        space = rng.choice((rng.uniform(0.25, 0.6), rng.uniform(0.4, 1)))
        self.space = self.core * space * (rng.random() < 0.96)

    def number(self) -> Array:
        return self._pick(self.type.numbers)

    def sign(self) -> Array:
        return self._pick(self.type.signs)

    def fill(self, width: float) -> list[Array]:
        """Words for a line no wider than this."""
        words: list[Array] = []
        misses = 0
        while misses < 3:
            kind = self.rng.random()
            if kind < 0.93 or not words:
                word = self._pick(self.type.words)
            else:
                word = self.sign() if kind < 0.975 else self.number()
            if word.shape[1] <= width:
                words.append(word)
                width -= word.shape[1] + self.space
            else:
                misses += 1
        return words

    def measure(self, words: list[Array]) -> float:
        return sum(word.shape[1] for word in words) + self.space * (len(words) - 1)

    def _pick(self, inks: list[Array]) -> Array:
        ink = inks[int(self.rng.random() * len(inks))]
        if id(ink) not in self._sized:
            size = max(1, round(ink.shape[1] * self._width)), self._height
            how = cv2.INTER_AREA if self.core < CORE else cv2.INTER_CUBIC
            self._sized[id(ink)] = cv2.resize(ink, size, interpolation=how)
        return self._sized[id(ink)]
