"""Training glyphs for the splitter: words are set, split as on a page, and their zones named."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import cv2
import numpy as np
from PIL import Image, ImageDraw

from digitize import script
from digitize.arrays import Array
from digitize.classifiers import zones
from digitize.classifiers.split_model import MISCUT
from digitize.classifiers.zones import Span
from digitize.ocr import strip
from digitize.training.examples import Examples
from digitize.training.fonts import DRAWN_CORE, Face

UPPER, MIDDLE, LOWER = range(3)
#: In each zone, this many of the text's commonest shapes become classes; others cannot be read.
MOST_CLASSES = (18, 170, 8)
_EXTRAS = (*script.DIGITS, *"0123456789,.-?!()‘’")
#: A class with up to this count in the text gets one share of examples.
COMMON = 100
#: A commoner one's share grows as this power of its count.
SHARE_POWER = 0.4
#: Miscuts get this many shares.
MISCUT_SHARE = 70
#: Words tried for each example that a class lacks.
TRIES = 4
#: The share of their other pieces that is kept.
BYCATCH = 0.1
#: A piece may overhang its akshara by this many columns.
OVERHANG = 3
#: A stem is at most this many wide.
WIDEST_STEM = strip.CORE / 2.5
#: And a miscut, more than this many.
NARROWEST_MISCUT = strip.CORE / 3


def zone_examples(faces: Sequence[Face], words: Sequence[str], each: int) -> dict[str, Examples]:
    """For each zone, about `each` examples a class, and more of the common classes."""
    rng = random.Random(0)
    split = {
        word: [unit for akshara in script.aksharas(word) for unit in script.to_zones(akshara)]
        for word in sorted(set(words))
        if script.is_readable(word) and script.has_letters(word)
    }
    units = [unit for word in words for unit in split.get(word, ())]
    counts = [Counter(shapes) for shapes in zip(*units, strict=True)]
    known = [set(dict(c.most_common(most))) for c, most in zip(counts, MOST_CLASSES, strict=True)]
    known[MIDDLE] |= set(_EXTRAS)
    holders = defaultdict(list)
    for word, own in split.items():
        for key in {key for unit in own for key in enumerate(unit)}:
            holders[key].append(word)
    found: dict[tuple[int, str], list[Array]] = defaultdict(list)

    def room(zone: int, label: str) -> int:
        miscut = (zone, label) == (MIDDLE, MISCUT)
        share = MISCUT_SHARE if miscut else (counts[zone][label] / COMMON) ** SHARE_POWER
        return round(each * max(1.0, share)) - len(found[zone, label])

    for zone, label in sorted((z, name) for z, names in enumerate(known) for name in names):
        for _ in range(TRIES * room(zone, label)):
            if room(zone, label) <= 0:
                break
            word = rng.choice(holders[zone, label]) if holders[zone, label] else label
            face = rng.choices(faces, [face.weight for face in faces])[0]
            for at, name, glyph in _labelled_zones(rng, face, word):
                wanted = (name in known[at] or name == MISCUT) and room(at, name) > 0
                if wanted and (name == label or rng.random() < BYCATCH):
                    found[at, name].append(glyph)
    examples: list[Examples] = [([], []) for _ in known]
    for (zone, name), glyphs in found.items():
        examples[zone][0].extend(glyphs)
        examples[zone][1].extend([name] * len(glyphs))
    return dict(zip(script.Zones._fields, examples, strict=True))


def _labelled_zones(rng: random.Random, face: Face, word: str) -> Iterator[tuple[int, str, Array]]:
    if not face.covers >= set(word):
        return
    image, edges = _set_word(rng, face, word)
    pieces = zones.pieces_of(image, Span(0, image.shape[1]))
    truth = _named_runs(word, pieces, edges)
    for first, end in zones.candidates(pieces) if truth else ():
        span = Span(pieces[first].left, pieces[end - 1].right)
        if known := truth.get((first, end)):
            yield UPPER, known.upper, zones.outer_glyph(image, span, zones.UPPER)
            yield LOWER, known.lower, zones.outer_glyph(image, span, zones.LOWER)
        if known or span.right - span.left > NARROWEST_MISCUT:  # A letter's stem is still a stem.
            yield MIDDLE, known.middle if known else MISCUT, zones.middle_glyph(image, span)


def _named_runs(word: str, pieces: list[Span], edges: Array) -> dict[tuple[int, int], script.Zones]:
    """What each true run of pieces is, by the font's own measures. Empty where those do not fit."""
    owners = np.searchsorted(edges, [(piece.left + piece.right) / 2 for piece in pieces]) - 1
    truth = {}
    for n, akshara in enumerate(script.aksharas(word)):
        own, units = np.flatnonzero(owners == n).tolist(), script.to_zones(akshara)
        if len(own) < len(units):
            return {}
        if max(edges[n] - pieces[own[0]].left, pieces[own[-1]].right - edges[n + 1]) > OVERHANG:
            return {}
        first, body = own[0], int(units[0].upper == script.SHORT_I)
        for index, unit in enumerate(units):
            left, right = pieces[first]
            if unit.middle == script.STEM and right - left > WIDEST_STEM:
                return {}
            end = first + 1 + (len(own) - len(units)) * (index == body)
            truth[first, end], first = unit, end
    return truth


def _set_word(rng: random.Random, face: Face, word: str) -> tuple[Array, Array]:
    """The word as a strip, and the columns between its aksharas."""
    zoom, font = DRAWN_CORE / strip.CORE, face.font
    width, height = int(font.getlength(word)) + 2 * DRAWN_CORE, round(strip.HEIGHT * zoom)
    canvas, origin = (
        Image.new("L", (width, height)),
        (DRAWN_CORE, strip.BASELINE * zoom - face.drop),
    )
    ImageDraw.Draw(canvas).text(origin, word, 255, font, "ls")
    down = rng.gauss(1, 0.025)
    across = down * rng.gauss(1, 0.04)
    x, y = rng.random(), strip.HEADER * zoom * (1 - down) + rng.gauss(0, 0.5)
    soft = cv2.GaussianBlur(np.asarray(canvas), (0, 0), rng.uniform(0.3, 1.1))
    moved = cv2.warpAffine(soft, np.array([[across, 0, x], [0, down, y]]), (width * 6 // 5, height))
    image = cv2.resize(moved, None, fx=1 / zoom, fy=1 / zoom, interpolation=cv2.INTER_AREA)
    image = cv2.convertScaleAbs(image, alpha=rng.uniform(1, 1.15) * 255 / max(image.max(), 1))
    starts = [font.getlength(prefix) for prefix in accumulate(script.aksharas(word), initial="")]
    return image, (DRAWN_CORE + np.array(starts)) * across / zoom
