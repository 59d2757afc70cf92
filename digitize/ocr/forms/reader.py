"""The stage that reads a page again as a form, if it is one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from digitize.arrays import Array, weighted_quantile
from digitize.ingest.scan import Scan
from digitize.ocr.forms.blanks import Blank, Blanks
from digitize.ocr.forms.combs import Classifier, read_combs
from digitize.ocr.forms.entries import Entry, phrases_of
from digitize.ocr.forms.evidence import Evidence, are_enough, is_ornament
from digitize.ocr.forms.labels import Pairing
from digitize.ocr.forms.rows import with_fields
from digitize.ocr.forms.signs import Printed
from digitize.ocr.forms.values import read_writings
from digitize.ocr.layout.phrases import Placed
from digitize.ocr.layout.place import page_of, to_page
from digitize.ocr.prepare.frame import Pyramid, moved
from digitize.ocr.prepare.polarity import positive
from digitize.ocr.prepare.sheet import Sheet, sheet_at
from digitize.ocr.recognize.alphabet import FOREIGN
from digitize.ocr.recognize.readings import Akshara, ReadWord, Recognizer
from digitize.page import Box, Page
from digitize.page.fields import BLANK, TICKED, UNTICKED

#: A form is looked at in the smallest copy of its scan with a core of this many pixels.
LEAST_CORE = 12
#: Handwriting is larger than print, whose core is the one that this share of the lines are under.
PRINT_SHARE = 0.3


@dataclass(frozen=True)
class FormReader:
    recognizer: Recognizer
    #: Loads it. Only a comb with something in it needs one.
    classifier: Callable[[], Classifier]
    read_print: Callable[[Scan], Printed]

    def read(self, whole: Printed, scan: Scan) -> Page:
        """The page stays as it was first read, unless it is a form."""
        page, (sheet, core) = whole.page, _sheet_of(whole)
        furniture, on_sheet = Blanks(sheet, core), _to_sheet(sheet, scan)
        evidence = Evidence(page, on_sheet)
        blanks = [b for b in furniture.found if b.kind != "tick" or not evidence.holds_print(b)]
        if not (are_enough(blanks) and evidence.may_suffice(blanks)):
            return page

        def paired(blanks: list[Blank]) -> tuple[Page, list[Entry]]:
            pixels = _erased(whole.frame.pyramid, sheet, furniture.ink_of(blanks))
            printed = self.read_print(replace(scan, pixels=pixels)).page
            lines = ([(word, on_sheet(word.box)) for word in line.words] for line in printed.lines)
            return printed, Pairing(blanks, phrases_of(lines, blanks, core), core).entries

        printed, entries = paired(blanks)
        if not evidence.is_form(entries):
            return page
        if any(map(is_ornament, entries)):
            blanks = [b for entry in entries if not is_ornament(entry) for b in entry.blanks]
            printed, entries = paired(blanks)
        block = [list(map(Placed, words)) for words in self._contents(blanks)]
        said = dict(zip(blanks, page_of([block], sheet, scan, "", 1).lines, strict=True))
        return with_fields(printed, entries, said, on_sheet)

    def _contents(self, blanks: list[Blank]) -> list[list[ReadWord]]:
        combs = [blank for blank in blanks if blank.kind == "comb" and blank.filled]
        lines = [blank for blank in blanks if blank.kind not in ("comb", "tick") and blank.filled]
        read = read_combs([comb.writings for comb in combs], self.classifier()) if combs else []
        read += read_writings([w for line in lines for w in line.writings if w], self.recognizer)
        words = dict(zip(combs + lines, read, strict=True))
        return [words.get(blank) or [_stand_in(blank)] for blank in blanks]


def _to_sheet(sheet: Sheet, scan: Scan) -> Callable[[Box], Box]:
    matrix = cv2.invertAffineTransform(to_page(sheet, scan))
    return lambda box: Box(*moved(np.array([box]), matrix)[0].round().astype(int).tolist())


def _sheet_of(whole: Printed) -> tuple[Sheet, float]:
    frame = whole.frame
    cores, lengths = np.array([(r.track.core, r.track.length) for r in whole.readings]).T
    core = weighted_quantile(cores, lengths, PRINT_SHARE) * frame.zoom
    level = max(0, math.floor(math.log2(core / LEAST_CORE)))
    sheet = sheet_at(Pyramid(positive(frame.pyramid[0])), level, frame.rotation)
    return sheet, core / 2**level


def _erased(pyramid: Pyramid, sheet: Sheet, mask: Array) -> Array:
    """The scan, with paper in place of a mask of the sheet."""
    size = pyramid[0].shape[::-1]
    to_scan = sheet.to_scan.copy()
    to_scan[:, 2] += to_scan[:, :2].sum(axis=1) / 2 - 0.5  # To OpenCV's pixel centres.
    level = round(math.log2(sheet.zoom)) + 2
    paper = cv2.morphologyEx(
        cv2.blur(pyramid[level], (2, 2)), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)
    )
    return cv2.copyTo(
        cv2.resize(paper, size), cv2.warpAffine(mask, to_scan, size), pyramid[0].copy()
    )


def _stand_in(blank: Blank) -> ReadWord:
    """The word for a tick box, for an empty blank, or for writing that reads as nothing."""
    text = ((BLANK, FOREIGN), (UNTICKED, TICKED))[blank.kind == "tick"][blank.filled]
    confidence = 0.0 if text == FOREIGN else blank.confidence
    return ReadWord([Akshara(text, confidence, *blank.box)], confidence)
