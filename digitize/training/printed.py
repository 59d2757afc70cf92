"""Training glyphs from fonts: whole characters, and the zones of the splitter's pieces."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from digitize import script, strip
from digitize.arrays import Array
from digitize.recognize.split_model import MISCUT
from digitize.segment import zones
from digitize.segment.zones import Span
from digitize.training.examples import Examples
from digitize.training.fonts import DRAWN_CORE, Face, coverage
from digitize.training.typeface import open_font

#: The commonest clusters of the text become classes; the others cannot be read.
MOST_CLUSTERS = 170
_EXTRAS = (*script.DIGITS, *"0123456789,.-?!()‘’")


def character_image(
    font: ImageFont.FreeTypeFont, text: str, angle: float = 0, **shaping: Any
) -> Array:
    side = int(2.2 * font.size)
    canvas = Image.new("L", (side, side), 255)
    ImageDraw.Draw(canvas).text((side / 2, side / 2), text, 0, font, "mm", **shaping)
    return np.asarray(canvas.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255))


def font_examples(
    paths: Iterable[Path], characters: Sequence[str], sizes: Sequence[int]
) -> Examples:
    """Each character that each font has, at each size."""
    images, labels = [], []
    for path in paths:
        covers = coverage(path)
        for font in (open_font(path, size) for size in sizes):
            labels += (known := [text for text in characters if covers >= set(text)])
            images += [character_image(font, text) for text in known]
    return images, labels


def face_examples(
    faces: Iterable[Face], characters: Sequence[str], variants: bool = True
) -> Examples:
    """With `variants`, also each regional and old form that a face has."""
    images, labels = list[Array](), list[str]()
    for face in faces:
        shapings: list[dict[str, Any]] = [{"language": language} for language in face.languages]
        shapings += [{"features": [tag]} for tag in face.variants]
        for text in (text for text in characters if face.covers >= set(text)):
            forms = [character_image(face.font, text, **s) for s in [{}, *shapings * variants]]
            images += (distinct := {form.tobytes(): form for form in forms}).values()
            labels += [text] * len(distinct)
    return images, labels


def pen_drawn(examples: Examples) -> Examples:
    """Printed characters as a pen would trace them, to lend their regional forms."""
    from skimage.morphology import skeletonize

    traces = (skeletonize(cv2.resize(image, None, fx=2, fy=2) < 128) for image in examples[0])
    return [255 - 255 * cv2.dilate(t.view(np.uint8), np.ones((4, 4))) for t in traces], examples[1]


def zone_examples(faces: Sequence[Face], words: Sequence[str], each: int) -> dict[str, Examples]:
    """For each zone, about `each` examples a class, and more of the common classes."""
    rng = random.Random(0)
    split = {
        w: [z for a in script.aksharas(w) for z in script.to_zones(a)]
        for w in sorted(set(words))
        if script.is_readable(w) and script.has_letters(w)
    }
    counts = [
        Counter(unit[zone] for word in words for unit in split.get(word, ())) for zone in range(3)
    ]
    known = [
        {label for label, _ in count.most_common(most)}
        for count, most in zip(counts, (18, MOST_CLUSTERS, 8), strict=True)
    ]
    known[1] |= set(_EXTRAS)
    holders = defaultdict(list)
    for word, units in split.items():
        for key in {(zone, unit[zone]) for unit in units for zone in range(3)}:
            holders[key].append(word)
    found: dict[tuple[int, str], list[Array]] = defaultdict(list)

    def room(zone: int, label: str) -> int:
        common = (counts[zone][label] / 100) ** 0.4 if label or zone != 1 else 70
        return round(each * max(1.0, common)) - len(found[zone, label])

    for zone, label in sorted((z, name) for z in range(3) for name in known[z]):
        for _ in range(4 * room(zone, label)):
            if room(zone, label) <= 0:
                break
            word = rng.choice(holders[zone, label]) if holders[zone, label] else label
            face = rng.choices(faces, [face.weight for face in faces])[0]
            for at, name, glyph in (
                _labelled_zones(rng, face, word) if face.covers >= set(word) else ()
            ):
                if (
                    (name in known[at] or name == MISCUT)
                    and room(at, name) > 0
                    and (name == label or rng.random() < 0.1)
                ):
                    found[at, name].append(glyph)
    return {
        part: (
            [g for (z, _), gs in found.items() if z == zone for g in gs],
            [n for (z, n), gs in found.items() if z == zone for _ in gs],
        )
        for zone, part in enumerate(script.Zones._fields)
    }


def _labelled_zones(rng: random.Random, face: Face, word: str) -> Iterator[tuple[int, str, Array]]:
    """Set the word, split it as a page would be, and name the pieces by the font's own measures."""
    image, edges = _set_word(rng, face, word)
    pieces = zones.pieces_of(image, Span(0, image.shape[1]))
    owners = np.searchsorted(edges, [(piece.left + piece.right) / 2 for piece in pieces]) - 1
    truth = {}
    for n, akshara in enumerate(script.aksharas(word)):
        own, units = np.flatnonzero(owners == n).tolist(), script.to_zones(akshara)
        if (
            len(own) < len(units)
            or pieces[own[0]].left < edges[n] - 3
            or pieces[own[-1]].right > edges[n + 1] + 3
        ):
            return
        body = int(units[0].upper == script.SHORT_I)
        counts = [len(own) - len(units) + 1 if index == body else 1 for index in range(len(units))]
        for unit, first, count in zip(
            units, accumulate(counts, initial=own[0]), counts, strict=False
        ):
            if (
                unit.middle == script.STEM
                and pieces[first].right - pieces[first].left > strip.CORE / 2.5
            ):
                return
            truth[first, first + count] = unit
    for first, end in zones.candidates(pieces):
        span = Span(pieces[first].left, pieces[end - 1].right)
        if known := truth.get((first, end)):
            yield 0, known.upper, zones.outer_glyph(image, span, zones.UPPER)
            yield 2, known.lower, zones.outer_glyph(image, span, zones.LOWER)
        if known or span.right - span.left > strip.CORE / 3:  # A letter's own stem is still a stem.
            yield 1, known.middle if known else MISCUT, zones.middle_glyph(image, span)


