"""From the network's probabilities to labels.

Most steps are sure. Between them lie short spans with several readings, where the text around
them chooses, and only among the readings that the image supports.
"""

from itertools import compress

import numpy as np

from digitize import script
from digitize.ocr.recognize.alphabet import SPACE
from digitize.ocr.recognize.language import LanguageModel
from digitize.ocr.recognize.lattice import Ambiguity, Labels, Marks, sort_steps
from digitize.ocr.recognize.priors import CONTEXT, Gap, Priors
from digitize.ocr.recognize.spec import Decoding

#: Choices are made again, up to this many times in all, while their neighbours change.
ROUNDS = 2


class Decoder:
    def __init__(self, alphabet: str, options: Decoding, language: LanguageModel | None) -> None:
        self._least, self._priors = options.least_chance, Priors(alphabet, options, language)
        alike = {mark: group[0] for group in script.ALIKE_MARKS for mark in group}
        self._kinds = [alike.get(label, label) for label in alphabet]
        marks = script.PUNCTUATION + script.DANDA + script.DOUBLE_DANDA
        self._punctuation = {n for n, label in enumerate(alphabet) if label in marks}

    def decode(self, marks: Marks) -> tuple[Labels, list[Ambiguity]]:
        """The likeliest labels, and the spans that have other readings."""
        sure, spans = sort_steps(marks, self._least)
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
        text = [SPACE] * CONTEXT + now.labels.tolist() + [SPACE] * CONTEXT
        starts = (now.steps.searchsorted([span.step for span in spans]) + CONTEXT).tolist()
        gaps = [Gap(s, at, at + len(s.chosen.labels)) for s, at in zip(spans, starts, strict=True)]
        changed = []
        for (span, start, end), factors in zip(gaps, self._priors.factors(text, gaps), strict=True):
            last = span.chosen
            beliefs = [o.chance * factor for o, factor in zip(span.options, factors, strict=True)]
            self._settle(span, beliefs, text[start - 1 : end + 1])
            changed += [span] * (span.chosen is not last)
        return changed

    def _settle(self, span: Ambiguity, beliefs: list[float], around: list[int]) -> None:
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


def _beside(changed: list[Ambiguity], spans: list[Ambiguity], now: Labels) -> list[Ambiguity]:
    """The spans whose context holds another that has just changed."""
    if not changed:
        return []
    places, moved = (
        now.steps.searchsorted([span.step for span in some]) for some in (spans, changed)
    )
    near = moved.searchsorted(places + CONTEXT, "right") - moved.searchsorted(places - CONTEXT)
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
