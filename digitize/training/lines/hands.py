"""Handwritten words, put together from real writers' letters, half forms and vowel signs."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from skimage.morphology import skeletonize

from digitize import script
from digitize.arrays import Array
from digitize.training.examples import load_examples
from digitize.training.fonts import Face
from digitize.training.lines.ink import CORE, HEADER, HEIGHT, draw
from digitize.training.strokes import GRID, Symbol, written_symbols

_REPH, _RAKAR = script.RA + script.VIRAMA, script.VIRAMA + script.RA


class Place(NamedTuple):
    """A symbol's box from the pen and the header line, and how far the pen then moves, in cores."""

    left: float
    top: float
    width: float
    height: float
    advance: float = 0


SIGNS = {
    "ा": Place(0.17, 0, 0.12, 1, 0.36), "ि": Place(0.1, -0.6, 0.8, 1.6, 0.3),
    "ी": Place(-0.35, -0.6, 0.62, 1.6, 0.36), "ो": Place(-0.25, -0.58, 0.52, 1.58, 0.36),
    "ौ": Place(-0.3, -0.6, 0.58, 1.6, 0.36), "े": Place(-0.65, -0.56, 0.48, 0.56),
    "ै": Place(-0.7, -0.58, 0.55, 0.58), "ु": Place(-0.7, 0.98, 0.65, 0.4),
    "ू": Place(-0.45, 0.98, 0.62, 0.42), "ृ": Place(-0.35, 0.98, 0.36, 0.4),
    "ं": Place(-0.16, -0.42, 0.08, 0.08), "ँ": Place(-0.5, -0.6, 0.52, 0.42),
    "ॅ": Place(-0.5, -0.5, 0.5, 0.3), "ः": Place(0.1, 0.25, 0.12, 0.55, 0.35),
    "्": Place(-0.25, 1.06, 0.3, 0.28), "़": Place(-0.55, 1.15, 0.08, 0.08),
    _REPH: Place(-0.3, -0.58, 0.36, 0.58), _RAKAR: Place(-0.55, 0.55, 0.4, 0.4),
    "।": Place(0.25, 0, 0.08, 1, 0.45),
}  # fmt: skip
#: The top and height of the letters that do not just fill the core.
UNEVEN = {"ई": (-0.55, 1.75), "ऐ": (-0.5, 1.7), "ओ": (-0.55, 1.55), "औ": (-0.55, 1.55)}
UNEVEN |= dict.fromkeys(("इ", "ए", "ह", "द", "ट्ट", "द्द", "द्ध", "हृ"), (0, 1.18))
FULL_HALVES = ("क्", "फ्", "ह्", "झ्", "ख्", "स्", "ण्", "ग्", "श्", "क्ष्")


Alphabet = dict[str, list[Symbol]]


@dataclass
class Habits:
    own: Alphabet
    narrow: float
    gap: float
    jitter: float
    #: How far the matras reach, against the usual.
    flourish: float
    #: The shares of words with a header line, and of letters that the pen runs on from.
    barred: float
    joined: float


