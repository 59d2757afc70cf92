"""What the text around an ambiguity says about its readings: each gets a factor of likelihood."""

import math
import string
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from digitize import script
from digitize.arrays import Array, running_sum
from digitize.ocr.languages import languages_of
from digitize.ocr.recognize.alphabet import LOWERED, RAISED, SPACE, SYMBOLS, to_text
from digitize.ocr.recognize.language import ORDER, LanguageModel
from digitize.ocr.recognize.lattice import Ambiguity
from digitize.ocr.recognize.spec import Decoding

CONTEXT = ORDER - 1
#: No label costs more than this many nats, so that a rare word is not overruled.
MAX_LABEL_COST = 9.0
#: Whether text is in a known language is judged by this many labels each way.
NEIGHBOURHOOD = 14
#: Where each of those costs more than this, it is not, and the image alone decides.
FOREIGN_COST = 3.6
#: An ambiguity is part of a number if several digits lie within this many labels of it.
NUMBER_REACH = 2
#: A reading that mixes scripts within a word or a number is taken as this much less likely.
MIXED_SCRIPTS = 0.02
#: Two dots after a word are this much likelier a colon in a modern language, and a visarga in
#: Sanskrit.
COLON_ODDS = 200.0
#: That language is told from this many labels each way.
COLON_REACH = 30
#: Running text has too few of these to foretell them.
_UNFORESEEN = RAISED + LOWERED + SYMBOLS + script.ACCENTS + script.RARE_LETTERS
#: The network was shown the rare letters far more often than books print them.
RARE_ODDS = 0.15
_LETTER, _DIGIT, _LATIN_LETTER, _LATIN_DIGIT = 1, 2, 4, 8
#: Latin digits do take Devanagari endings.
_CLASHES = (_LETTER | _LATIN_LETTER, _DIGIT | _LATIN_DIGIT, _DIGIT | _LATIN_LETTER)


class Gap(NamedTuple):
    """An ambiguity, and where its present reading lies in a text padded with CONTEXT spaces."""

    span: Ambiguity
    start: int
    end: int


class Priors:
    def __init__(self, alphabet: str, options: Decoding, language: LanguageModel | None) -> None:
        self._alphabet, self._options, self._language = alphabet, options, language
        self._symbols = language.symbols(alphabet) if language else np.zeros(0)
        self._is_digit = np.array([label.isdecimal() for label in alphabet])
        self._scripts = [_script_of(label) for label in alphabet]
        self._unforeseen = {n for n, label in enumerate(alphabet) if label in _UNFORESEEN}
        self._rare = {n for n, label in enumerate(alphabet) if label in script.RARE_LETTERS}
        self._colon, self._visarga = alphabet.find(":"), alphabet.find(script.VISARGA)

    def factors(self, text: list[int], gaps: list[Gap]) -> list[list[float]]:
        """For each gap, a factor for each of its options."""
        offered = [
            {label for option in gap.span.options for label in option.labels} for gap in gaps
        ]
        dots = [n for n, labels in enumerate(offered) if {self._colon, self._visarga} <= labels]
        odds = dict(zip(dots, self._colon_odds(text, [gaps[n] for n in dots]), strict=True))
        foreseen = [n not in odds and self._unforeseen.isdisjoint(x) for n, x in enumerate(offered)]
        gains, factors = iter(self._language_gains(text, gaps, foreseen)), []
        for n, (span, start, end) in enumerate(gaps):
            before = self._word_scripts(reversed(text[start - CONTEXT : start]))
            after, colon = self._word_scripts(text[end : end + CONTEXT]), odds.get(n, 1.0)
            factors.append(
                [
                    next(gains)
                    * self._consistency(labels, before, after)
                    * (colon if self._colon in labels else 1)
                    * (1 if self._rare.isdisjoint(labels) else RARE_ODDS)
                    for _, labels, _ in span.options
                ]
            )
        return factors

    def _language_gains(
        self, text: list[int], gaps: list[Gap], foreseen: list[bool]
    ) -> list[float]:
        counts = [len(gap.span.options) for gap in gaps]
        if self._language is None:
            return [1.0] * sum(counts)
        windows, bounds = list(text), []
        for span, start, end in gaps:
            before, after = text[start - CONTEXT : start], text[end : end + CONTEXT]
            for option in span.options:
                first = len(windows) + CONTEXT
                windows += [*before, *option.labels, *after]
                bounds.append((first, len(windows)))
        labels, (firsts, ends) = np.array(windows), np.array(bounds).T
        running = running_sum(
            np.minimum(self._language.costs(self._symbols[labels]), MAX_LABEL_COST)
        )
        bonus = self._options.label_bonus * (ends - firsts - CONTEXT)
        usual = self._in_language(
            labels[: len(text)], running, np.array([gap.start for gap in gaps])
        )
        weights = np.repeat(self._options.language_weight * (usual & foreseen), counts)
        return np.exp(weights * (bonus - running[ends] + running[firsts])).tolist()

    def _in_language(self, text: Array, running: Array, at: Array) -> Array:
        """Which places lie in running text, and not in numbers or what looks like no language."""
        first = np.maximum(at - NEIGHBOURHOOD, CONTEXT)
        end = np.minimum(at + NEIGHBOURHOOD, len(text) - CONTEXT + 1)
        # The allowance is for a lone word, whose first letters nothing can foretell.
        usual = running[end] - running[first] < FOREIGN_COST * (end - first) + MAX_LABEL_COST
        digits = running_sum(self._is_digit[text])
        return usual & (digits[at + NUMBER_REACH + 1] - digits[at - NUMBER_REACH] < 2)

    def _colon_odds(self, text: list[int], gaps: list[Gap]) -> list[float]:
        """Of a colon against a visarga. Many faces print the two alike."""
        sides = [
            (
                self._text(text[max(start - COLON_REACH, 0) : start]),
                self._text(text[end : end + COLON_REACH]),
            )
            for _, start, end in gaps
        ]
        languages = languages_of([before + after for before, after in sides])[1]
        return [
            _colon_odds(*side, tongue == "sa")
            for side, tongue in zip(sides, languages, strict=True)
        ]

    def _text(self, labels: list[int]) -> str:
        return to_text("".join([self._alphabet[label] for label in labels]))

    def _word_scripts(self, labels: Iterable[int]) -> int:
        """The scripts of these labels, as far as the first space."""
        scripts = 0
        for label in labels:
            if label == SPACE:
                break
            scripts |= self._scripts[label]
        return scripts

    def _consistency(self, labels: tuple[int, ...], before: int, after: int) -> float:
        first = before | self._word_scripts(labels)
        if SPACE in labels:
            return _unmixed(first) * _unmixed(after | self._word_scripts(reversed(labels)))
        return _unmixed(first | after)


def _colon_odds(before: str, after: str, sanskrit: bool) -> float:
    if not script.has_letters(before[-1:]):
        return COLON_ODDS
    may_be_visarga = script.mend_visargas(f"{before}:{after}")[len(before)] == script.VISARGA
    return (
        1 / COLON_ODDS if sanskrit else 1 / math.sqrt(COLON_ODDS) if may_be_visarga else COLON_ODDS
    )


def _script_of(label: str) -> int:
    if label.isascii():
        return _LATIN_LETTER * (label in string.ascii_letters) + _LATIN_DIGIT * label.isdecimal()
    return _DIGIT if label in script.DIGITS else _LETTER * script.has_letters(label)


@cache
def _unmixed(scripts: int) -> float:
    return MIXED_SCRIPTS if any(scripts & clash == clash for clash in _CLASHES) else 1.0
