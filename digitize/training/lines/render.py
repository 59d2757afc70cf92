"""Rendered training strips: print, handwriting, and pictures whose right answer is nothing."""

import random
import re
from functools import cached_property
from pathlib import Path

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.training import wear
from digitize.training.fonts import Face, devanagari_faces, foreign_faces, latin_faces, unseen_faces
from digitize.training.lines import clutter
from digitize.training.lines.corpus import Corpus
from digitize.training.lines.hands import Hands
from digitize.training.lines.ink import (
    CORE,
    HEADER,
    HEIGHT,
    MIDDLE,
    ORNAMENTS,
    choose,
    draw,
    reproportion,
    resize,
    restroke,
)
from digitize.training.lines.typeset import set_line
from digitize.training.samples import Sample, save

#: This share of printed strips has no text.
PICTURE_SHARE = 0.03
#: This share is set with the letterforms of old presses.
OLD_PRESS_SHARE = 0.13
#: This share of handwriting is type redrawn with a pen, which has every conjunct.
TRACED_SHARE = 0.15
#: Strips in one file.
SHARD_SIZE = 5000


class Renderer:
    def __init__(self, data: Path, system_fonts: Path, held_out: bool = False) -> None:
        """With `held_out`, it has only the faces, text and writers that teach no model."""
        self._data, self._held_out = data, held_out
        self.devanagari = unseen_faces(data) if held_out else devanagari_faces(data / "fonts")
        self.old = [f for f in self.devanagari if f.old_forms is not None] or self.devanagari
        self.latin, self.foreign = latin_faces(system_fonts), foreign_faces(system_fonts)
        self.dingbats = [face for face in self.latin if face.covers >= set(ORNAMENTS)]
        self.corpus = Corpus(data / "text", held_out)
        self._neighbour: Array = np.zeros((HEIGHT, CORE), np.float32)

    @cached_property
    def hands(self) -> Hands:
        return Hands(self._data / "handwritten", self._held_out)

    def set(self, rng: random.Random, words: list[str], old: bool = False) -> Array | None:
        """Clean ink in some face, or None where that lacks a letter."""
        face = choose(rng, self.old if old else self.devanagari)
        return set_line(rng, words, face, self.latin, self.foreign, old)

    def printed(self, rng: random.Random) -> Sample:
        if rng.random() < PICTURE_SHARE:
            ornament = self.dingbats and rng.random() < 0.12
            ink, text = self._ornaments(rng, 6) if ornament else clutter.picture(rng), ""
        else:
            ink, text = self._print(rng)
        ink = wear.distort(rng, ink, HEADER, CORE, 1.5 if rng.random() < 0.15 else 1)
        ink = wear.press(rng, ink)
        shown = clutter.on_background(rng, ink)
        # A threshold would make a watermark as black as the print, which nobody could read.
        return Sample(wear.scan(rng, shown, 7 if rng.random() < 0.25 else 8.5, shown is ink), text)

    def handwritten(self, rng: random.Random) -> Sample:
        ink, traced = None, rng.random() < TRACED_SHARE
        while ink is None:
            words = self._to_write(rng)
            ink = self.set(rng, words) if traced else self.hands.write(rng, words, self._plain)
        if traced:
            ink = reproportion(rng, restroke(rng, ink))
        return Sample(as_handwriting(rng, self._amid_lines(rng, ink, 0.2)), " ".join(words))

    @cached_property
    def _plain(self) -> list[Face]:
        """The faces whose skeletons are most like a pen's."""
        like = re.compile("Sans|Gothic|Carlito|Kalam|Playpen")
        return [f for f in self.latin + self.devanagari if like.search(str(f.font.path))]

    def _to_write(self, rng: random.Random) -> list[str]:
        words = self.corpus.passage(
            rng, rng.choice(("hin", "hin", "mar", "nep")), rng.randint(1, 22)
        )
        plain = rng.random() < 0.65 and script.is_readable(" ".join(words))
        return words if plain else self.corpus.line(rng)[:4]

    def _print(self, rng: random.Random) -> tuple[Array, str]:
        ink = None
        while ink is None:
            old = rng.random() < OLD_PRESS_SHARE
            words = self.corpus.line(rng, old)
            ink = self.set(rng, words, old)
        if script.has_letters(text := " ".join(words)):
            ink = restroke(rng, ink) if rng.random() < 0.15 else ink
            ink = reproportion(rng, ink) if rng.random() < 0.35 else ink
            if rng.random() < 0.08:
                clutter.open_header(rng, ink)
        ink = clutter.ruled(rng, self._amid_lines(rng, ink, 0.4))
        if rng.random() < 0.015 and self.dingbats:
            ink = np.hstack([self._ornaments(rng, 1), np.zeros((HEIGHT, CORE), np.float32), ink])
        return ink, text

    def _amid_lines(self, rng: random.Random, ink: Array, share: float) -> Array:
        neighbour, self._neighbour = self._neighbour, ink.copy()
        return clutter.between_lines(rng, ink, neighbour) if rng.random() < share else ink

    def _ornaments(self, rng: random.Random, most: int) -> Array:
        one = draw(rng.choice(self.dingbats), rng.choice(ORNAMENTS))
        one = resize(one, rng.uniform(0.8, 1.4), MIDDLE)
        return np.tile(np.pad(one, ((0, 0), (0, rng.randrange(CORE)))), rng.randint(1, most))


def as_handwriting(rng: random.Random, ink: Array) -> Array:
    """A strip of clean pen strokes, slanted and unsteady, on some paper."""
    ink = ink * np.clip(1 + 0.15 * wear.noise(rng, ink.shape, 8), 0.5, 1)
    ink = clutter.on_ruled_paper(rng, ink) if rng.random() < 0.2 else ink
    ink = wear.distort(rng, ink, HEADER, CORE, 1.7, lean=rng.gauss(0.06, 0.17))
    return wear.scan(rng, ink, 10)


def render_shards(renderer: Renderer, folder: Path, kind: str, count: int, seed: int) -> None:
    """Fill the folder with this many shards of a kind, keeping those that are already there."""
    make = {"printed": renderer.printed, "written": renderer.handwritten}[kind]
    for number in range(count):
        path = folder / f"{kind}-{number:04}.arrow"
        if not path.exists():
            rng = random.Random(f"{seed} {path.name}")
            save(path, [make(rng) for _ in range(SHARD_SIZE)])