class Hands:
    def __init__(self, folder: Path, held_out: bool = False) -> None:
        writers: dict[int, Alphabet] = defaultdict(lambda: defaultdict(list))
        self._anyone: Alphabet = defaultdict(list)
        for writer, label, symbol in written_symbols(folder / "strokes.npz", held_out):
            writers[writer][label].append(symbol)
            self._anyone[label].append(symbol)
        self._writers = [own for own in writers.values() if script.CONSONANTS[0] in own]
        if not held_out:  # A third of the lines are in Marathi writers' letters, mixed.
            scanned = _traced(folder / "dongre_all.parquet")
            self._writers += [scanned] * (len(self._writers) // 2)
            self._anyone = scanned | self._anyone
        names = sorted(set(self._anyone) - {_REPH, _RAKAR}, key=lambda name: (-len(name), name))
        before_consonant = f"(?=[{script.CONSONANTS}])(?!{script.RA})"
        patterns = [n + before_consonant * (len(n) > 1 and n[-1] == script.VIRAMA) for n in names]
        self._pieces = re.compile("|".join([_RAKAR, *patterns, "."]))

    def write(
        self, rng: random.Random, words: list[str], latin: Sequence[Face] = ()
    ) -> Array | None:
        """None where nobody has written a letter. Other scripts are traced from a `latin` face."""
        habits = Habits(
            rng.choice(self._writers), rng.uniform(0.7, 1.2), rng.uniform(-0.15, 0.16),
            rng.uniform(0.01, 0.06), rng.uniform(0.7, 1.45), rng.choice((0, 0.7, *[1] * 7)),
            rng.choice((0, 0, 0.2, 0.5)),
        )  # fmt: skip
        clouds, x, face = list[Array](), 0.0, rng.choice(latin) if latin else None
        for word in words:
            start = end = x
            drawn = script.in_writing_order(word).replace("ॉ", "ाॅ").replace("ऑ", "आॅ")
            for name in (n.replace(script.REPH, _REPH) for n in self._pieces.findall(drawn)):
                if name in self._anyone:
                    cloud, advance = self._letter(rng, habits, name)
                elif face and name in face.covers and not script.has_letters(name):
                    cloud, advance = _from_type(rng, face, name)
                else:
                    return None
                cloud = cloud + np.array([x, 0]) + [rng.gauss(0, habits.jitter) for _ in range(2)]
                may_join = x > start and advance and script.has_letters(name)
                if may_join and rng.random() < habits.joined:
                    clouds += _link(clouds[-1], cloud)
                clouds.append(cloud)
                x += advance
                end = x if script.has_letters(name) and name != script.VISARGA else end
            if end > start and rng.random() < habits.barred:
                clouds += _header_line(rng, start, end)
            x += rng.uniform(0.55, 1.4)
        return _inked(rng, np.concatenate(clouds))

    def _letter(self, rng: random.Random, habits: Habits, name: str) -> tuple[Array, float]:
        aspect, points = rng.choice(habits.own.get(name) or self._anyone[name])
        if name in SIGNS:
            place = SIGNS[name]._replace(width=SIGNS[name].width * rng.uniform(0.75, 1.35))
        elif name[-1] == script.VIRAMA:
            top, height = (0.03, 0.85) if name in FULL_HALVES else (0.15, 0.6)
            width = height * np.clip(aspect, 0.6, 1.2) * habits.narrow
            place = Place(0, top, width, height, width * rng.uniform(0.75, 1))
        else:
            (top, height), digit = UNEVEN.get(name, (0, 1)), name in script.DIGITS
            height *= rng.gauss(1, 0.07)
            width = np.clip(aspect * height, 0.45 if digit else 0.7, 1.45) * habits.narrow
            place = Place(
                0, top, width, height, width + (rng.uniform(0.12, 0.3) if digit else habits.gap)
            )
        cloud = points * (place.width, place.height) + (place.left, place.top)
        beyond = cloud[:, 1] - cloud[:, 1].clip(0, 1)
        cloud[:, 1] += beyond * (habits.flourish - 1)
        cloud[:, 0] += (cloud[:, 1] - 0.5) * rng.gauss(0, 0.07) + beyond * rng.gauss(0, 0.2)
        return cloud, place.advance


def _traced(path: Path) -> Alphabet:
    """Scanned letters as points. Only those that fill the core, since the box is all we know."""
    letters: Alphabet = defaultdict(list)
    for image, label in zip(*load_examples(path), strict=True):
        if label in (*script.CONSONANTS, *"अआइउऊए", "क्ष", "त्र", "ज्ञ"):
            points = np.argwhere(skeletonize(image < 128))[:, ::-1].astype(np.float32)
            if len(points) > GRID // 2 and (size := np.ptp(points, axis=0)).all():
                letters[label].append(Symbol(size[0] / size[1], (points - points.min(0)) / size))
    return dict(letters)


def _from_type(rng: random.Random, face: Face, character: str) -> tuple[Array, float]:
    ink = draw(face, character)
    points = (np.argwhere(skeletonize(ink > 0.4))[:, ::-1] - (0, HEADER)) / CORE
    stretch = rng.uniform(0.75, 1.2)
    wobble = np.sin(points[:, ::-1] * rng.uniform(2, 6) + rng.uniform(0, 7)) * rng.uniform(0, 0.09)
    cloud = points * (stretch, rng.gauss(1, 0.05)) + wobble + (0.12, 0)
    return cloud, stretch * ink.shape[1] / CORE + 0.18


def _link(before: Array, after: Array) -> Iterator[Array]:
    """The pen's trail from the foot of one letter to the start of the next."""
    if len(before):
        yield np.linspace(
            before[before.sum(axis=1).argmax()], after[after[:, 0].argmin()], 2 * CORE
        )


def _header_line(rng: random.Random, start: float, end: float) -> Iterator[Array]:
    """Drawn last and in haste: short or long, tilted, bowed, and at times in two strokes."""
    xs = np.arange(start + rng.gauss(0, 0.18), end + rng.gauss(0.1, 0.2), 0.02)
    along = np.linspace(0, 1, len(xs))
    ys = rng.gauss(0.01, 0.05) + rng.gauss(0, 0.08) * (along - 0.5)
    ys += rng.gauss(0, 0.04) * np.sin(along * np.pi)
    lifted = abs(along - rng.random()) < rng.choice((0, 0, 0, 0.08))
    yield np.stack([xs, ys], 1)[~lifted]


def _inked(rng: random.Random, cloud: Array) -> Array:
    points = np.round(cloud * CORE + (0, HEADER)).astype(int)
    points[:, 0] -= points[:, 0].min() - 3
    ink = np.zeros((HEIGHT, points[:, 0].max() + 4), np.float32)
    ink[points[:, 1].clip(0, HEIGHT - 1), points[:, 0]] = 1
    size = rng.choice((2, 2, 2, 2, 3, 3, 4))
    nib = np.ones((size, rng.choice((2, size))), np.uint8)
    return cv2.GaussianBlur(cv2.dilate(ink, nib), (0, 0), 0.6)
