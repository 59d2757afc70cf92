"""A form that is ruled as a table: columns of print, each beside a column of handwriting."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import numpy as np

from digitize.arrays import Array
from digitize.ingest.scan import Scan
from digitize.ocr.layout.place import to_page
from digitize.ocr.prepare.frame import Frame, moved
from digitize.ocr.recognize.readings import Reading
from digitize.page import Line, Page
from digitize.page.fields import FORM_ROLE

#: A column of values has more than this share of handwriting.
WRITTEN = 0.5
#: It has at least this many words.
LEAST_WORDS = 2


def with_tables_as_forms(page: Page, frame: Frame, readings: list[Reading], scan: Scan) -> Page:
    written = [reading.track.box for reading in readings if reading.handwritten]
    if not written:
        return page
    boxes = moved(np.array(written), to_page(frame, scan))
    lines, regions = list(page.lines), list(page.regions)
    for index, region in enumerate(page.regions):
        own = [n for n, line in enumerate(lines) if line.region == region.number]
        if region.role == "table" and (columns := _as_form([lines[n] for n in own], boxes)):
            regions[index] = replace(region, role=FORM_ROLE)
            for n in own:
                words = (replace(word, column=columns[word.column or 0]) for word in lines[n].words)
                lines[n] = Line(tuple(words), region.number)
    return replace(page, lines=tuple(lines), regions=tuple(regions))


def _as_form(lines: list[Line], written: Array) -> dict[int, int] | None:
    """Each column's number in a form. Values side by side are a register, and stay a table."""
    found = defaultdict(list)
    for word in (word for line in lines for word in line.words):
        middle = np.add(word.box[:2], word.box[2:]) / 2
        within = (written[:, :2] < middle) & (middle < written[:, 2:])
        found[word.column or 0].append(within.all(axis=1).any())
    values = {
        n: len(own) >= LEAST_WORDS and fmean(own) > WRITTEN for n, own in sorted(found.items())
    }
    kinds = list(values.values())
    if kinds[0] or not kinds[-1] or any(a and b for a, b in pairwise(kinds)):
        return None
    return dict(zip(values, np.cumsum([1, *np.diff(kinds)]).tolist(), strict=True))
