"""Make types with the line renderer: print, Latin, a mixture of rarer things, and handwriting."""

import random
import string
from collections.abc import Callable

import cv2
import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.training.detector import font
from digitize.training.detector.font import Type
from digitize.training.fonts import Face
from digitize.training.lines import ink as inks
from digitize.training.lines.render import Renderer

#: Of numbers, in which 9 is any digit.
_SHAPES = (
    "9.", "(9)", "99.99", "9)", "9999", "9-99", "[9]", "9,999", "9%", "9/9", "( 999 )", "- 9 -",
)  # fmt: skip
_Groups = tuple[list[Array], list[Array], list[Array]]


def make_type(rng: random.Random, renderer: Renderer, kind: str) -> Type:
    while True:
        wear = _wearing(rng)
        words, numbers, signs = (
            [worn for ink in group if (worn := wear(ink)).size]
            for group in _MAKERS[kind](rng, renderer)
        )
        if len(words) > 3:
            return Type(words, numbers or words, signs or words)


def make_ornaments(renderer: Renderer) -> list[Array]:
    drawn = (inks.draw(face, sign) for face in renderer.dingbats[:3] for sign in inks.ORNAMENTS)
    return [(ink[ink.max(axis=1) > 0] * 255).astype(np.uint8) for ink in drawn if ink.any()]


def _print(rng: random.Random, renderer: Renderer) -> _Groups:
    faces = inks.choose(rng, renderer.devanagari), inks.choose(rng, renderer.latin)
    texts = renderer.corpus.passage(
        rng, rng.choice(("hin", "hin", "mar", "nep", "san", "san")), 170
    )
    texts = [text for text in texts if len(text) < 30] + ["".join(texts[:3])[:24]]
    numbers = _numbers(rng, string.digits if rng.random() < 0.3 else script.DIGITS)
    single, double = script.DANDA, script.DOUBLE_DANDA
    ends = [single, single, double, double, f"{double} {numbers[4]} {double}"]
    signs = [*_signs(rng), *ends, rng.choice(script.PRIMER)]
    return _drawn(texts, faces), _drawn(numbers, faces), _drawn(signs, faces)


def _latin(rng: random.Random, renderer: Renderer) -> _Groups:
    faces = (inks.choose(rng, renderer.latin),)
    cases: list[Callable[[str], str]] = [str, str.title, str.upper]
    case = rng.choices(cases, (4, 1, 1))[0]
    texts = renderer.corpus.passage(rng, rng.choice(("eng", "eng", "eng", "iast")), 150)
    return (
        _drawn(list(map(case, texts)), faces, 1.1 if case is str.upper else 1.25),
        _drawn(_numbers(rng, string.digits), faces, 1.15),
        _drawn([*_signs(rng), "a", "I"], faces, 1.15),
    )


def _mixed(rng: random.Random, renderer: Renderer) -> _Groups:
    """Other scripts, Vedic accents, loose sorts and codes."""
    seed, words = rng.random(), []
    for _ in range(7):
        if (ink := renderer.set(random.Random(seed), renderer.corpus.line(rng))) is not None:
            full = np.flatnonzero(ink.max(axis=0) > 0.2)
            runs = np.split(full, np.flatnonzero(np.diff(full) > 9) + 1)
            words += [ink[:, run[0] : run[-1] + 1] for run in runs if len(run) > 12]
    return words, *_print(rng, renderer)[1:]


def _hand(rng: random.Random, renderer: Renderer) -> _Groups:
    seed, drift = rng.random(), rng.uniform(0, 0.12)

    def written(texts: list[str]) -> list[Array]:
        # A writer's words differ in size, and wander off the line.
        return [
            inks.resize(ink, rng.gauss(1, drift), inks.HEADER + rng.uniform(-1, 2) * inks.CORE)
            for text in texts
            if (ink := renderer.hands.write(random.Random(seed), [text])) is not None
        ]

    numbers = ["".join(rng.choices(script.DIGITS, k=rng.randint(1, 3))) for _ in range(5)]
    texts = renderer.corpus.passage(rng, rng.choice(("hin", "mar")), 70)
    return written(texts), written(numbers), written([script.DANDA])


_MAKERS = {"print": _print, "latin": _latin, "mixed": _mixed, "hand": _hand}


def _numbers(rng: random.Random, digits: str) -> list[str]:
    shapes = ["9", "9", "9", "9", "99", "99", "999", *rng.sample(_SHAPES, 4)]
    return ["".join(rng.choice(digits) if c == "9" else c for c in shape) for shape in shapes]


def _signs(rng: random.Random) -> list[str]:
    return ["-", rng.choice("–—"), *rng.sample("?!:;=+×*,)", 3)]


def _drawn(texts: list[str], faces: tuple[Face, ...], size: float = 1.0) -> list[Array]:
    """Each text in the first of the faces that has its letters."""
    able = ((text, [f for f in faces if f.covers >= set(text) - {" "}]) for text in texts)
    return [inks.resize(inks.draw(fit[0], text), size, inks.BASELINE) for text, fit in able if fit]


def _wearing(rng: random.Random) -> Callable[[Array], Array]:
    """What one press does to all its words: bold or thin, leaning, dotted, hollow or broken."""
    pen = rng.choice((0, 0, 0, 0, 0, 0, 0, 2, 3, 4, 6, -2))
    lean = rng.uniform(0.1, 0.3) * (rng.random() < 0.08)
    dots = rng.choice((3, 4, 4, 5)) * (rng.random() < 0.06)
    dot = np.ones((max(2, dots - rng.randint(1, 2)), max(2, dots - rng.randint(0, 2))), np.uint8)
    broken, hollow = rng.random() < 0.08, rng.random() < 0.015

    def wear(ink: Array) -> Array:
        ink = np.pad(ink[inks.HEADER - font.HEADER :][: font.HEIGHT], ((0, 0), (12, 12)))
        if pen:
            thick = (cv2.dilate if pen > 0 else cv2.erode)(ink, np.ones((abs(pen),) * 2, np.uint8))
            ink = np.maximum(thick, 0.4 * ink)
        if lean:
            ink = cv2.warpAffine(ink, np.array([[1, -lean, 36 * lean], [0, 1, 0]]), ink.shape[::-1])
        if dots:
            pins = np.zeros_like(ink)
            pins[::dots, ::dots] = cv2.blur(ink, (dots, dots))[::dots, ::dots] > 0.3
            ink = cv2.dilate(pins, dot)
        elif hollow:
            ink = cv2.dilate(ink, np.ones((4, 4), np.uint8)) - ink
        for x in range(rng.randint(5, 30), ink.shape[1] * broken, 24):
            ink[font.HEADER - 6 : font.HEADER + 7, x : x + 4] = 0
        full = np.flatnonzero(ink.max(axis=0) > 0.1)
        ink = ink[:, full[0] : full[-1] + 1] if len(full) else ink[:, :0]
        return (ink.clip(0, 1) * 255).astype(np.uint8)

    return wear
