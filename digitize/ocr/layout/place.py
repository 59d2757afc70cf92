"""From arranged words on the sheet to lines in the page's own pixels."""

from itertools import islice

import numpy as np

from digitize.ingest.scan import Scan
from digitize.ocr.layout.phrases import Block
from digitize.ocr.prepare.sheet import Sheet
from digitize.page import Box, Char, Line, Page, Status, Word, regions_around


def page_of(regions: list[Block], sheet: Sheet, scan: Scan, source: str, number: int) -> Page:
    lines = _lines(regions, sheet, scan)
    status: Status = "ok" if lines else "no_text" if sheet.has_ink else "blank"
    turn = (sheet.rotation, sheet.skew) if lines else (0, 0.0)
    return Page(
        source,
        number,
        status,
        lines,
        None,
        scan.width,
        scan.height,
        scan.dpi,
        *turn,
        regions_around(lines),
    )


def _lines(regions: list[Block], sheet: Sheet, scan: Scan) -> tuple[Line, ...]:
    aksharas = [a for region in regions for line in region for p in line for a in p.word.aksharas]
    if not aksharas:
        return ()
    texts, confidences, *edges, angles = zip(*aksharas, strict=True)
    size = np.array([[scan.width], [scan.height]])
    matrix = sheet.to_scan * size / np.array(scan.pixels.shape[::-1])[:, None]
    starts, ends = np.array(edges).reshape(2, 2, -1)
    centres = matrix[:, :2] @ (starts + ends) / 2 + matrix[:, 2:]
    halves = abs(matrix[:, :2]) @ abs(ends - starts) / 2
    starts = np.clip(np.round(centres - halves), 0, size - 1)
    ends = np.clip(np.round(centres + halves), starts + 1, size)
    boxes = map(Box._make, np.vstack([starts, ends]).astype(int).T.tolist())
    chars = map(
        Char,
        texts,
        confidences,
        boxes,
        ((np.array(angles) + sheet.rotation + sheet.skew) % 360).tolist(),
    )
    return tuple(
        Line(
            tuple(
                Word(tuple(islice(chars, len(word.aksharas))), word.confidence, row, column)
                for word, row, column in line
            ),
            number,
        )
        for number, region in enumerate(regions, 1)
        for line in region
    )
