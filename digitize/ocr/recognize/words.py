"""Gather decoded labels into aksharas, box them, and part them into words."""

from collections import defaultdict
from itertools import pairwise
from math import prod

import numpy as np

from digitize.arrays import Array, rises, running_sum
from digitize.ocr import strip
from digitize.ocr.recognize.alphabet import FOREIGN, SPACE, characters, to_text
from digitize.ocr.recognize.lattice import Ambiguity, Labels
from digitize.ocr.recognize.line_batch import LineBatch
from digitize.ocr.recognize.readings import Akshara, ReadWord
from digitize.ocr.recognize.spec import Calibration, LineSpec

#: A network gives a label about this many of its own columns before the middle of its glyph.
LEAD = 8
#: A gap this many cores wide parts two words, whatever the network says.
SURE_SPACE = 1.1
#: No label is taken as less likely than this.
LEAST_CHANCE = 1e-6
#: A word less sure than this is given its other readings.
UNSURE = 0.9
MOST_ALTERNATIVES = 4
#: One that is less likely than this is not worth offering.
LEAST_BELIEF = 0.02
#: Print with no ink as dark as its line's must be this sure, or it shows through from behind.
LEAST_UNINKED = 0.5
#: A word is in another script if this share of its labels says so.
FOREIGN_SHARE = 0.3
#: In a line with that share, so is any word that is less sure than this.
SURE_AMID_FOREIGN = 0.7


def words_of(
    batch: LineBatch, decoded: Labels, rivals: list[Ambiguity], spec: LineSpec
) -> list[list[ReadWord]]:
    """The words of each of the batch's strips."""
    columns = (decoded.steps * spec.geometry.step + LEAD) / spec.geometry.across - LEAD
    columns = columns.round().clip(0).astype(int)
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
    nats = -np.log(np.minimum(np.maximum(decoded.chances, LEAST_CHANCE), 1), dtype=float)
    running, doubt = _running_cost(labels, nats, bounds, spec.calibration), running_sum(nats)
    chances = np.exp(doubt[firsts] - doubt[ends]).tolist()
    edges = batch.on_sheet(boxes, lines).tolist()
    aksharas = list(map(Akshara, texts, chances, *edges, [0.0] * len(texts), raised))
    parted = (
        (rises(running_sum(decoded.labels == SPACE)[firsts]) > 0)
        | (rises(lines) > 0)
        | (boxes[0, 1:] - boxes[2, :-1] > SURE_SPACE * strip.CORE)
    )
    opens = np.concatenate([[0], parted.nonzero()[0] + 1, [len(aksharas)]])
    starts, stops = firsts[opens[:-1]], ends[opens[1:] - 1]
    confidences = np.exp(running[starts] - running[stops]) * ~np.logical_or.reduceat(
        foreign, opens[:-1]
    )
    others = _alternatives(
        labels, decoded, rivals, starts, stops, confidences < UNSURE, spec.alphabet
    )
    widest = np.maximum.reduceat(boxes[2] - boxes[0], opens[:-1]).tolist()
    line_labels = [labels[start:stop] for start, stop in pairwise(bounds.tolist())]
    for n, ((first, end), line, confidence) in enumerate(
        zip(pairwise(opens.tolist()), lines[opens[:-1]].tolist(), confidences.tolist(), strict=True)
    ):
        word = ReadWord(aksharas[first:end], confidence, others.get(n, ()))
        if FOREIGN in line_labels[line] and _is_foreign(
            word, labels[starts[n] : stops[n]], line_labels[line]
        ):
            word = _unread(word)
        if widest[n] > 1 or not spec.handwriting or (confidence and _chance(word) > LEAST_UNINKED):
            words[line].append(word)
    return words


def _chance(word: ReadWord) -> float:
    """Before calibration, which must not change what is read."""
    return prod(akshara.confidence for akshara in word.aksharas)


def _is_foreign(word: ReadWord, labels: str, line: str) -> bool:
    own, around = (text.count(FOREIGN) >= FOREIGN_SHARE * len(text) for text in (labels, line))
    return own or (around and word.confidence < SURE_AMID_FOREIGN)


def _unread(word: ReadWord) -> ReadWord:
    """A word in another script is one character, whatever some of its letters look like."""
    top, bottom = min(a.top for a in word.aksharas), max(a.bottom for a in word.aksharas)
    return ReadWord([Akshara(FOREIGN, 1.0, word.left, top, word.right, bottom)], 0.0)


def _running_cost(labels: str, nats: Array, bounds: Array, weigh: Calibration) -> Array:
    """What the labels cost their words' confidence. `bounds` are where each line's begin."""
    counts = rises(bounds)
    doubts = rises(running_sum(1 - np.exp(-nats))[bounds]) / np.maximum(counts, 1)
    own = nats * [weigh.digits if label.isdecimal() else weigh.letters for label in labels]
    shared = weigh.label + (weigh.line + weigh.line_squared * doubts) * doubts
    return running_sum(own[: bounds[-1]] + shared.repeat(counts))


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
    if not wanted.any():
        return {}
    places = decoded.steps.searchsorted([span.step for span in rivals])
    owners = np.maximum(starts.searchsorted(places, "right") - 1, 0)
    bounds = {n: (int(starts[n]), int(stops[n])) for n in np.flatnonzero(wanted).tolist()}
    found: dict[int, list[tuple[float, str]]] = defaultdict(list)
    for span, at, n in zip(rivals, places.tolist(), owners.tolist(), strict=True):
        if n not in bounds:
            continue
        (start, stop), after = bounds[n], at + len(span.chosen.labels)
        if start <= at and after <= stop:
            for option, belief in zip(span.options, span.beliefs, strict=True):
                if belief >= LEAST_BELIEF and option is not span.chosen:
                    middle = "".join([alphabet[label] for label in option.labels])
                    found[n].append((belief, labels[start:at] + middle + labels[after:stop]))
    return {n: _likeliest(others, labels[slice(*bounds[n])]) for n, others in found.items()}


def _likeliest(others: list[tuple[float, str]], chosen: str) -> tuple[str, ...]:
    """Spelling out is dear, and a manuscript's word is most of a line: so only these are."""
    texts = dict.fromkeys(["", to_text(chosen)])
    known = len(texts)
    for _, labels in sorted(others, reverse=True):
        texts[to_text(labels).strip()] = None
        if len(texts) == known + MOST_ALTERNATIVES:
            break
    return tuple(texts)[known:]
