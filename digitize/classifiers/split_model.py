"""Read strips with a character classifier: split, classify the pieces, and assemble aksharas."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import chain, compress, islice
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
#: A strip's image, and some of its columns.
Cut = tuple[Array, Span]


class Unit(NamedTuple):
    """A letter between two cuts, and what was read in each of its zones."""

    span: Span
    upper: Choice
    middle: Choice
    lower: Choice


class _Search:
    """The likeliest letters that cover a word's pieces.

    It always goes on from the cheapest cut so far, so most wrong cuts are never classified.
    """

    def __init__(self, image: Array, word: Span, widest: int) -> None:
        self.image, self._pieces, self._widest = image, zones.pieces_of(image, word), widest
        #: The piece that the cheapest path has come to, what it cost, and its letters.
        self._at, self._cost, self.letters = 0, 0.0, list[tuple[Span, Choice]]()
        self._paths: list[tuple[float, int, list[tuple[Span, Choice]]]] = []
        self._passed: set[int] = set()
        #: What the next letter might be. There is none at the word's end.
        self.spans = zones.first_letters(self._pieces, widest)

    def advance(self, choices: list[Choice]) -> None:
        for end, letter in enumerate(zip(self.spans, choices, strict=True), self._at + 1):
            cost = self._cost - letter[1][1] + LETTER_COST
            heappush(self._paths, (cost, end, [*self.letters, letter]))
        self._passed.add(self._at)
        while self._at in self._passed:
            self._cost, self._at, self.letters = heappop(self._paths)
        self.spans = zones.first_letters(self._pieces[self._at :], self._widest)


class SplitModel:
    def __init__(self, parts: Mapping[str, GlyphClassifier]) -> None:
        """Without classifiers for the zones, each letter is read whole, with no matras."""
        self._parts, self._zoned = parts, len(parts) > 1
        self.whole = parts.get("whole")

    def read(self, strips: Sequence[Strip]) -> list[Reading]:
        widest = zones.WIDEST if self._zoned else zones.WIDEST_WHOLE
        lines = [
            [_Search(piece.image, word, widest) for word in zones.word_spans(piece.image)]
            for piece in strips
        ]
        # The words of all the lines take each step together, as one batch for the classifier.
        waiting = words = list(chain(*lines))
        while waiting := [word for word in waiting if word.spans]:
            asked = [[(word.image, span) for span in word.spans] for word in waiting]
            choices = iter(self._letters(list(chain(*asked))))
            for word, own in zip(waiting, asked, strict=True):
                word.advance(list(islice(choices, len(own))))
        cuts = [(word.image, span) for word in words for span, _ in word.letters]
        uppers = iter(self._marks("upper", zones.UPPER, cuts))
        lowers = iter(self._marks("lower", zones.LOWER, cuts))
        readings = [Reading(piece, []) for piece in strips]
        for reading, line in zip(readings, lines, strict=True):
            for word in line:
                units = [
                    Unit(span, next(uppers), letter, next(lowers)) for span, letter in word.letters
                ]
                if aksharas := list(self._assemble(reading.strip, units)):
                    reading.words.append(
                        ReadWord(aksharas, math.prod(a.confidence for a in aksharas))
                    )
        return readings

    def _letters(self, cuts: list[Cut]) -> list[Choice]:
        if not self._zoned:
            return self._choose("whole", [zones.whole_glyph(*cut) for cut in cuts])
        choices = self._choose("middle", [zones.middle_glyph(*cut) for cut in cuts])
        # A stem and a danda differ only in hanging from the header line.
        return [
            (_UPRIGHTS[zones.is_joined(*cut)] if text in _UPRIGHTS else text, chance)
            for (text, chance), cut in zip(choices, cuts, strict=True)
        ]

    def _marks(self, name: str, zone: slice, cuts: list[Cut]) -> list[Choice]:
        inked = [self._zoned and zones.may_have_mark(*cut, zone) for cut in cuts]
        glyphs = [zones.outer_glyph(*cut, zone) for cut in compress(cuts, inked)]
        choices = iter(self._choose(name, glyphs))
        return [next(choices) if has_ink else ("", 0.0) for has_ink in inked]

    def _choose(self, part: str, glyphs: list[Array]) -> list[Choice]:
        if not glyphs:
            return []
        classifier = self._parts[part]
        classes, chances = classifier.classes_, softmax(classifier.glance(glyphs))
        chances *= classifier.usual & ((classes != MISCUT) | (part != "middle"))
        scores = np.log(chances.max(axis=1) + 1e-30)
        return list(zip(classes[chances.argmax(axis=1)].tolist(), scores.tolist(), strict=True))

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
