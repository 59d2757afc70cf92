"""Filled forms: how many fields get the right label, and the right value."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from measure import heading, row
from rapidfuzz.distance import Levenshtein
from specimens.forms import HELD_OUT, Truth, filled_form, scanned
from specimens.pens import Hand, traced_hand

import digitize
from digitize.ocr.prepare.frame import moved
from digitize.page import Page
from digitize.page.fields import Field, fields_of
from digitize.training.examples import load_examples

#: A label is the right one if it is this like it: a letter may be misread.
SAME_LABEL = 0.75
#: A clerk checks the fields that are less sure than this.
SURE = 0.9
#: Forms of each layout. Lower seeds were seen in development.
SEEDS = range(3000, 3006)


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    #: Each field's kind, confidence, and whether its value is right.
    outcomes: list[tuple[str, float, bool]] = field(default_factory=list)
    faults: list[tuple[Truth, Field | None]] = field(default_factory=list)

    def add(self, page: Page, truths: Iterable[Truth], matrix: np.ndarray) -> None:
        fields = fields_of(page)
        for truth in truths:
            box = moved(np.array([truth.box]), matrix)[0]
            found = max(fields, key=lambda f: _overlap(f.value_box, box), default=None)
            found = found if found and _overlap(found.value_box, box) else None
            label, value = found[:2] if found else ("", "\0" * len(truth.value))
            paired = Levenshtein.normalized_similarity(label, truth.label) >= SAME_LABEL
            if truth.kind == "choice":
                size, errors = 1, Levenshtein.normalized_similarity(value, truth.value) < SAME_LABEL
            else:
                size, errors = len(truth.value), Levenshtein.distance(value, truth.value)
            self.counts.update({"fields": 1, "paired": paired, truth.kind: size})
            self.counts[f"{truth.kind} errors"] += errors
            if found:
                fields.remove(found)
                self.outcomes.append((truth.kind, found.confidence, value == truth.value))
            if not paired or (errors and truth.kind != "line"):
                self.faults.append((truth, found))
        self.counts["invented"] += len(fields)

    def figures(self) -> list[float]:
        count, invented = self.counts["fields"], self.counts["invented"]
        paired, errors = 100 * self.counts["paired"] / count, 100 - self.right("line")
        return [count, paired, invented, self.right("comb"), self.right("choice"), errors]

    def right(self, kind: str) -> float:
        return 100 - 100 * self.counts[f"{kind} errors"] / self.counts[kind]


def forms(data: Path, _scratch: Path) -> None:
    words, digits = (
        list(zip(*load_examples(data / "handwritten" / name)[::-1], strict=True))
        for name in ("calam_words_all.parquet", "dhcd_test.npz")
    )
    hand, total = Hand(words, [pair for pair in digits if pair[0].isdecimal()]), Tally()
    heading(
        "Layout",
        "Fields",
        "Paired %",
        "Invented",
        "Digits right %",
        "Ticks right %",
        "CER on lines %",
    )
    for number, layout in enumerate(HELD_OUT):
        tally = Tally()
        for seed in (seed + 100 * number for seed in SEEDS):
            image, truths = filled_form(layout, seed, hand)
            pixels, matrix = scanned(image, seed)
            page = next(digitize.read(pixels))
            for each in (tally, total):
                each.add(page, truths, matrix)
        row(layout, *tally.figures())
    row("All", *total.figures())
    heading(
        "Fields", "Mean confidence", "Share right", f"At {SURE} or more, %", "Of those, right %"
    )
    for kind, name in (("comb", "Combs"), ("choice", "Tick boxes"), ("line", "Lines")):
        sure, right = np.array([own[1:] for own in total.outcomes if own[0] == kind]).T
        passed = sure >= SURE
        row(name, sure.mean(), right.mean(), 100 * passed.mean(), 100 * right[passed].mean())


def draw_example(path: Path) -> None:
    """The form in examples/, and its fields. Its handwriting is traced from a font."""
    image, truths = filled_form("aligned", 4, traced_hand(), 7)
    image.save(path, optimize=True, dpi=(200, 200))
    fields = "".join(f"{truth.label}\t{truth.value}\n" for truth in truths)
    path.with_suffix(".fields.tsv").write_text("label\tvalue\n" + fields, "utf-8")


def _overlap(a: Iterable[float], b: Iterable[float]) -> float:
    both = np.array([a, b])
    return float((both[:, 2:].min(axis=0) - both[:, :2].max(axis=0)).clip(0).prod())
