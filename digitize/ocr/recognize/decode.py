"""From the network's probabilities to labels.

Most steps are sure. Between them lie short spans with several readings, where the language
model chooses, and only among the readings that the image supports.
"""

import math
from collections.abc import Iterable
from itertools import compress

import numpy as np

from digitize import script
from digitize.arrays import Array, running_sum
from digitize.ocr.recognize.language import ORDER, LanguageModel, label_kinds
from digitize.ocr.recognize.lattice import Ambiguity, Labels, sort_steps

#: The language model's weight against the image's, and what it is paid for each label, since
#: it would otherwise favour leaving labels out.
LANGUAGE_WEIGHT, LABEL_BONUS = 0.45, 3.0
#: No label costs more than this, so that a rare word is not overruled.
MAX_LABEL_COST = 9.0
#: Where this many labels each way cost this much each, the text is no language that the model
#: knows, and the image alone decides.
NEIGHBOURHOOD, FOREIGN_COST = 14, 3.6
#: A doubt is part of a number if several digits lie within this many labels of it.
NUMBER_REACH = 2
SPACE = script.ALPHABET.index(" ")
_CONTEXT = ORDER - 1
_IS_DIGIT = np.array([label.isdecimal() for label in script.ALPHABET])
_KINDS = label_kinds(script.ALIKE_MARKS).tolist()
_PUNCTUATION = {
    n
    for n, label in enumerate(script.ALPHABET)
    if label in script.PUNCTUATION + script.DANDA + script.DOUBLE_DANDA
}


def decode(chunks: Iterable[Array], language: LanguageModel | None) -> Labels:
    sure, doubts = sort_steps(chunks)
    likeliest, rivals = _merge(sure, doubts), [doubt for doubt in doubts if len(doubt.options) > 1]
    if language and rivals and (rivals := _in_language(rivals, likeliest, language)):
        _choose(rivals, likeliest, language)
        return _merge(sure, doubts)
    return likeliest


def _merge(sure: Labels, doubts: list[Ambiguity]) -> Labels:
    if not doubts:
        return sure
    labels, steps, chances, gaps = list[int](), list[int](), [], []
    for doubt in doubts:
        option = doubt.chosen
        labels += option.labels
        steps += option.steps
        if option.labels:
            chances += [doubt.share ** (1 / len(option.labels))] * len(option.labels)
        else:
            gaps.append((doubt.step, doubt.share))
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


def _in_language(doubts: list[Ambiguity], now: Labels, language: LanguageModel) -> list[Ambiguity]:
    """The doubts that lie in running text, and not in numbers or what looks like no language."""
    labels = np.concatenate([[SPACE] * _CONTEXT, now.labels, [SPACE]]).astype(int)
    running = _running_cost(labels, language)
    at = now.steps.searchsorted([doubt.step for doubt in doubts]) + _CONTEXT
    first = np.maximum(at - NEIGHBOURHOOD, _CONTEXT)
    end = np.minimum(at + NEIGHBOURHOOD, len(labels))
    # The allowance is for a lone word, whose first letters nothing can foretell.
    usual = running[end] - running[first] < FOREIGN_COST * (end - first) + MAX_LABEL_COST
    digits = running_sum(_IS_DIGIT[labels])
    numeric = digits[np.minimum(at + NUMBER_REACH + 1, len(labels))] - digits[at - NUMBER_REACH] > 1
    return list(compress(doubts, usual & ~numeric))


def _choose(doubts: list[Ambiguity], now: Labels, language: LanguageModel) -> None:
    """Score every reading between its neighbours, and choose."""
    text = [SPACE] * _CONTEXT + now.labels.tolist() + [SPACE] * _CONTEXT
    windows: list[int] = []
    bounds, spaced_freely = [], []
    places = now.steps.searchsorted([doubt.step for doubt in doubts]).tolist()
    for doubt, at in zip(doubts, places, strict=True):
        after = at + _CONTEXT + len(doubt.chosen.labels)
        spaced_freely.append(not _PUNCTUATION.isdisjoint(text[at + _CONTEXT - 1 : after + 1]))
        for option in doubt.options:
            start = len(windows) + _CONTEXT
            windows += [*text[at : at + _CONTEXT], *option.labels, *text[after : after + _CONTEXT]]
            bounds.append((start, len(windows)))
    running = _running_cost(np.array(windows), language)
    costs = iter(np.diff(running[np.array(bounds)]).ravel().tolist())
    for doubt, free in zip(doubts, spaced_freely, strict=True):
        beliefs = [
            chance * math.exp(LANGUAGE_WEIGHT * (LABEL_BONUS * len(labels) - next(costs)))
            for chance, labels, _ in doubt.options
        ]
        best = beliefs.index(max(beliefs))
        # A doubt over a kind of quote, or a space beside punctuation, is not about the word.
        kinds = [
            [_KINDS[label] for label in option.labels if label != SPACE or not free]
            for option in doubt.options
        ]
        agreeing = sum(compress(beliefs, [kind == kinds[best] for kind in kinds]))
        doubt.chosen = doubt.options[best]
        doubt.share = agreeing / sum(beliefs) * sum(option.chance for option in doubt.options)


def _running_cost(labels: Array, language: LanguageModel) -> Array:
    return running_sum(np.minimum(language.costs(labels), MAX_LABEL_COST))
