"""From the network's probabilities to labels.

Most steps are sure. Between them lie short spans with several readings, where the language
model chooses, and only among the readings that the image supports.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.recognize.language import ORDER, LanguageModel, label_kinds

#: A label less likely than this at a step is not considered there.
LEAST_CHANCE = 0.008
SURE = 1 - 2 * LEAST_CHANCE
MOST_READINGS = 6
#: The language model's weight against the image's, and what it is paid for each label, since
#: it would otherwise favour leaving labels out.
LANGUAGE_WEIGHT, LABEL_BONUS = 0.45, 3.0
#: No label costs more than this, so that a rare word is not overruled.
DEAREST_LABEL = 9.0
#: Where this many labels each way cost this much each, the text is no language that the model
#: knows, and the image alone decides.
NEIGHBOURHOOD, FOREIGN_COST = 14, 3.6
SPACE = 1
_CONTEXT = ORDER - 1
_IS_DIGIT = np.array([label.isdecimal() for label in script.ALPHABET])
_KINDS = label_kinds(script.ALIKE_MARKS).tolist()
_PUNCTUATION = {
    n
    for n, label in enumerate(script.ALPHABET)
    if label in script.PUNCTUATION + script.DANDA + script.DOUBLE_DANDA
}


class Labels(NamedTuple):
    labels: Array
    #: The step at which each was given.
    steps: Array
    #: The chance that each is right and that nothing is missing beside it.
    chances: Array


class _Reading(NamedTuple):
    chance: float
    labels: tuple[int, ...]
    steps: tuple[int, ...]


@dataclass
class _Doubt:
    """A span with several readings, likeliest first."""

    step: int
    readings: list[_Reading]
    chosen: int = 0
    #: The chosen reading's share of the belief.
    share: float = 1.0


def decode(probabilities: Array, language: LanguageModel | None) -> Labels:
    steps = np.flatnonzero(probabilities[:, 0] < 1 - LEAST_CHANCE)
    rows = probabilities[steps]
    _drop_echoes(rows, steps)
    best = rows.argmax(axis=1)
    top = rows[np.arange(len(rows)), best]
    touching = np.diff(steps, prepend=-2) == 1
    repeats = (np.diff(best, prepend=0) == 0) & touching
    doubtful = _with_tied_steps(top < SURE, rows, best, touching, (~repeats).cumsum())
    given = ~doubtful & ~repeats & (best > 0)
    sure = Labels(best[given], steps[given], top[given])
    opens = (np.diff(steps[doubtful], prepend=-9) > 2) | (
        np.diff(given.cumsum()[doubtful], prepend=0) > 0
    )
    doubts = _doubts(rows[doubtful], steps[doubtful], opens.cumsum())
    rivals = [doubt for doubt in doubts if len(doubt.readings) > 1]
    if language and rivals:
        now = _merge(sure, doubts)
        if rivals := _in_language(rivals, now, language):
            _choose(rivals, now, language)
    return _merge(sure, doubts)


def _drop_echoes(rows: Array, steps: Array) -> None:
    """At the edge of a sure label, that label again and a blank read alike: count both as blank."""
    best = rows.argmax(axis=1)
    sure = np.where(rows[np.arange(len(rows)), best] >= SURE, best, 0)
    for side in (-1, 1):
        at = np.flatnonzero((sure == 0) & (np.roll(steps, side) == steps - side))
        label, beyond = sure[at - side], (at + side) % max(len(rows), 1)
        edge = (label > 0) & (
            (steps[beyond] != steps[at] + side) | (rows[beyond, label] < LEAST_CHANCE)
        )
        at, label = at[edge], label[edge]
        rows[at, 0] += rows[at, label]
        rows[at, label] = 0


def _with_tied_steps(
    doubtful: Array, rows: Array, best: Array, touching: Array, run: Array
) -> Array:
    """A sure label joins the doubt beside it if that may be the same label running on."""
    tied, pairs = doubtful.copy(), np.flatnonzero(touching)
    for a, b in ((pairs - 1, pairs), (pairs, pairs - 1)):
        tied[a] |= doubtful[b] & (rows[b, best[a]] >= LEAST_CHANCE) & (best[a] > 0)
    return doubtful | ((np.bincount(run, tied)[run] > 0) & (best > 0))


def _doubts(rows: Array, steps: Array, spans: Array) -> list[_Doubt]:
    at, labels = np.nonzero(rows >= np.minimum(LEAST_CHANCE, rows.max(axis=1, keepdims=True)))
    options: dict[int, dict[int, list[tuple[int, float]]]] = defaultdict(dict)
    columns = (spans[at], steps[at], labels, rows[at, labels])
    for span, step, label, chance in zip(*(column.tolist() for column in columns), strict=True):
        options[span].setdefault(step, []).append((label, chance))
    doubts = []
    for by_step in options.values():
        readings = _readings(by_step)
        doubts.append(_Doubt(next(iter(by_step)), readings, 0, readings[0].chance))
    return doubts


def _readings(options: dict[int, list[tuple[int, float]]]) -> list[_Reading]:
    """CTC's prefix search over one span."""
    paths: dict[tuple[tuple[int, ...], int], float] = {((), 0): 1.0}
    places: dict[tuple[int, ...], tuple[int, ...]] = {(): ()}
    for step, choices in options.items():
        longer: dict[tuple[tuple[int, ...], int], float] = defaultdict(float)
        unbroken = step - 1 in options
        for (labels, last), before in paths.items():
            for label, chance in choices:
                grown = labels
                if label and not (label == last and unbroken):
                    grown = (*labels, label)
                    if chance > 0.3 or grown not in places:
                        places[grown] = (*places[labels], step)
                longer[grown, label] += before * chance
        paths = longer
        if len(paths) > 2 * MOST_READINGS:
            paths = dict(sorted(paths.items(), key=lambda path: -path[1])[: 2 * MOST_READINGS])
    totals: dict[tuple[int, ...], float] = defaultdict(float)
    for (labels, _), chance in paths.items():
        totals[labels] += chance
    ranked = sorted(totals.items(), key=lambda total: -total[1])[:MOST_READINGS]
    least = LEAST_CHANCE * ranked[0][1]
    return [
        _Reading(chance, labels, places[labels]) for labels, chance in ranked if chance >= least
    ]


