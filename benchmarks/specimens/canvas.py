"""A page to set type on. Each method returns the lines that it printed."""

import random
from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from digitize import script
from digitize.training.typeface import open_font
from specimens import prose

FONTS = sorted((Path(__file__).parent / "fonts").glob("*.ttf"))
DEVANAGARI = (prose.HINDI + prose.MARATHI + prose.NEPALI + prose.SANSKRIT).split()
ENGLISH = prose.ENGLISH.split()


@cache
def font_of(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return open_font(path, size)


def numeral(number: int) -> str:
    return "".join(script.DIGITS[int(digit)] for digit in str(number))


def line_image(text: str, font: Path = FONTS[0], size: int = 36) -> Image.Image:
    face = font_of(font, size)
    image = Image.new("L", (int(face.getlength(text)) + 2 * size, 3 * size), 255)
    ImageDraw.Draw(image).text((size, 2 * size), text, 0, face, "ls")
    return image


class Canvas:
    def __init__(self, rng: random.Random, width: int = 1500, height: int = 1900) -> None:
        self.rng, self.font, self.size = rng, rng.choice(FONTS), rng.randint(27, 34)
        self.pitch = round(self.size * rng.uniform(1.42, 1.8))
        self.image = Image.new("L", (width, height), 255)
        self.draw = ImageDraw.Draw(self.image)

    def words(self, count: int) -> str:
        plain = [word for word in DEVANAGARI if script.words(word) == [word] and len(word) > 2]
        return " ".join(self.rng.sample(plain, count))

    def width(self, text: str, scale: float = 1) -> float:
        return font_of(self.font, round(self.size * scale)).getlength(text)

    def put(
        self, x: float, y: float, text: str, scale: float = 1, anchor: str = "ls", ink: int = 0
    ) -> list[str]:
        self.draw.text((x, y), text, ink, font_of(self.font, round(self.size * scale)), anchor)
        return [text]

    def paragraph(
        self,
        span: tuple[float, float] | Callable[[float], tuple[float, float]],
        top: float,
        bottom: float,
        scale: float = 1,
        ink: int = 0,
        vocabulary: list[str] = DEVANAGARI,
    ) -> list[str]:
        """Fill the space with lines. `span` gives their left and right, or those at each height."""
        lines, justified, indent = [], self.rng.random() < 0.6, True
        for y in np.arange(top + self.size * scale, bottom, self.pitch * scale):
            left, right = span(y) if callable(span) else span
            narrow = right - left < 12 * self.size * scale
            left += self.size * (indent and not narrow)
            indent = not indent and not narrow and self.rng.random() < 0.12
            room = (right - left) * (self.rng.uniform(0.4, 0.9) if indent else 1)
            words = self._fill(room, scale, vocabulary)
            widths = [self.width(word, scale) for word in words]
            space = self.width(" ", scale) * 1.2
            if justified and not indent and len(words) > 1:
                space = min((room - sum(widths)) / (len(words) - 1), 3 * space)
            for word, width in zip(words, widths, strict=True):
                self.put(left, y, word, scale, ink=ink)
                left += width + space
            lines.append(" ".join(words))
        return lines

    def _fill(self, room: float, scale: float, vocabulary: list[str]) -> list[str]:
        words: list[str] = []
        for word in self.rng.choices(vocabulary, k=24):
            if (needed := self.width(word + " ", scale) + 2) < room:
                words.append(word)
                room -= needed
        return words

    def picture(self, left: int, top: int, right: int, bottom: int) -> None:
        """Something like a photograph, or like a pen drawing."""
        noise = np.random.default_rng(self.rng.getrandbits(32))
        size = (right - left, bottom - top)
        tones = sum(
            cv2.resize(noise.normal(size=(n, n)), size, interpolation=cv2.INTER_CUBIC) / n**0.6
            for n in (4, 12, 40)
        )
        if self.rng.random() < 0.5:
            pixels = np.clip(130 + 150 * np.asarray(tones), 0, 255)
        else:
            pixels = np.where(np.asarray(tones) * 3 % 1 < 0.2, 0, 255)
        self.image.paste(Image.fromarray(pixels.astype(np.uint8)), (left, top))

    def ornaments(self, x: float, y: float, count: int) -> None:
        for middle in x + (np.arange(count) - count / 2) * 1.4 * self.size:
            angles = np.arange(16) * np.pi / 8
            radii = self.size * np.tile((0.5, 0.22), 8)
            points = np.column_stack([middle + radii * np.cos(angles), y + radii * np.sin(angles)])
            self.draw.polygon(points.ravel().tolist(), 0)

    def stamp(self, x: float, y: float) -> None:
        for radius in (110, 80):
            self.draw.ellipse(
                (x - radius, y - radius, x + radius, y + radius), outline=110, width=4
            )
        for angle in np.arange(14) * np.pi / 7:
            self.draw.regular_polygon(
                (x + 95 * np.cos(angle), y + 95 * np.sin(angle), 8), 3, fill=110
            )
