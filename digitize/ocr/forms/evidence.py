"""Whether what was found makes a form. Print has rules, frames and boxes of its own."""

import re
from collections.abc import Callable

import numpy as np

from digitize import script
from digitize.ocr.forms.blanks import Blank
from digitize.ocr.forms.entries import PROMPT_ENDS, Entry
from digitize.page import Box, Page
from digitize.page.fields import NUMBERING

#: A form has at least this many labelled blanks, and something written in one of them.
LEAST_FIELDS = 2
#: A page with more blanks than this is squared paper or a pattern.
MOST_BLANKS = 600
#: What reads as surely as this with the rest of the page is print.
SURE = 0.85
#: A framed number keeps this share of the frame clear on each side.
FRAME_MARGIN = 0.12
#: A label with no colon has this many words at most.
SHORT_LABEL = 5
#: Without a colon, a plain rule or frame, or a longer label, counts for this share of a field.
PLAIN_SHARE = 0.5


class Evidence:
    def __init__(self, page: Page, on_sheet: Callable[[Box], Box]) -> None:
        """`page` is how the whole scan read as print."""
        self._words = list(page.words)
        boxes = np.array([on_sheet(word.box) for word in self._words]).reshape(-1, 4)
        self._middles = (boxes[:, :2] + boxes[:, 2:]) / 2

    def holds_print(self, blank: Blank) -> bool:
        """As the frame round a number does, or the rule under a heading."""
        written = blank.writings[0]
        if not written or blank.kind in ("comb", "dotted"):
            return False
        box = written.box
        # Print keeps clear of its frame, and a tick seldom does.
        margin = min(*np.subtract(box[:2], blank.box[:2]), *np.subtract(blank.box[2:], box[2:]))
        if blank.kind == "tick" and margin < FRAME_MARGIN * (blank.box.right - blank.box.left):
            return False
        within = ((box[:2] < self._middles) & (self._middles < box[2:])).all(axis=1)
        words = [self._words[n] for n in np.flatnonzero(within)]
        # A tick may well be read as v, and a cross as x.
        sure = [
            w.confidence * (blank.kind != "tick" or not w.text.isascii() or w.text.isdecimal())
            for w in words
        ]
        return bool(words) and sum(sure) > SURE * len(sure)

    def may_suffice(self, blanks: list[Blank]) -> bool:
        """Whether they would make a form with the best of labels. Finding those costs a reading."""
        prompts = self._middles[[word.text.endswith(PROMPT_ENDS) for word in self._words], 1]
        plain = [
            blank
            for blank in blanks
            if blank.kind in ("solid", "box")
            and not (abs(prompts - blank.middle) < blank.box.bottom - blank.box.top).any()
        ]
        unprinted = sum(not self.holds_print(blank) for blank in plain)
        return len(blanks) - len(plain) + PLAIN_SHARE * unprinted >= LEAST_FIELDS

    def is_form(self, entries: list[Entry]) -> bool:
        # On a page of equations, solid lines are the bars of fractions.
        if any("=" in phrase.text for entry in entries for phrase in entry.label):
            entries = [entry for entry in entries if entry.kind != "solid"]
        weights = {entry: self._weight(entry) for entry in entries}
        filled = (
            blank.filled and (_is_prompted(entry) or not self.holds_print(blank))
            for entry in entries
            for blank in entry.blanks
            if weights[entry]
        )
        return sum(weights.values()) >= LEAST_FIELDS and any(filled)

    def _weight(self, entry: Entry) -> float:
        label = re.sub(f"^{NUMBERING}", "", " ".join(phrase.text for phrase in entry.label))
        if entry.kind == "tick":
            return float(len(entry.value) > 1 or bool(label))
        if not script.words(label):
            return 0
        short = len(label.split()) <= SHORT_LABEL
        if _is_prompted(entry):
            return 1
        if entry.kind in ("comb", "dotted"):
            return 1 if short else PLAIN_SHARE
        plain = short and not re.search(r"\d", label)
        return PLAIN_SHARE * (plain and not any(map(self.holds_print, entry.blanks)))


def _is_prompted(entry: Entry) -> bool:
    return entry.beside and entry.label[-1].prompts


def are_enough(blanks: list[Blank]) -> bool:
    """Small boxes that all hold something are bullets, or framed numbers."""
    if all(blank.kind == "tick" and blank.filled for blank in blanks):
        return False
    return LEAST_FIELDS <= len(blanks) <= MOST_BLANKS and any(blank.filled for blank in blanks)


def is_ornament(entry: Entry) -> bool:
    """A rule or a frame that nothing names."""
    return not entry.label and entry.kind != "comb" and entry.value == [*entry.blanks]
