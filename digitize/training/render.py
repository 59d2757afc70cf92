"""Rendered training strips: lines of text, and pictures whose right answer is nothing."""

import random
import re
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from digitize import script
from digitize.arrays import Array
from digitize.ocr import strip
from digitize.training import wear
from digitize.training.corpus import Corpus
from digitize.training.fonts import DRAWN_CORE as CORE
from digitize.training.fonts import Face, devanagari_faces, latin_faces
from digitize.training.samples import Sample, save

_HEADER, _BASELINE, _HEIGHT = int(1.5 * CORE), int(2.5 * CORE), 4 * CORE
_RUNS = re.compile(f"[{script.BLOCK}{script.JOINER}{script.NON_JOINER}]+|[^{script.BLOCK}]+")
_ORNAMENTS = "■●◆▪•❖✿❀✦✤❋☞➢►□○◊✻❁♦"
PICTURE_SHARE, OLD_PRESS_SHARE = 0.035, 0.15
#: A line with no more Devanagari than this is measured by its English, beside which the
#: Devanagari stands up to this many cores high.
HEADLESS_SHARE, LARGEST_AMID_ENGLISH = 0.3, 1.35
SHARD_SIZE = 10_000


class Renderer:
    def __init__(self, fonts: Path, text: Path, system_fonts: Path) -> None:
        self.devanagari = devanagari_faces(fonts)
        self.old = [face for face in self.devanagari if face.old_forms is not None]
        self.latin = latin_faces(system_fonts)
        self.dingbats = [face for face in self.latin if face.covers >= set(_ORNAMENTS)]
        self.corpus = Corpus(text)
        self.neighbour = np.zeros((_HEIGHT, CORE), np.float32)

    def sample(self, rng: random.Random) -> Sample:
        if rng.random() < PICTURE_SHARE:
            ink, text = self._picture(rng), ""
        else:
            ink, text = self._line(rng)
        ink = wear.press(rng, wear.distort(rng, ink, _HEADER, CORE))
        return Sample(wear.scan(rng, ink), text)

    def true_strip(self, rng: random.Random, one_word: bool) -> Array:
        """A worn strip whose header line and core are just where they should be."""
        ink = wear.distort(rng, self._line(rng, one_word)[0], _HEADER, CORE, amount=0)
        return wear.scan(rng, wear.press(rng, ink), coarsest=11)

    def _line(self, rng: random.Random, one_word: bool = False) -> tuple[Array, str]:
        ink = None
        while ink is None:
            words, old = self.corpus.line(rng), rng.random() < OLD_PRESS_SHARE
            if old:
                words[rng.randrange(len(words))] = self.corpus.redrawn_word(rng)
            words = [rng.choice(words)] if one_word else words
            ink = self._set(rng, words, old)
        clean = ink.copy()
        if rng.random() < 0.07:
            self._open_header(rng, ink)
        if rng.random() < 0.45:
            for side in (-1, 1):
                pitch = round(rng.uniform(1.7, 2.3) * CORE)
                other = np.roll(self.neighbour, side * pitch, axis=0)
                other[slice(pitch) if side > 0 else slice(-pitch, None)] = 0
                columns = (np.arange(ink.shape[1]) + rng.randrange(999)) % other.shape[1]
                ink = np.maximum(ink, other[:, columns] * (rng.random() < 0.8))
        if rng.random() < 0.06:  # An underline, or the rule of a box or table.
            row = round(
                rng.choice((_BASELINE + CORE * 0.45, _HEADER - CORE * 0.65)) + rng.gauss(0, 3)
            )
            ink[row : row + rng.randint(1, 3)] = 1
        if rng.random() < 0.02 and self.dingbats:
            ink = np.hstack([self._ornament(rng, 1), np.zeros((_HEIGHT, CORE), np.float32), ink])
        self.neighbour = clean
        return ink, " ".join(words)

    def _set(self, rng: random.Random, words: list[str], old: bool) -> Array | None:
        """Set the words in some face, or give None where it lacks a letter."""
        face, latin = _choose(rng, self.old if old else self.devanagari), _choose(rng, self.latin)
        variants = [tag for tag in face.variants if rng.random() < 0.3]
        if old and face.old_forms:  # The list begins with the most different forms.
            variants = [tag for n, tag in enumerate(face.old_forms) if not n or rng.random() < 0.2]
        language = rng.choice((None, *face.languages))
        own_latin = rng.random() < 0.4
        ligatures = rng.choice(([], ["-liga", "-kern"], ["onum"]))
        # With no header line to go by, a line is measured by its capitals or its small letters.
        letters = "".join(words)
        headless = len(re.findall(f"[{script.BLOCK}]", letters)) <= HEADLESS_SHARE * len(letters)
        small = headless and re.search("[a-z]{2}", letters)
        latin_size = rng.uniform(1, 1.55) if small else rng.uniform(0.9, 1.35)
        joiner = rng.choices(("", script.JOINER, script.NON_JOINER), (0.84, 0.11, 0.05))[0]
        space = CORE * rng.choice((rng.uniform(0.25, 0.6), rng.uniform(0.4, 1.1)))
        pieces = []
        for word in words:
            for run in _RUNS.findall(word):
                english = re.search("[A-Za-z]", run)
                if re.match(f"[{script.BLOCK}]", run):
                    if not face.covers >= set(run):
                        return None
                    piece = _draw(face, _respell(rng, run, joiner, face), variants, language)
                    if headless:
                        size = min(latin_size * rng.uniform(0.85, 1.1), LARGEST_AMID_ENGLISH)
                        piece = _resize(piece, size, _BASELINE)
                    elif run[0] in script.DIGITS and rng.random() < 0.5:
                        piece = _resize(piece, rng.uniform(0.8, 1.3), (_HEADER + _BASELINE) / 2)
                elif face.covers >= set(run) and (own_latin or not english) and not headless:
                    piece = _draw(face, run, [], None)
                elif latin.covers >= set(run):
                    piece = _resize(_draw(latin, run, ligatures, None), latin_size, _BASELINE)
                else:
                    return None
                pieces.append((piece, rng.uniform(0.04, 0.22) * CORE))
            wide = rng.random() < 0.04
            pieces[-1] = (pieces[-1][0], space * rng.uniform(0.9, 4 if wide else 1.2))
        parts = [
            np.pad(np.roll(piece, round(rng.gauss(0, 0.4)), 0), ((0, 0), (0, round(gap))))
            for piece, gap in pieces[:-1]
        ]
        return np.hstack([*parts, pieces[-1][0]])

    @staticmethod
    def _open_header(rng: random.Random, ink: Array) -> None:
        """Typewriters and worn type leave gaps in the header line between letters."""
        bare = ink[_HEADER + CORE // 4 : _BASELINE].max(axis=0) < 0.3
        starts = np.flatnonzero(bare[1:] & ~bare[:-1]) + 2
        share = rng.uniform(0.3, 1)
        for x in starts:
            if rng.random() < share:
                ink[_HEADER - 4 : _HEADER + 5, x : x + rng.randint(1, 3)] = 0

    def _ornament(self, rng: random.Random, count: int) -> Array:
        one = _draw(rng.choice(self.dingbats), rng.choice(_ORNAMENTS), [], None)
        one = _resize(one, rng.uniform(0.8, 1.4), (_HEADER + _BASELINE) / 2)
        return np.tile(np.pad(one, ((0, 0), (0, rng.randrange(CORE)))), count)

    def _picture(self, rng: random.Random) -> Array:
        shape = (_HEIGHT, rng.randint(CORE, 8 * CORE))
        ink = np.zeros(shape, np.float32)
        kind = rng.random()
        if kind < 0.12 and self.dingbats:
            return self._ornament(rng, rng.randint(1, 6))
        if kind < 0.45:  # Halftones, foliage and stains.
            field = wear.noise(rng, shape, rng.choice((1.5, 2.5, 4, 8)))
            field = field + wear.noise(rng, shape, 30) * rng.random()
            field = 0.3 - abs(field) if rng.random() < 0.3 else field - rng.uniform(-0.8, 1.6)
            ink = np.clip(field * rng.uniform(0.5, 6), 0, 1)
        elif kind < 0.55:  # Rules.
            for _ in range(rng.randint(1, 2)):
                row = rng.randint(_HEADER - 4, _BASELINE)
                ink[row : row + rng.randint(1, 9)] = 1
            return np.tile(ink, 2 + 3 * CORE // shape[1])
        for _ in range(rng.randint(0 if kind < 0.45 else 3, 14)):  # Drawings and hatching.
            point = np.array([rng.uniform(0, shape[1]), rng.uniform(0, _HEIGHT)])
            turns = rng.uniform(0, 7) + np.cumsum(wear.noise(rng, (1, 24), 2.5)) * rng.random() / 2
            steps = np.stack([np.cos(turns), np.sin(turns)], 1) * rng.uniform(1, 5)
            curve, thickness = point + np.cumsum(steps, 0), rng.randint(1, 4)
            for copy in range(rng.choice((1, 1, 1, 5))):
                cv2.polylines(ink, [(curve + copy * 6).astype(np.int32)], False, (1,), thickness)
        return ink


def _choose(rng: random.Random, faces: list[Face]) -> Face:
    return rng.choices(faces, [face.weight for face in faces])[0]


def _respell(rng: random.Random, run: str, joiner: str, face: Face) -> str:
    """Ask for half forms or a visible virama, as presses with few ligatures print them."""
    ra = f"[{script.RA}{script.EYELASH_RA}]"
    conjunct = f"(?<!{ra}){script.VIRAMA}(?=[{script.CONSONANTS}])(?!{ra})"
    run = re.sub(conjunct, lambda match: match[0] + joiner * (rng.random() < 0.6), run)
    if face.eyelash_needs_joiner:
        eyelash = script.EYELASH_RA + script.VIRAMA
        run = run.replace(eyelash, script.RA + script.VIRAMA + script.JOINER)
    return run.replace(script.DOUBLE_DANDA, script.DANDA * 2) if rng.random() < 0.3 else run


def _draw(face: Face, text: str, variants: list[str], language: str | None) -> Array:
    canvas = Image.new("L", (CORE * (2 * len(text) + 2), _HEIGHT))
    origin = (CORE, round(_BASELINE - face.drop))
    ImageDraw.Draw(canvas).text(
        origin, text, 255, face.font, "ls", features=variants or None, language=language
    )
    left, _, right, _ = canvas.getbbox() or (0, 0, strip.FRAME, 0)
    return np.asarray(canvas.crop((left, 0, right, _HEIGHT)), np.float32) / 255


def _resize(piece: Array, scale: float, fixed_row: float) -> Array:
    matrix = np.array([[scale, 0, 0], [0, scale, fixed_row * (1 - scale)]])
    return cv2.warpAffine(piece, matrix, (int(piece.shape[1] * scale) + 1, _HEIGHT))


def render_shards(renderer: Renderer, folder: Path, count: int) -> None:
    """Fill the folder with this many shards, keeping those that are already there."""
    for seed in range(count):
        path = folder / f"rendered-{seed:04}.arrow"
        if not path.exists():
            rng = random.Random(seed)
            save(path, [renderer.sample(rng) for _ in range(SHARD_SIZE)])
