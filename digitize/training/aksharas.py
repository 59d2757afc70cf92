"""Handwritten aksharas, put together from real writers' consonants and vowel signs.

Ink is a cloud of points, in cores: x from the letter's left side, and y from its header line.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from skimage.morphology import skeletonize

from digitize import script
from digitize.arrays import Array
from digitize.classifiers.glyph import INK, ink_of
from digitize.training.examples import Examples
from digitize.training.strokes import written_symbols

Clouds = dict[str, list[Array]]
#: The letters that take vowel signs, and the signs of the primer's table.
BEARERS = tuple(letter for letter in script.PRIMER if letter[0] in script.CONSONANTS)
SIGNS = "ािीुूृेैोौ"
ANUSVARA = script.NASALS[0]
#: How often a consonant has each of these endings, against 1 for a sign alone.
ENDINGS = {
    **dict.fromkeys([*SIGNS, ANUSVARA], 1.0),
    **dict.fromkeys([sign + ANUSVARA for sign in SIGNS], 0.15),
    script.VISARGA: 0.5,
}
#: Letters are thinned, and drawn again, with a core of this many pixels.
CORE = 40
_ALONG = np.linspace(0, 1, 2 * CORE)[:, None]


def stroke_clouds(path: Path, held_out: bool = False) -> Clouds:
    """The symbols of `strokes.npz` by the training writers, or by the others."""
    clouds = defaultdict(list)
    for _, label, (aspect, cloud) in written_symbols(path, held_out):
        if label not in script.DIGITS:  # Its numerals are a copy of one of the collections.
            clouds[label].append(cloud * (np.clip(aspect, 0.6, 1.5), 1))
    return clouds


def thinned(examples: Examples) -> Clouds:
    clouds = defaultdict(list)
    for image, label in zip(*examples, strict=True):
        ink = ink_of(image)
        x, y, width, height = cv2.boundingRect((ink > INK).view(np.uint8))
        size = round(CORE * np.clip(width / height, 0.6, 1.5)), CORE
        mask = cv2.resize(ink[y : y + height, x : x + width], size) > INK
        cloud = np.argwhere(skeletonize(np.pad(mask, 1)))[:, ::-1]
        clouds[label].append((cloud - cloud.min(axis=0)) / CORE)
    return clouds


def bare_letters(clouds: Clouds, rng: random.Random) -> Examples:
    letters = [(cloud, text) for text in script.PRIMER for cloud in clouds.get(text, [])]
    return [_inked([cloud], rng) for cloud, _ in letters], [text for _, text in letters]


def marked_letters(letters: Clouds, signs: Clouds, count: int, rng: random.Random) -> Examples:
    bearers = rng.choices([text for text in BEARERS if letters.get(text)], k=count)
    endings = rng.choices(list(ENDINGS), list(ENDINGS.values()), k=count)
    images = []
    for text, ending in zip(bearers, endings, strict=True):
        letter = rng.choice(letters[text]) * (rng.uniform(0.75, 1.1), 1)
        marks = _marks(letter, text, ending, signs, rng)
        images.append(_inked([letter, *marks], rng))
    return images, list(map(str.__add__, bearers, endings))


def _marks(
    letter: Array, text: str, ending: str, signs: Clouds, rng: random.Random
) -> Iterator[Array]:
    between, sign, right = rng.uniform, ending[0], letter[:, 0].max()
    foot = letter[letter[:, 1].argmax()]
    # Marks above stand over the letter's stem, or over the sign's own.
    stem, rise = max(foot[0], 0.5 * right), between(0.3, 0.8)
    if sign == script.SHORT_I:
        x = -between(0.05, 0.3)
        yield _line((x, 0), (x + between(-0.08, 0.08), between(0.75, 1.15)), rng)
        yield _line((x - between(0, 0.35), 0), (right + between(-0.3, 0.3), 0), rng)
        yield _arch(x, (stem * between(0.6, 1.15), -between(0, 0.2)), rise, rng)
    elif sign in "ाीोौ":
        x = stem + between(0.2, 0.45) if stem > 0.7 * right else right + between(0.05, 0.25)
        yield _line((x, 0), (x + between(-0.08, 0.08), between(0.75, 1.15)), rng)
        yield _line((stem, 0), (x + between(0.05, 0.35), 0), rng)
        if sign == "ी":
            yield _arch(x, (stem - between(-0.05, 0.2), -between(0, 0.15)), rise, rng)
        stem = x
    elif sign in "ुूृ":
        size = np.array([between(0.4, 0.85) * (0.65 if sign == "ृ" else 1), between(0.3, 0.65)])
        cloud = _sized(rng.choice(signs[sign]), size)
        start = cloud[cloud[:, 1].argmin()] if sign == "ु" else size * (0.3, 0)
        beside = text == script.RA and sign != "ृ"
        yield cloud + ((0.5 * right, 0.3) if beside else foot - start + (0, between(-0.12, 0.1)))
    elif sign == script.VISARGA:
        x = right + between(0.05, 0.3)
        yield from (_dot((x, y + between(-0.1, 0.1)), rng) for y in (0.3, 0.75))
    if sign in "ेैोौ":
        size = np.array([between(0.35, 0.75), rise])
        cloud = _sized(rng.choice(signs["े" if sign in "ेो" else "ै"]), size)
        yield cloud - cloud[cloud[:, 1].argmax()] + (stem + between(-0.1, 0.05), 0)
    if ANUSVARA in ending:
        aside = 0.25 * (sign in "िीेैोौ")
        yield _dot((stem + aside + between(-0.15, 0.1), -between(0.2, 0.5)), rng)
    if sign in "ुूृेै" and rng.random() < 0.5:
        yield _line((between(-0.2, 0.6) * right, 0), (right + between(0, 0.3), 0), rng)


def _sized(cloud: Array, size: Array) -> Array:
    return cloud / cloud.max(axis=0) * size


def _line(start: tuple[float, float], end: tuple[float, float], rng: random.Random) -> Array:
    bow = np.array([rng.gauss(0, 0.03), rng.gauss(0, 0.03)])
    return (1 - _ALONG) * start + _ALONG * end + np.sin(np.pi * _ALONG) * bow


def _arch(x: float, end: tuple[float, float], rise: float, rng: random.Random) -> Array:
    """A cubic curve from the top of a sign's stem, over to its letter."""
    lean = rng.gauss(-0.1, 0.15)
    near, far = (
        (x + lean, -rise * rng.uniform(1, 1.6)),
        (end[0] + lean, -rise * rng.uniform(1, 1.4)),
    )
    t, u = _ALONG, 1 - _ALONG
    return u**3 * (x, 0) + 3 * u * u * t * near + 3 * u * t * t * far + t**3 * end


def _dot(middle: tuple[float, float], rng: random.Random) -> Array:
    turn = 2 * np.pi * _ALONG
    return middle + rng.uniform(0.02, 0.08) * np.hstack([np.cos(turn), np.sin(turn)])


def _inked(clouds: Iterable[Array], rng: random.Random) -> Array:
    pen = rng.choice((2, 3, 3, 4, 5))
    cloud = np.vstack(list(clouds)) * CORE
    xs, ys = (cloud - cloud.min(axis=0) + pen + 1).round().astype(int).T
    ink = np.zeros((ys.max() + pen + 2, xs.max() + pen + 2), np.uint8)
    ink[ys, xs] = 255
    return 255 - cv2.blur(cv2.dilate(ink, np.ones((pen, pen), np.uint8)), (2, 2))
