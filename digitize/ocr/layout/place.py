"""From arranged words in the frame to lines and regions in the page's own pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice

import numpy as np

from digitize.arrays import Array
from digitize.ingest.scan import Scan
from digitize.ocr.languages import languages_of
from digitize.ocr.layout.passages import Passage
from digitize.ocr.layout.phrases import Block
from digitize.ocr.prepare.frame import Frame, moved
from digitize.ocr.prepare.sheet import Sheet
from digitize.ocr.recognize.readings import ReadWord
from digitize.page import Box, Char, Line, Page, Region, Word, regions_around


def placed(passages: list[Passage], frame: Frame, scan: Scan, source: str, number: int) -> Page:
    lines, boxes = _lines([passage.block for passage in passages], frame, scan)
    texts = [" ".join([row.text for row in passage.rows]) for passage in passages]
    main, languages = languages_of(texts)
    regions = []
    for n, (passage, language) in enumerate(zip(passages, languages, strict=True), 1):
        box = boxes.get(n) or Box(*_on_page(np.array([passage.area]), frame, scan)[0].tolist())
        language = language if passage.rows else None
        regions.append(Region(n, passage.role, box, language, passage.continues))
    page = _page(lines, frame, scan, source, number)
    return replace(page, regions=tuple(regions), language=main)


def page_of(blocks: list[Block], sheet: Sheet, scan: Scan, source: str, number: int) -> Page:
    """A page of single characters, which have no roles and no language."""
    lines, _ = _lines(blocks, sheet, scan)
    page = _page(lines, sheet, scan, source, number)
    status = page.status if lines or sheet.has_ink else "blank"
    return replace(page, status=status, regions=regions_around(lines))


def _page(lines: tuple[Line, ...], frame: Frame, scan: Scan, source: str, number: int) -> Page:
    turn = (frame.rotation, frame.skew) if lines else (0, 0.0)
    size = scan.width, scan.height, scan.dpi
    return Page(source, number, "ok" if lines else "no_text", lines, None, *size, *turn)


def to_page(frame: Frame, scan: Scan) -> Array:
    """The 2 x 3 matrix from the frame to the page's own pixels, of which a scan may have fewer."""
    height, width = scan.pixels.shape
    return frame.to_scan * [[scan.width / width], [scan.height / height]]


def _on_page(boxes: Array, frame: Frame, scan: Scan) -> Array:
    size = np.array([scan.width, scan.height])
    boxes = np.rint(moved(boxes, to_page(frame, scan))).astype(int)
    starts = np.minimum(np.maximum(boxes[:, :2], 0), size - 1)
    return np.concatenate([starts, np.minimum(np.maximum(boxes[:, 2:], starts + 1), size)], axis=1)


def _lines(
    blocks: Sequence[Block], frame: Frame, scan: Scan
) -> tuple[tuple[Line, ...], dict[int, Box]]:
    """The lines, and the box of each region that has some."""
    groups = {
        number: [akshara for line in block for word, _, _ in line for akshara in word.aksharas]
        for number, block in enumerate(blocks, 1)
        if block
    }
    aksharas = [akshara for group in groups.values() for akshara in group]
    if not aksharas:
        return (), {}
    field = dict(zip(aksharas[0]._fields, zip(*aksharas, strict=True), strict=True))
    boxes = _on_page(np.array([field[edge] for edge in Box._fields]).T, frame, scan)
    angles = np.add(field["angle"], frame.rotation + frame.skew) % 360
    on_page = map(Box._make, boxes.tolist())
    chars = map(Char, field["text"], field["confidence"], on_page, angles.tolist(), field["raised"])
    lines = tuple(
        Line(tuple([_word(chars, *word) for word in line]), number)
        for number, block in enumerate(blocks, 1)
        for line in block
    )
    starts = [0, *accumulate(map(len, groups.values()))][:-1]
    lows, highs = (pick.reduceat(boxes, starts).tolist() for pick in (np.minimum, np.maximum))
    around = (Box(*low[:2], *high[2:]) for low, high in zip(lows, highs, strict=True))
    return lines, dict(zip(groups, around, strict=True))


def _word(chars: Iterator[Char], word: ReadWord, row: int | None, column: int | None) -> Word:
    own = tuple(islice(chars, len(word.aksharas)))
    return Word(own, word.confidence, row, column, "ocr", word.alternatives)
