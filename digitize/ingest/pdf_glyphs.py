"""A PDF page's characters, with their fonts and boxes, as words."""

import ctypes
import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, NamedTuple

import pikepdf
import pypdfium2 as pdfium
from pypdfium2 import raw

from digitize import script
from digitize.ingest.pdf_shown import TEXT, Shown
from digitize.ingest.text import UNMAPPED, upright

# Distances are in ems.
#: PDFium guesses at spaces within Devanagari words. A real one leaves this gap before a letter.
LETTER_SPACE = 0.1
#: And this before anything else.
OTHER_SPACE = 0.28
#: It also guesses at one beside a raised character. A real one there leaves this gap.
RAISED_SPACE = 0.17
#: A longer step on or aside parts two words, whatever PDFium guesses.
LONGEST_STEP = 0.7
#: And so does a longer step back.
LONGEST_STEP_BACK = 2
#: Text further than this many degrees from level or upright is a watermark or an ornament.
MOST_SLANT = 3
_LINE_END_HYPHEN = 2

#: Left, top, right and bottom, in pixels.
Edges = tuple[float, float, float, float]
#: What precedes a character: nothing, PDFium's guess at a space, or a space.
_Gap = Literal["none", "guess", "space"]


@dataclass(frozen=True, eq=False)
class Run:
    """Glyphs in one font: a text object, or all those for which one ActualText stands."""

    handles: tuple[Any, ...]
    font: int
    #: Degrees counter-clockwise on the page as shown; None if it slants.
    angle: int | None
    em: float
    #: How far down its baseline lies, with the text upright.
    baseline: float
    #: Its ActualText, which is not tied to single glyphs.
    stated: str | None


class Mark(NamedTuple):
    text: str
    run: Run
    edges: Edges
    #: The tightest box about it that touches ink on every side.
    ink: Edges
    gap: _Gap


def marks_by_word(
    page: pdfium.PdfPage, shown: list[Shown], to_pixels: pdfium.PdfMatrix
) -> Iterator[list[Mark]]:
    word: list[Mark] = []
    reach = 0.0
    for mark in _marks(page, shown, to_pixels):
        start, _, end, _ = upright(mark.edges, mark.run.angle or 0)
        if word and _parts(word[-1], mark, start - reach, reach - end):
            yield word
            word = []
        reach = max(reach, end) if word else end
        word.append(mark)
    if word:
        yield word


def _parts(last: Mark, mark: Mark, on: float, back: float) -> bool:
    em = max(last.run.em, mark.run.em)
    step = max(on, abs(mark.run.baseline - last.run.baseline))
    if step > LONGEST_STEP * em or back > LONGEST_STEP_BACK * em:
        return True
    if mark.gap == "space" or mark.run.angle != last.run.angle:
        return True
    beside_stated = mark.run is not last.run and (mark.run.stated or last.run.stated)
    if not (beside_stated or mark.gap == "guess"):
        return False
    if unicodedata.category(mark.text).startswith("M"):
        return False
    if script.has_letters(last.text):
        return on > (LETTER_SPACE if mark.text.isalpha() else OTHER_SPACE) * em
    if beside_stated:
        return on > OTHER_SPACE * em
    return abs(mark.run.baseline - last.run.baseline) < 1 or on > RAISED_SPACE * em


def _marks(page: pdfium.PdfPage, shown: list[Shown], to_pixels: pdfium.PdfMatrix) -> list[Mark]:
    texts = [(item, _stating(item.handle)) for item in shown if item.kind == TEXT]
    runs: dict[int | None, Run] = {}
    spans = []
    for _, group in groupby(texts, key=lambda pair: _address(pair[1] or pair[0].handle)):
        items, statings = zip(*group, strict=True)
        spans.append((run := _run(items, statings[0], to_pixels), items))
        for item in items:
            runs[_address(item.handle)] = run
    with closing(page.get_textpage()) as text:
        marks = list(_characters(text, runs, to_pixels))
    if all(run.stated is None for run, _ in spans):
        return marks
    # PDFium repeats, drops and misplaces ActualText, so such a page is taken as it is drawn.
    by_run: defaultdict[Run, list[Mark]] = defaultdict(list)
    for mark in marks:
        by_run[mark.run].append(mark)
    marks, spaced = [], False
    for run, items in spans:
        edges = _edges(items, to_pixels)
        own = by_run[run] if run.stated is None else list(_stated(run, edges))
        if own and (spaced or any(mark.gap == "space" for mark in by_run[run][:1])):
            own[0] = own[0]._replace(gap="space")
        marks += own
        blank = edges[0] == edges[2] or edges[1] == edges[3]
        spaced = run.stated[-1].isspace() if run.stated else blank and not own
    return marks


