"""Gather decoded labels into aksharas, box them, and part them into words."""

from dataclasses import astuple
from itertools import pairwise

import numpy as np

from digitize.arrays import Array, running_sum
from digitize.ocr import strip
from digitize.ocr.recognize.alphabet import FOREIGN, SPACE, characters, to_text
from digitize.ocr.recognize.lattice import Ambiguity, Labels
from digitize.ocr.recognize.line_batch import LineBatch
from digitize.ocr.recognize.readings import Akshara, ReadWord
from digitize.ocr.recognize.spec import LineSpec

#: A gap this many cores wide parts two words, whatever the network says.
SURE_SPACE = 1.1
#: A word less sure than this is given its other readings.
UNSURE = 0.9
MOST_ALTERNATIVES = 4
#: One that is less likely than this is not worth offering.
LEAST_BELIEF = 0.02
#: A word is in another script if this share of its labels says so.
FOREIGN_SHARE = 0.3
#: In a line with that share, so is any word that is less sure than this.
SURE_AMID_FOREIGN = 0.7


def words_of(
    batch: LineBatch, decoded: Labels, rivals: list[Ambiguity], spec: LineSpec
) -> list[list[ReadWord]]:
    """The words of each of the batch's strips."""
    columns = (decoded.steps * (spec.geometry.step * strip.CORE / spec.geometry.core)).astype(int)
    labels = "".join([spec.alphabet[label] for label in decoded.labels.tolist()])
    bounds = columns.searchsorted(batch.starts)
    found = [
        (text, raised, start + first, start + end, line)
        for line, (start, stop) in enumerate(pairwise(bounds.tolist()))
        for text, first, end, raised in characters(labels[start:stop])
        if text != " "
    ]
    words: list[list[ReadWord]] = [[] for _ in batch.strips]
    if not found:
        return words
    texts, raised, *spans = zip(*found, strict=True)
    firsts, ends, lines = map(np.array, spans)
    foreign = np.array([text == FOREIGN for text in texts])
    boxes = batch.cut(columns[firsts], columns[ends - 1], lines, foreign)
    running = _running_cost(decoded, bounds, spec)
    doubt = running_sum(_nats(decoded.chances))
    chances = np.exp(doubt[firsts] - doubt[ends]).tolist()
    edges = batch.on_sheet(boxes).T.tolist()
    aksharas = list(map(Akshara, texts, chances, *edges, [0.0] * len(texts), raised))
    parted = (
        (np.diff(running_sum(decoded.labels == SPACE)[firsts]) > 0)
        | (np.diff(lines) > 0)
        | (boxes[1:, 0] - boxes[:-1, 2] > SURE_SPACE * strip.CORE)
    )
    opens = np.concatenate([[0], np.flatnonzero(parted) + 1, [len(aksharas)]])
    starts, stops = firsts[opens[:-1]], ends[opens[1:] - 1]
    confidences = np.exp(running[starts] - running[stops]) * ~np.logical_or.reduceat(
        foreign, opens[:-1]
    )
    others = _alternatives(
        labels, decoded, rivals, starts, stops, confidences < UNSURE, spec.alphabet
    )
    line_labels = [labels[start:stop] for start, stop in pairwise(bounds.tolist())]
    for n, ((first, end), line, confidence) in enumerate(
        zip(pairwise(opens.tolist()), lines[opens[:-1]].tolist(), confidences.tolist(), strict=True)
    ):
        word = ReadWord(aksharas[first:end], confidence, others.get(n, ()))
        if FOREIGN in line_labels[line] and _is_foreign(
            word, labels[starts[n] : stops[n]], line_labels[line]
        ):
            word = _unread(word)
        words[line].append(word)
    return words


def _is_foreign(word: ReadWord, labels: str, line: str) -> bool:
    own, around = (text.count(FOREIGN) >= FOREIGN_SHARE * len(text) for text in (labels, line))
    return own or (around and word.confidence < SURE_AMID_FOREIGN)


def _unread(word: ReadWord) -> ReadWord:
    """A word in another script is one character, whatever some of its letters look like."""
    top, bottom = min(a.top for a in word.aksharas), max(a.bottom for a in word.aksharas)
    return ReadWord([Akshara(FOREIGN, 1.0, word.left, top, word.right, bottom)], 0.0)


def _nats(chances: Array) -> Array:
    return -np.log(np.clip(chances, 1e-6, 1), dtype=float)


def _running_cost(decoded: Labels, bounds: Array, spec: LineSpec) -> Array:
    """What the labels cost their words' confidence. `bounds` are where each line's begin."""
    letters, digits, label, line, line_squared = astuple(spec.calibration)
    counts = np.diff(bounds)
    doubts = np.diff(running_sum(np.maximum(1 - decoded.chances, 0))[bounds]) / np.maximum(
        counts, 1
    )
    is_digit = np.array([spec.alphabet[n].isdecimal() for n in decoded.labels.tolist()])
    own = _nats(decoded.chances) * np.where(is_digit, digits, letters)
    return running_sum(
        own[: bounds[-1]] + np.repeat(label + (line + line_squared * doubts) * doubts, counts)
    )


def _alternatives(
    labels: str,
    decoded: Labels,
    rivals: list[Ambiguity],
    starts: Array,
    stops: Array,
    wanted: Array,
    alphabet: str,
) -> dict[int, tuple[str, ...]]:
    """For each wanted word, what it would be with one of its ambiguities settled otherwise."""
    places = decoded.steps.searchsorted([span.step for span in rivals])
    owners = np.maximum(starts.searchsorted(places, "right") - 1, 0)
    found: dict[int, dict[str, float]] = {}
    for span, at, n in zip(rivals, places.tolist(), owners.tolist(), strict=True):
        after = at + len(span.chosen.labels)
        if wanted[n] and starts[n] <= at and after <= stops[n]:
            for option, belief in zip(span.options, span.beliefs, strict=True):
                if belief < LEAST_BELIEF or option is span.chosen:
                    continue
                middle = "".join([alphabet[label] for label in option.labels])
                text = to_text(labels[starts[n] : at] + middle + labels[after : stops[n]]).strip()
                found.setdefault(n, {}).setdefault(text, belief)
    return {
        n: _likeliest(texts, to_text(labels[starts[n] : stops[n]])) for n, texts in found.items()
    }


def _likeliest(beliefs: dict[str, float], chosen: str) -> tuple[str, ...]:
    ranked = sorted(beliefs, key=lambda text: -beliefs[text])
    return tuple(text for text in ranked if text and text != chosen)[:MOST_ALTERNATIVES]
