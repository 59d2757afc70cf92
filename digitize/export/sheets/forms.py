"""Copies of one form, gathered under its labels though each copy's are read a little apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.fuzz import ratio

from digitize.page.fields import Field

#: Two labels that are this alike, of 100, may be readings of one.
SAME_LABEL = 70
#: A page is a copy of a form if they share this much of the longer one's labels.
SAME_FORM = 0.6


@dataclass(eq=False)
class Column:
    spellings: Counter[str] = field(default_factory=Counter)

    @property
    def label(self) -> str:
        return self.spellings.most_common(1)[0][0]


@dataclass
class Copy:
    source: str
    page: int
    #: Each value, and its confidence.
    values: dict[Column, tuple[str, float]]


@dataclass
class Form:
    columns: list[Column] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)


def file_copy(forms: list[Form], source: str, page: int, fields: Sequence[Field]) -> None:
    """Add a page to the form that it is a copy of, or else to a new one."""
    labels = [found.label for found in fields]
    best, form, pairs = SAME_FORM, None, dict[int, Column]()
    for known in forms:
        found = _pairs(labels, known.columns)
        # Columns that a few misread copies have added do not count against the rest.
        usual = len(known.copies) / 2
        size = max(len(labels), sum(c.spellings.total() > usual for c in known.columns))
        if len(found) / size >= best:
            best, form, pairs = len(found) / size, known, found
    if form is None:
        forms.append(form := Form())
    copy, place = Copy(source, page, {}), -1
    for n, (label, value, confidence, *_) in enumerate(fields):
        if n not in pairs:  # No value is dropped for want of a column.
            form.columns.insert(place + 1, pairs.setdefault(n, Column()))
        place = form.columns.index(pairs[n])
        pairs[n].spellings[label] += 1
        copy.values[pairs[n]] = value, confidence
    form.copies.append(copy)


def _pairs(labels: Sequence[str], columns: Sequence[Column]) -> dict[int, Column]:
    """The likest match of labels to columns that keeps the order of both, since labels repeat."""
    names = [column.label for column in columns]
    scores = [[0.0] * (len(names) + 1) for _ in range(len(labels) + 1)]
    for i in reversed(range(len(labels))):
        for j in reversed(range(len(names))):
            paired = ratio(labels[i], names[j], score_cutoff=SAME_LABEL)
            scores[i][j] = max(scores[i + 1][j], scores[i][j + 1], paired + scores[i + 1][j + 1])
    pairs, i, j = {}, 0, 0
    while i < len(labels) and j < len(names):
        paired = ratio(labels[i], names[j], score_cutoff=SAME_LABEL)
        if paired and scores[i][j] == paired + scores[i + 1][j + 1]:
            pairs[i] = columns[j]
            i, j = i + 1, j + 1
        elif scores[i][j] == scores[i + 1][j]:
            i += 1
        else:
            j += 1
    # The same labels in another order, as when a tilted copy's two columns interleave.
    for i, label in enumerate(labels):
        if i not in pairs and label and labels.count(label) == names.count(label) == 1:
            column = columns[names.index(label)]
            pairs = {n: other for n, other in pairs.items() if other is not column} | {i: column}
    return pairs
