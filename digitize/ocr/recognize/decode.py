"""From the network's probabilities to labels.

Most steps are sure. Between them lie short spans with several readings, where the language
model chooses, and only among the readings that the image supports.
"""

import string
from collections.abc import Iterable
from functools import cache
from itertools import compress

import numpy as np

from digitize import script
from digitize.arrays import Array, running_sum
from digitize.ocr.recognize.alphabet import SPACE
from digitize.ocr.recognize.language import ORDER, LanguageModel
from digitize.ocr.recognize.lattice import Ambiguity, Labels, sort_steps
from digitize.ocr.recognize.spec import Decoding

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
#: Choices are made again, up to this many times in all, while their neighbours change.
ROUNDS = 3
_CONTEXT = ORDER - 1
_LETTER, _DIGIT, _LATIN_LETTER, _LATIN_DIGIT = 1, 2, 4, 8
#: Latin digits do take Devanagari endings.
_CLASHES = (_LETTER | _LATIN_LETTER, _DIGIT | _LATIN_DIGIT, _DIGIT | _LATIN_LETTER)


class Decoder:
    def __init__(self, alphabet: str, options: Decoding, language: LanguageModel | None) -> None:
        self._options, self._language = options, language
        self._symbols = language.symbols(alphabet) if language else np.zeros(0)
        self._is_digit = np.array([label.isdecimal() for label in alphabet])
        self._scripts = [_script_of(label) for label in alphabet]
        alike = {mark: group[0] for group in script.ALIKE_MARKS for mark in group}
        self._kinds = [alike.get(label, label) for label in alphabet]
        marks = script.PUNCTUATION + script.DANDA + script.DOUBLE_DANDA
        self._punctuation = {n for n, label in enumerate(alphabet) if label in marks}

    def decode(self, chunks: Iterable[Array]) -> tuple[Labels, list[Ambiguity]]:
        """The likeliest labels, and the spans that have other readings."""
        sure, spans = sort_steps(chunks, self._options.least_chance)
        labels, rivals = _merge(sure, spans), [span for span in spans if len(span.options) > 1]
        waiting = rivals
        for _ in range(ROUNDS):
            if not waiting:
                break
            changed = self._choose(waiting, labels)
            labels = _merge(sure, spans)
            waiting = _beside(changed, rivals, labels)
        return labels, rivals

    def _choose(self, spans: list[Ambiguity], now: Labels) -> list[Ambiguity]:
        """Score every reading between its neighbours, and choose. Gives the spans that changed."""
        text = [SPACE] * _CONTEXT + now.labels.tolist() + [SPACE] * _CONTEXT
        places = now.steps.searchsorted([span.step for span in spans])
        ends = places + [_CONTEXT + len(span.chosen.labels) for span in spans]
        sides = [
            (text[at : at + _CONTEXT], text[end : end + _CONTEXT])
            for at, end in zip(places.tolist(), ends.tolist(), strict=True)
        ]
        gains = iter(self._language_gains(spans, sides, np.array(text), places + _CONTEXT))
        changed = []
        for span, (before, after) in zip(spans, sides, strict=True):
            around = self._word_scripts(reversed(before)), self._word_scripts(after)
            beliefs = [
                option.chance * next(gains) * self._consistency(option.labels, *around)
                for option in span.options
            ]
            last = span.chosen
            self._settle(span, beliefs, (before[-1], *last.labels, after[0]))
            changed += [span] * (span.chosen is not last)
        return changed

    def _settle(self, span: Ambiguity, beliefs: list[float], around: tuple[int, ...]) -> None:
        best, total = beliefs.index(max(beliefs)), sum(beliefs)
        # A doubt over a kind of quote, or a space beside punctuation, is not about the word.
        spaced_freely = not self._punctuation.isdisjoint(around)
        kinds = [
            [self._kinds[label] for label in option.labels if label != SPACE or not spaced_freely]
            for option in span.options
        ]
        agreeing = sum(compress(beliefs, [kind == kinds[best] for kind in kinds]))
        span.chosen, span.beliefs = span.options[best], [belief / total for belief in beliefs]
        span.share = agreeing / total * sum(option.chance for option in span.options)

    def _language_gains(
        self,
        spans: list[Ambiguity],
        sides: list[tuple[list[int], list[int]]],
        text: Array,
        at: Array,
    ) -> list[float]:
        """For each option of each span, the factor by which the language model favours it."""
        counts = [len(span.options) for span in spans]
        if self._language is None:
            return [1.0] * sum(counts)
        windows, bounds = text.tolist(), []
        for span, (before, after) in zip(spans, sides, strict=True):
            for option in span.options:
                start = len(windows) + _CONTEXT
                windows += [*before, *option.labels, *after]
                bounds.append((start, len(windows)))
        costs = self._language.costs(self._symbols[windows])
        running, (starts, ends) = running_sum(np.minimum(costs, MAX_LABEL_COST)), np.array(bounds).T
        bonus = self._options.label_bonus * (ends - starts - _CONTEXT)
        weights = self._options.language_weight * self._in_language(text, running, at)
        return np.exp(
            np.repeat(weights, counts) * (bonus - running[ends] + running[starts])
        ).tolist()

    def _in_language(self, text: Array, running: Array, at: Array) -> Array:
        """Which places lie in running text, and not in numbers or what looks like no language."""
        first = np.maximum(at - NEIGHBOURHOOD, _CONTEXT)
        end = np.minimum(at + NEIGHBOURHOOD, len(text) - _CONTEXT + 1)
        # The allowance is for a lone word, whose first letters nothing can foretell.
        usual = running[end] - running[first] < FOREIGN_COST * (end - first) + MAX_LABEL_COST
        digits = running_sum(self._is_digit[text])
        return usual & (digits[at + NUMBER_REACH + 1] - digits[at - NUMBER_REACH] < 2)

    def _word_scripts(self, labels: Iterable[int]) -> int:
        """The scripts of these labels, as far as the first space."""
        scripts = 0
        for label in labels:
            if label == SPACE:
                break
            scripts |= self._scripts[label]
        return scripts

    def _consistency(self, labels: tuple[int, ...], before: int, after: int) -> float:
        if SPACE in labels:
            return _unmixed(before | self._word_scripts(labels)) * _unmixed(
                after | self._word_scripts(labels[::-1])
            )
        return _unmixed(before | self._word_scripts(labels) | after)


