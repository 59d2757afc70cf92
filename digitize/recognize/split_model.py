"""Read strips with a character classifier: split, classify the pieces, and assemble aksharas."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import numpy as np
from scipy.special import log_softmax

from digitize import script, strip
from digitize.arrays import Array
from digitize.classifiers import GlyphClassifier
from digitize.recognize.readings import Akshara, Reading, ReadWord
from digitize.segment import zones
from digitize.segment.strips import Strip
from digitize.segment.zones import Span

#: The middle zone's class for a cut that is not a letter.
MISCUT = ""
#: What each further letter costs, so that the halves of one letter are not read as two.
LETTER_COST = 0.3

_UPRIGHTS = script.DANDA, script.STEM

Choice = tuple[str, float]


class SplitModel:
    def __init__(self, parts: Mapping[str, GlyphClassifier]) -> None:
        """Without classifiers for the zones, each letter is read whole, with no matras."""
        self._parts, self._zoned = parts, "middle" in parts
        self.whole = parts.get("whole")

    def read(self, strips: Sequence[Strip]) -> list[Reading]:
        return [Reading(piece, list(self._words(piece))) for piece in strips]

    def _words(self, line: Strip) -> Iterator[ReadWord]:
        image = line.image
        words = [
            pieces for word in zones.word_spans(image) if (pieces := zones.pieces_of(image, word))
        ]
        runs = [zones.candidates(pieces) for pieces in words]
        spans = [
            Span(p[a].left, p[b - 1].right)
            for p, ends in zip(words, runs, strict=True)
            for a, b in ends
        ]
        if self._zoned:
            choices = self._choose("middle", [zones.middle_glyph(image, span) for span in spans])
            # A stem and a danda differ only in hanging from the header line.
            choices = [
                (_UPRIGHTS[zones.is_joined(image, span)] if text in _UPRIGHTS else text, chance)
                for (text, chance), span in zip(choices, spans, strict=True)
            ]
        else:
            choices = self._choose(
                "whole", [np.pad(image[:, max(0, a - 1) : b + 1], 2) for a, b in spans]
            )
        starts = accumulate(map(len, runs), initial=0)
        paths = [
            [at + n for n in _best_path(ends, choices[at:])]
            for ends, at in zip(runs, starts, strict=False)
        ]
        chosen = [n for path in paths for n in path]
        uppers, lowers = (
            dict(
                zip(chosen, self._marks(name, zone, image, [spans[n] for n in chosen]), strict=True)
            )
            for name, zone in (("upper", zones.UPPER), ("lower", zones.LOWER))
        )
        for path in paths:
            units = [(spans[n], uppers[n], choices[n], lowers[n]) for n in path]
            if aksharas := list(self._assemble(line, units)):
                yield ReadWord(aksharas, math.prod(akshara.confidence for akshara in aksharas))

    def _marks(self, name: str, zone: slice, image: Array, spans: list[Span]) -> list[Choice]:
        if not self._zoned:
            return [("", 0.0)] * len(spans)
        return self._choose(name, [zones.outer_glyph(image, span, zone) for span in spans])

    def _choose(self, part: str, glyphs: list[Array]) -> list[Choice]:
        """The best class of each, and its log probability."""
        if not glyphs:
            return []
        classes = self._parts[part].classes_
        scores = log_softmax(self._parts[part].match(glyphs)[0], axis=1)
        if part == "middle":
            scores[:, classes == MISCUT] = -np.inf
        return list(
            zip(classes[scores.argmax(axis=1)].tolist(), scores.max(axis=1).tolist(), strict=True)
        )

    def _assemble(
        self, line: Strip, units: list[tuple[Span, Choice, Choice, Choice]]
    ) -> Iterator[Akshara]:
        texts = [
            script.from_zones(script.Zones(u[0], m[0], low[0])) if self._zoned else m[0]
            for _, u, m, low in units
        ]
        owners = [n for n, text in enumerate(texts) for _ in text]
        found = (
            script.from_visual("".join(texts))
            if self._zoned
            else ((t, owners.index(n), owners.index(n) + 1) for n, t in enumerate(texts))
        )
        for text, first, end in found:
            own = units[owners[first] : owners[end - 1] + 1]
            left, right = own[0][0].left, own[-1][0].right
            rows = (
                np.flatnonzero((line.image[:, left:right] > zones.INK).any(axis=1)) - strip.HEADER
            )
            confidence = math.exp(sum(chance for _, *choices in own for _, chance in choices))
            top, bottom = (
                float(line.ys[left] + row * line.step) for row in (rows[0], rows[-1] + 1)
            )
            xs = (float(line.xs[0] + (x - 0.5) * line.step) for x in (left, right))
            yield Akshara(text, confidence, next(xs), top, next(xs), bottom)


def _best_path(runs: list[tuple[int, int]], choices: list[Choice]) -> list[int]:
    """The runs that cover a word's pieces with the likeliest letters. Runs are in order of end."""
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for n, (first, end) in enumerate(runs):
        score = best[first][0] + choices[n][1] - LETTER_COST
        if end not in best or score > best[end][0]:
            best[end] = score, [*best[first][1], n]
    return best[max(best)][1]
