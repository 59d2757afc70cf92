"""Part the network's probabilities into sure labels, and short spans with several readings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from digitize.arrays import Array

#: A sure label's faint rivals are seldom right: its doubt counts for this share.
FAINT_DOUBT = 0.5
#: Doubtful steps at most this far apart, with no sure label between, are one span.
LONGEST_PAUSE = 2
#: The search of a span follows this many paths.
MOST_PATHS = 24
#: It keeps this many readings.
MOST_READINGS = 12
#: A label that lasts several steps is placed at the last where it is this likely.
PLACING_CHANCE = 0.3


class Labels(NamedTuple):
    labels: Array
    #: The step at which each was given.
    steps: Array
    #: The chance that each is right and that nothing is missing beside it.
    chances: Array


class Option(NamedTuple):
    chance: float
    labels: tuple[int, ...]
    steps: tuple[int, ...]


@dataclass
class Ambiguity:
    """A span that may be read in several ways, likeliest first."""

    step: int
    options: list[Option]
    chosen: Option
    #: The chosen option's share of the belief.
    share: float
    #: Each option's share, once its context has been weighed.
    beliefs: list[float] = field(default_factory=list)


def sort_steps(chunks: Iterable[Array], least: float) -> tuple[Labels, list[Ambiguity]]:
    """Each chunk has a row of probabilities for each step. Those under `least` are ignored."""
    steps, rows = map(np.concatenate, zip(*_without_blanks(chunks, least), strict=True))
    touching = _rises(steps, -2) == 1
    best = _drop_echoes(rows, touching, least)
    top = rows[np.arange(len(rows)), best]
    repeats = (_rises(best, 0) == 0) & touching
    doubtful = _with_tied_steps(
        top < 1 - 2 * least, rows >= least, best, touching, (~repeats).cumsum()
    )
    given = ~doubtful & ~repeats & (best > 0)
    sure = Labels(best[given], steps[given], top[given] ** FAINT_DOUBT)
    if not doubtful.any():
        return sure, []
    opens = (_rises(steps[doubtful], 0) > LONGEST_PAUSE) | (_rises(given.cumsum()[doubtful], 0) > 0)
    return sure, _ambiguities(rows[doubtful], steps[doubtful], opens.cumsum(), least)


def _without_blanks(chunks: Iterable[Array], least: float) -> Iterator[tuple[Array, Array]]:
    """Most steps are surely blank, and are dropped while their chunk is still in the cache."""
    start = 0
    for chunk in chunks:
        steps = np.flatnonzero(chunk[:, 0] < 1 - least)
        yield start + steps, chunk[steps]
        start += len(chunk)


def _rises(values: Array, before: int) -> Array:
    """As `np.diff` with `prepend`, which takes five times as long on a line's few values."""
    return values - np.concatenate([[before], values[:-1]])


def _drop_echoes(rows: Array, touching: Array, least: float) -> Array:
    """At the edge of a sure label, that label again and a blank read alike: count both as blank.

    Returns each row's best label.
    """
    best = rows.argmax(axis=1)
    sure = np.where(rows[np.arange(len(rows)), best] >= 1 - 2 * least, best, 0)
    joined = {1: touching, -1: np.append(touching[1:], False)}
    for side in (-1, 1):
        at = np.flatnonzero((sure == 0) & joined[side])
        label = sure[at - side]
        runs_on = joined[-side][at] & (rows[(at + side) % max(len(rows), 1), label] >= least)
        edge = (label > 0) & ~runs_on
        at, label = at[edge], label[edge]
        rows[at, 0] += rows[at, label]
        rows[at, label] = 0
        best[at] = rows[at].argmax(axis=1)
    return best


def _with_tied_steps(
    doubtful: Array, possible: Array, best: Array, touching: Array, run: Array
) -> Array:
    """A sure label joins the ambiguity beside it if that may be the same label running on."""
    tied, pairs = doubtful.copy(), np.flatnonzero(touching)
    for a, b in ((pairs - 1, pairs), (pairs, pairs - 1)):
        tied[a] |= doubtful[b] & possible[b, best[a]] & (best[a] > 0)
    return doubtful | ((np.bincount(run, tied)[run] > 0) & (best > 0))


def _ambiguities(rows: Array, steps: Array, spans: Array, least: float) -> list[Ambiguity]:
    at, labels = np.nonzero(rows >= np.minimum(least, rows.max(axis=1, keepdims=True)))
    choices: dict[int, dict[int, list[tuple[int, float]]]] = defaultdict(dict)
    columns = (spans[at], steps[at], labels, rows[at, labels])
    for span, step, label, chance in zip(*(column.tolist() for column in columns), strict=True):
        choices[span].setdefault(step, []).append((label, chance))
    found = []
    for by_step in choices.values():
        options = _options(by_step, least)
        found.append(Ambiguity(next(iter(by_step)), options, options[0], options[0].chance))
    return found


def _options(by_step: dict[int, list[tuple[int, float]]], least: float) -> list[Option]:
    """CTC's prefix search over one span."""
    if len(by_step) == 1:  # Most are, and need no search.
        ((step, choices),) = by_step.items()
        options = [
            Option(p, (label,), (step,)) if label else Option(p, (), ()) for label, p in choices
        ]
        return sorted(options, reverse=True)[:MOST_READINGS]
    paths: dict[tuple[tuple[int, ...], int], float] = {((), 0): 1.0}
    places: dict[tuple[int, ...], tuple[int, ...]] = {(): ()}
    for step, choices in by_step.items():
        longer: dict[tuple[tuple[int, ...], int], float] = defaultdict(float)
        unbroken = step - 1 in by_step
        for (labels, last), before in paths.items():
            for label, chance in choices:
                grown = labels
                if label and not (label == last and unbroken):
                    grown = (*labels, label)
                    if chance > PLACING_CHANCE or grown not in places:
                        places[grown] = (*places[labels], step)
                longer[grown, label] += before * chance
        paths = longer
        if len(paths) > MOST_PATHS:
            paths = dict(sorted(paths.items(), key=lambda path: -path[1])[:MOST_PATHS])
    totals: dict[tuple[int, ...], float] = defaultdict(float)
    for (labels, _), chance in paths.items():
        totals[labels] += chance
    ranked = sorted(totals.items(), key=lambda total: -total[1])[:MOST_READINGS]
    least *= ranked[0][1]
    return [Option(chance, labels, places[labels]) for labels, chance in ranked if chance >= least]