def _characters(
    text: pdfium.PdfTextPage, runs: dict[int | None, Run], to_pixels: pdfium.PdfMatrix
) -> Iterator[Mark]:
    handle, (a, b, c, d, e, f) = text.raw, to_pixels.get()
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    gap: _Gap = "none"
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        letter = "-" if code == _LINE_END_HYPHEN else chr(min(code, 0x10FFFF))
        if letter.isspace():
            guessed = gap != "space" and raw.FPDFText_IsGenerated(handle, index)
            gap = "guess" if guessed else "space"
        elif run := runs.get(_address(raw.FPDFText_GetTextObject(handle, index))):
            if raw.FPDFText_HasUnicodeMapError(handle, index):
                letter = UNMAPPED
            raw.FPDFText_GetCharBox(handle, index, left, right, bottom, top)
            x0, x1 = a * left.value + c * top.value + e, a * right.value + c * bottom.value + e
            y0, y1 = b * left.value + d * top.value + f, b * right.value + d * bottom.value + f
            edges = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
            yield Mark(letter, run, edges, edges, gap)
            gap = "none"


def _stated(run: Run, ink: Edges) -> Iterator[Mark]:
    """Each character has an equal share of the box."""
    text, angle = run.stated or "", run.angle or 0
    left, top, right, bottom = upright(ink, angle)
    for index, letter in enumerate(text):
        if not letter.isspace():
            start, end = (left + (right - left) * n / len(text) for n in (index, index + 1))
            gap: _Gap = "space" if index and text[index - 1].isspace() else "none"
            yield Mark(letter, run, upright((start, top, end, bottom), -angle), ink, gap)


def _run(items: Sequence[Shown], stating: Any, to_pixels: pdfium.PdfMatrix) -> Run:
    first, size = items[0], ctypes.c_float()
    matrix = first.matrix().multiply(to_pixels)
    degrees = math.degrees(math.atan2(-matrix.b, matrix.a))
    angle = round(degrees / 90) * 90
    raw.FPDFTextObj_GetFontSize(first.handle, size)
    return Run(
        tuple([item.handle for item in items]),
        _address(raw.FPDFTextObj_GetFont(first.handle)) or 0,
        angle % 360 if abs(degrees - angle) <= MOST_SLANT else None,
        max(abs(size.value) * math.hypot(matrix.c, matrix.d), 1),
        upright((matrix.e, matrix.f) * 2, angle)[1],
        _actual_text(stating) if stating else None,
    )


def _edges(items: Sequence[Shown], to_pixels: pdfium.PdfMatrix) -> Edges:
    boxes = [to_pixels.on_rect(*item.bounds()) for item in items]
    inked = [box for box in boxes if box[0] < box[2] and box[1] < box[3]] or boxes[:1]
    lefts, tops, rights, bottoms = zip(*inked, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _stating(handle: Any) -> Any:
    """The mark that gives the object's ActualText, if one does."""
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        mark = raw.FPDFPageObj_GetMark(handle, index)
        if raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"):
            return mark
    return None


def _actual_text(mark: Any) -> str:
    length = ctypes.c_ulong()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, length)
    value = (ctypes.c_ubyte * length.value)()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", value, length.value, length)
    return str(pikepdf.String(bytes(value)))


def _address(handle: Any) -> int | None:
    return ctypes.c_void_p.from_buffer(handle).value