def _set_word(rng: random.Random, face: Face, word: str) -> tuple[Array, Array]:
    """The word as a strip, and the columns between its aksharas."""
    zoom, font = DRAWN_CORE / strip.CORE, face.font
    canvas = Image.new(
        "L", (int(font.getlength(word)) + 2 * DRAWN_CORE, round(strip.HEIGHT * zoom))
    )
    ImageDraw.Draw(canvas).text(
        (DRAWN_CORE, (strip.HEADER + strip.CORE) * zoom - face.drop), word, 255, font, "ls"
    )
    scale = rng.gauss(1, 0.025)
    across = scale * rng.gauss(1, 0.04)
    matrix = np.array(
        [
            [across, 0, rng.random()],
            [0, scale, strip.HEADER * zoom * (1 - scale) + rng.gauss(0, 0.5)],
        ]
    )
    moved = cv2.warpAffine(
        cv2.GaussianBlur(np.asarray(canvas), (0, 0), rng.uniform(0.3, 1.1)),
        matrix,
        (canvas.width * 6 // 5, canvas.height),
    )
    image = cv2.resize(moved, None, fx=1 / zoom, fy=1 / zoom, interpolation=cv2.INTER_AREA)
    edges = [
        DRAWN_CORE + font.getlength(prefix)
        for prefix in accumulate(script.aksharas(word), initial="")
    ]
    return cv2.convertScaleAbs(
        image, alpha=rng.uniform(1, 1.15) * 255 / max(image.max(), 1)
    ), np.array(edges) * across / zoom
