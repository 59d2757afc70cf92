"""Part the network's probabilities into sure labels, and short spans with several readings."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from digitize.arrays import Array, rises
from digitize.ocr.recognize.alphabet import BLANK

#: A sure label's faint rivals are seldom right: its doubt counts for this share.
FAINT_DOUBT = 0.5
#: Doubtful steps at most this far apart, with no sure label between, are one span.
LONGEST_PAUSE = 2
#: The search of a span follows this many paths.
MOST_PATHS = 24
#: It drops a path that is this share as likely, beside the best, as a reading has to be.
FAINT_PATH = 0.1
#: Where even the best path is less likely than this, the span is a smear or a drawing.
HOPELESS = 0.04
#: There it follows only the paths that are this share as likely as the best.
HOPELESS_RIVAL = 0.3
#: It keeps this many readings.
MOST_READINGS = 12
#: A label that lasts several steps is placed at the last where it is this likely.
PLACING_CHANCE = 0.3


class Marks(NamedTuple):
    """The steps that are not surely blank, and a row of the network's outputs for each."""

    steps: Array
    rows: Array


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


def marks_in(chunks: Iterable[Array], least: float) -> Marks:
    """Most steps are surely blank, and are dropped while their chunk is still in the cache."""
    start, steps, rows = 0, [], []
    for chunk in chunks:
        (marked,) = (chunk[:, BLANK] < 1 - least).nonzero()
        steps.append(start + marked)
        rows.append(chunk.take(marked, axis=0))
        start += len(chunk)
    return Marks(np.concatenate(steps), np.concatenate(rows))


def sort_steps(marks: Marks, least: float) -> tuple[Labels, list[Ambiguity]]:
    """Probabilities under `least` are ignored."""
    steps, rows = marks
    touching = rises(steps, -2) == 1
    best = _drop_echoes(rows, touching, least)
    top = rows[np.arange(len(rows)), best]
    repeats = (rises(best, 0) == 0) & touching
    doubtful = top < 1 - 2 * least
    if in_doubt := doubtful.any():
        doubtful = _with_tied_steps(doubtful, rows, best, touching, (~repeats).cumsum(), least)
    given = ~doubtful & ~repeats & (best > 0)
    sure = Labels(best[given], steps[given], top[given] ** FAINT_DOUBT)
    if not in_doubt:
        return sure, []
    opens = (rises(steps[doubtful], 0) > LONGEST_PAUSE) | (rises(given.cumsum()[doubtful], 0) > 0)
    return sure, _ambiguities(rows[doubtful], steps[doubtful], opens.cumsum(), least)


def _drop_echoes(rows: Array, touching: Array, least: float) -> Array:
    """At the edge of a sure label, that label again and a blank read alike: count both as blank.

    Returns each row's best label.
    """
    best = rows.argmax(axis=1)
    sure = np.where(rows[np.arange(len(rows)), best] >= 1 - 2 * least, best, 0)
    joined = {1: touching, -1: np.concatenate([touching[1:], [False]])}
    for side in (-1, 1):
        (at,) = ((sure == 0) & joined[side]).nonzero()
        if not len(at):
            continue
        label = sure[at - side]
        runs_on = joined[-side][at] & (rows[(at + side) % len(rows), label] >= least)
        edge = (label > 0) & ~runs_on
        at, label = at[edge], label[edge]
        rows[at, 0] += rows[at, label]
        rows[at, label] = 0
        best[at] = rows[at].argmax(axis=1)
    return best


def _with_tied_steps(
    doubtful: Array, rows: Array, best: Array, touching: Array, run: Array, least: float
) -> Array:
    """A sure label joins the ambiguity beside it if that may be the same label running on."""
    tied, pairs = doubtful.copy(), np.flatnonzero(touching)
    for a, b in ((pairs - 1, pairs), (pairs, pairs - 1)):
        tied[a] |= doubtful[b] & (rows[b, best[a]] >= least) & (best[a] > 0)
    return doubtful | ((np.bincount(run, tied)[run] > 0) & (best > 0))


def _ambiguities(rows: Array, steps: Array, spans: Array, least: float) -> list[Ambiguity]:
    possible = rows >= np.minimum(least, rows.max(axis=1, keepdims=True))
    at, labels = np.divmod(np.flatnonzero(possible), rows.shape[1])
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
        choices.sort(key=itemgetter(1), reverse=True)
        best = max(paths.values()) * choices[0][1]
        faint = best * (FAINT_PATH * least if best > HOPELESS else HOPELESS_RIVAL)
        for (labels, last), before in paths.items():
            for label, chance in choices:
                if before * chance < faint:
                    break
                grown = labels
                if label and not (label == last and unbroken):
                    grown = (*labels, label)
                    if chance > PLACING_CHANCE or grown not in places:
                        places[grown] = (*places[labels], step)
                longer[grown, label] += before * chance
        paths = longer
        if len(paths) > MOST_PATHS:
            paths = dict(sorted(paths.items(), key=itemgetter(1), reverse=True)[:MOST_PATHS])
    totals: dict[tuple[int, ...], float] = defaultdict(float)
    for (labels, _), chance in paths.items():
        totals[labels] += chance
    ranked = sorted(totals.items(), key=itemgetter(1), reverse=True)[:MOST_READINGS]
    least *= ranked[0][1]
    return [Option(chance, labels, places[labels]) for labels, chance in ranked if chance >= least]
