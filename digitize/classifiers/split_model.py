"""Read strips with a character classifier: split, classify the pieces, and assemble aksharas."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.classifiers import GlyphClassifier, zones
from digitize.classifiers.zones import Span
from digitize.ocr import strip
from digitize.ocr.forms.combs import softmax
from digitize.ocr.recognize.readings import Akshara, Reading, ReadWord
from digitize.ocr.recognize.strips import Strip

#: The middle zone's class for a cut that is not a letter.
MISCUT = ""
#: What each further letter costs, so that the halves of one letter are not read as two.
LETTER_COST = 0.3

_UPRIGHTS = script.DANDA, script.STEM

#: A class, and its log probability.
Choice = tuple[str, float]


class Unit(NamedTuple):
    """A letter between two cuts, and what was read in each of its zones."""

    span: Span
    upper: Choice
    middle: Choice
    lower: Choice


class SplitModel:
    def __init__(self, parts: Mapping[str, GlyphClassifier]) -> None:
        """Without classifiers for the zones, each letter is read whole, with no matras."""
        self._parts, self._zoned = parts, "middle" in parts
        self.whole = parts.get("whole")

    def read(self, strips: Sequence[Strip]) -> list[Reading]:
        return [Reading(piece, list(self._words(piece))) for piece in strips]

    def _words(self, line: Strip) -> Iterator[ReadWord]:
        image = line.image
        words = [zones.pieces_of(image, word) for word in zones.word_spans(image)]
        runs = [zones.candidates(pieces) for pieces in words]
        spans = [
            [Span(pieces[first].left, pieces[end - 1].right) for first, end in own]
            for pieces, own in zip(words, runs, strict=True)
        ]
        choices = iter(self._letters(image, list(chain(*spans))))
        paths = []
        for own_runs, own_spans in zip(runs, spans, strict=True):
            options = list(islice(choices, len(own_runs)))
            paths.append([(own_spans[n], options[n]) for n in _best_path(own_runs, options)])
        chosen = [span for path in paths for span, _ in path]
        uppers = iter(self._marks("upper", zones.UPPER, image, chosen))
        lowers = iter(self._marks("lower", zones.LOWER, image, chosen))
        for path in paths:
            units = [Unit(span, next(uppers), letter, next(lowers)) for span, letter in path]
            if aksharas := list(self._assemble(line, units)):
                yield ReadWord(aksharas, math.prod(akshara.confidence for akshara in aksharas))

    def _letters(self, image: Array, spans: list[Span]) -> list[Choice]:
        if not self._zoned:
            return self._choose("whole", [zones.whole_glyph(image, span) for span in spans])
        choices = self._choose("middle", [zones.middle_glyph(image, span) for span in spans])
        # A stem and a danda differ only in hanging from the header line.
        return [
            (_UPRIGHTS[zones.is_joined(image, span)] if text in _UPRIGHTS else text, chance)
            for (text, chance), span in zip(choices, spans, strict=True)
        ]

    def _marks(self, name: str, zone: slice, image: Array, spans: list[Span]) -> list[Choice]:
        if not self._zoned:
            return [("", 0.0)] * len(spans)
        return self._choose(name, [zones.outer_glyph(image, span, zone) for span in spans])

    def _choose(self, part: str, glyphs: list[Array]) -> list[Choice]:
        if not glyphs:
            return []
        classes = self._parts[part].classes_
        scores = np.log(softmax(self._parts[part].match(glyphs)[0]) + 1e-30)
        if part == "middle":
            scores[:, classes == MISCUT] = -np.inf
        return list(
            zip(classes[scores.argmax(axis=1)].tolist(), scores.max(axis=1).tolist(), strict=True)
        )

    def _assemble(self, line: Strip, units: list[Unit]) -> Iterator[Akshara]:
        found: Iterable[tuple[str, list[Unit]]] = [(unit.middle[0], [unit]) for unit in units]
        if self._zoned:
            texts = [
                script.from_zones(script.Zones(u.upper[0], u.middle[0], u.lower[0])) for u in units
            ]
            owners = [n for n, text in enumerate(texts) for _ in text]
            found = (
                (text, units[owners[first] : owners[end - 1] + 1])
                for text, first, end in script.from_visual("".join(texts))
            )
        for text, own in found:
            confidence = math.exp(sum(u.upper[1] + u.middle[1] + u.lower[1] for u in own))
            yield Akshara(text, confidence, *_box(line, own[0].span.left, own[-1].span.right))


def _box(line: Strip, left: int, right: int) -> tuple[float, float, float, float]:
    """On the sheet, the box of the ink in these columns."""
    rows = np.flatnonzero(line.image[:, left:right].max(axis=1) > zones.INK) - strip.HEADER
    x, y, step = float(line.xs[0]) - line.step / 2, float(line.ys[left]), line.step
    return x + left * step, y + int(rows[0]) * step, x + right * step, y + int(rows[-1] + 1) * step


def _best_path(runs: list[tuple[int, int]], choices: list[Choice]) -> list[int]:
    """The runs that cover a word's pieces with the likeliest letters. Runs are in order of end."""
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for n, (first, end) in enumerate(runs):
        score = best[first][0] + choices[n][1] - LETTER_COST
        if end not in best or score > best[end][0]:
            best[end] = score, [*best[first][1], n]
    return best[max(best)][1]
