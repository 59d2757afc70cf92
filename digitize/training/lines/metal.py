"""Devanagari in metal type: an akshara at a time, each a little out of line."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageDraw

from digitize import script
from digitize.arrays import Array
from digitize.training.fonts import Face
from digitize.training.lines.ink import BASELINE, CORE, HEADER, HEIGHT, cropped

ACCENT = re.compile(f"[{script.ACCENTS}]")
_LAST_MARK = re.compile("[ंेै]$")


@dataclass(frozen=True)
class Sorts:
    rng: random.Random
    face: Face
    features: list[str]
    language: str | None

    def set(self, text: str, respelled: Callable[[str], str], loose: float, late: float) -> Array:
        """With gaps up to `loose` cores, a share of `late` marks above, and accents as strokes."""
        rng, font, features = self.rng, self.face.font, self.features or None
        canvas = Image.new("L", (CORE * (2 * len(text) + 2), HEIGHT))
        x, jitter, stroke = 1.0 * CORE, rng.random(), rng.randint(2, 4)
        for akshara in script.clusters(text):
            bare, delay = respelled(ACCENT.sub("", akshara)), 0
            origin = x, BASELINE - self.face.drop + rng.gauss(0, 0.8 * jitter)
            if _LAST_MARK.search(bare) and rng.random() < late:
                delay = round(CORE * rng.uniform(0.25, 0.7))
                marked = self._stamp(canvas.copy(), origin, bare)
                mark = ImageChops.subtract(marked, self._stamp(canvas, origin, bare[:-1]))
                canvas.paste(255, (delay, 0), mark.crop((0, 0, canvas.width, HEADER)))
            else:
                self._stamp(canvas, origin, bare)
            width = font.getlength(bare, features=features, language=self.language)
            for line in _accent_strokes(rng, akshara, x, width):
                ImageDraw.Draw(canvas).line(line, 255, stroke)
            x += width + 0.7 * delay + CORE * loose * rng.random() ** 1.5
        return cropped(canvas)

    def _stamp(self, canvas: Image.Image, origin: tuple[float, float], text: str) -> Image.Image:
        font, features = self.face.font, self.features or None
        pen = ImageDraw.Draw(canvas)
        pen.text(origin, text, 255, font, "ls", features=features, language=self.language)
        return canvas


def _accent_strokes(
    rng: random.Random, akshara: str, left: float, width: float
) -> list[tuple[float, float, float, float]]:
    x, drawn = left + width * rng.uniform(0.45, 0.75), script.to_visual(akshara)
    if script.ANUDATTA in akshara:
        low = re.search("[ुूृ्]", drawn[1:])
        y = BASELINE + CORE * (0.58 if low else rng.uniform(0.2, 0.5))
        return [(x - 0.35 * CORE, y, x + 0.25 * CORE, y)]
    crowded = re.search(f"[ेैोौीिंँ{script.REPH}]", drawn)
    foot = HEADER - CORE * (0.4 if crowded else rng.uniform(0.15, 0.3))
    x, top = left + width * 0.95 if crowded else x, foot - rng.uniform(0.3, 0.5) * CORE
    count = (script.SVARITA in akshara) + 2 * (script.DOUBLE_SVARITA in akshara)
    return [(x - 0.22 * CORE * n, foot, x - 0.22 * CORE * n, top) for n in range(count)]