def _merge(sure: Labels, doubts: list[_Doubt]) -> Labels:
    labels, steps, chances, gaps = list[int](), list[int](), [], []
    for doubt in doubts:
        reading = doubt.readings[doubt.chosen]
        labels += reading.labels
        steps += reading.steps
        if reading.labels:
            chances += [doubt.share ** (1 / len(reading.labels))] * len(reading.labels)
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


def _in_language(doubts: list[_Doubt], now: Labels, language: LanguageModel) -> list[_Doubt]:
    """The doubts that lie in running text, and not in numbers or what looks like no language."""
    labels = np.concatenate([[SPACE] * _CONTEXT, now.labels, [SPACE]]).astype(int)
    running = np.append(0, np.minimum(language.costs(labels), DEAREST_LABEL).cumsum())
    at = now.steps.searchsorted([doubt.step for doubt in doubts]) + _CONTEXT
    first, end = (
        np.maximum(at - NEIGHBOURHOOD, _CONTEXT),
        np.minimum(at + NEIGHBOURHOOD, len(labels)),
    )
    # The allowance is for a lone word, whose first letters nothing can foretell.
    usual = running[end] - running[first] < FOREIGN_COST * (end - first) + DEAREST_LABEL
    digits = np.append(0, _IS_DIGIT[labels].cumsum())
    numeric = digits[np.minimum(at + 3, len(labels))] - digits[at - 2] >= 2
    return list(compress(doubts, usual & ~numeric))


def _choose(doubts: list[_Doubt], now: Labels, language: LanguageModel) -> None:
    """Score every reading between its neighbours, and choose."""
    text = [SPACE] * _CONTEXT + now.labels.tolist() + [SPACE] * _CONTEXT
    windows: list[int] = []
    bounds, spaced_freely = [], []
    for doubt, at in zip(
        doubts, now.steps.searchsorted([d.step for d in doubts]).tolist(), strict=True
    ):
        after = at + _CONTEXT + len(doubt.readings[doubt.chosen].labels)
        spaced_freely.append(not _PUNCTUATION.isdisjoint(text[at + _CONTEXT - 1 : after + 1]))
        for reading in doubt.readings:
            start = len(windows) + _CONTEXT
            windows += [*text[at : at + _CONTEXT], *reading.labels, *text[after : after + _CONTEXT]]
            bounds.append((start, len(windows)))
    running = np.append(0, np.minimum(language.costs(np.array(windows)), DEAREST_LABEL).cumsum())
    costs = iter(np.diff(running[np.array(bounds)]).ravel().tolist())

    for doubt, free in zip(doubts, spaced_freely, strict=True):
        priced = [(reading, next(costs)) for reading in doubt.readings]

        beliefs = [
            r.chance * math.exp(LANGUAGE_WEIGHT * (LABEL_BONUS * len(r.labels) - cost))
            for r, cost in priced
        ]
        doubt.chosen = beliefs.index(max(beliefs))
        # A doubt over a kind of quote, or a space beside punctuation, is not about the word.
        kinds = [
            tuple(_KINDS[label] for label in r.labels if label != SPACE or not free)
            for r in doubt.readings
        ]
        agreeing = sum(
            b for b, kind in zip(beliefs, kinds, strict=True) if kind == kinds[doubt.chosen]
        )
        doubt.share = agreeing / sum(beliefs) * sum(r.chance for r in doubt.readings)