def _script_of(label: str) -> int:
    if label.isascii():
        return _LATIN_LETTER * (label in string.ascii_letters) + _LATIN_DIGIT * label.isdecimal()
    return _DIGIT if label in script.DIGITS else _LETTER * script.has_letters(label)


@cache
def _unmixed(scripts: int) -> float:
    return MIXED_SCRIPTS if any(scripts & clash == clash for clash in _CLASHES) else 1.0


def _beside(changed: list[Ambiguity], spans: list[Ambiguity], now: Labels) -> list[Ambiguity]:
    """The spans whose context holds another that has just changed."""
    if not changed:
        return []
    places, moved = (
        now.steps.searchsorted([span.step for span in some]) for some in (spans, changed)
    )
    near = moved.searchsorted(places + _CONTEXT, "right") - moved.searchsorted(places - _CONTEXT)
    own = {span.step for span in changed}
    return [
        span for span, count in zip(spans, near.tolist(), strict=True) if count > (span.step in own)
    ]


def _merge(sure: Labels, spans: list[Ambiguity]) -> Labels:
    if not spans:
        return sure
    labels, steps, chances, gaps = list[int](), list[int](), [], []
    for span in spans:
        option = span.chosen
        labels += option.labels
        steps += option.steps
        if option.labels:
            chances += [span.share ** (1 / len(option.labels))] * len(option.labels)
        else:
            gaps.append((span.step, span.share))
    merged = [
        np.append(a, np.array(b, a.dtype))
        for a, b in zip(sure, (labels, steps, chances), strict=True)
    ]
    order = merged[1].argsort(kind="stable")
    result = Labels(*(column[order] for column in merged))
    if gaps and len(order):
        gap_steps, shares = np.array(gaps).T
        before = np.maximum(result.steps.searchsorted(gap_steps) - 1, 0)
        before = np.minimum(before + (result.labels[before] == SPACE), len(order) - 1)
        np.multiply.at(result.chances, before, shares)
    return result
