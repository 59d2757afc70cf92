"""Invisible text for a PDF page: one blank glyph, stretched over each word, in logical order."""

import itertools
import math
from statistics import median
from typing import NamedTuple

import pikepdf

from digitize.export.pdf.font import ADVANCE, ASCENT, BRIDGE, DESCENT, BlankFont
from digitize.ingest.pdf_objects import contents_of, copy_of, dictionary, number
from digitize.page import Line, Page

#: A line that rises or falls by this share of its height slants.
STEEP = 0.6
#: Poppler parts lines that differ in size, so those within this factor of the usual one share it.
SAME_SIZE = 1.5
#: Poppler may take a gap of more than this share of the font's size for one between columns.
WIDE_GAP = 0.65
#: What bridges such a gap keeps this share from the words, which it would otherwise join.
BRIDGE_MARGIN = 0.2
_US_LETTER = pikepdf.Rectangle(0, 0, 612, 792)


class TextLayer:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self.font = pdf, BlankFont(pdf)

    def add(self, target: pikepdf.Page, page: Page) -> None:
        resources = copy_of(dictionary(target.obj, "/Resources"))
        resources.Font = copy_of(dictionary(resources, "/Font"))
        name = next(
            n for count in itertools.count() if (n := f"/Text{count}") not in resources.Font
        )
        resources.Font[name], target.obj.Resources = self.font.dictionary, resources
        matrix = _pixels_to_page(target, page).encode().decode()
        level = [_spans(line, page.rotation) for line in page.lines]
        usual = median(span.height for spans in level for span in spans)
        lines = "\n".join(
            self._line(line, spans, page, usual)
            for line, spans in zip(page.lines, level, strict=True)
        )
        content = f"q {matrix} cm BT 3 Tr {name} 1 Tf\n{lines}\nET Q\n"
        # It comes first, where nothing that the page's own content leaves unclosed can reach it.
        target.obj.Contents = [self._pdf.make_stream(content.encode()), *contents_of(target.obj)]
        if page.rotation:  # Readers order text as it is shown, and people want it upright.
            target.obj.Rotate = (90 * _turns(target) + page.rotation) % 360

    def _line(self, line: Line, spans: list["_Span"], page: Page, usual: float) -> str:
        """`spans` are its words' as if it were level, and `usual` the page's size of type."""
        angle: float = page.rotation
        if slants := _drift(spans) > STEEP:
            spans = _spans(line, angle := page.rotation + page.skew)
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        size, level = median(span.height for span in spans), median(span.middle for span in spans)
        if 1 / SAME_SIZE < size / usual < SAME_SIZE:
            size = usual
        curves, parts = slants and _drift(spans) > STEEP, []
        upward = f"{-size * sin:.2f} {-size * cos:.2f}"

        def show(text: str, start: float, end: float, middle: float, then: str) -> str:
            base = middle + size * (ASCENT - DESCENT) / 2000
            stretch = max(end - start, 1) * 1000 / (ADVANCE * len(text))
            return (
                f"{stretch * cos:.2f} {-stretch * sin:.2f} {upward} "
                f"{start * cos + base * sin:.1f} {base * cos - start * sin:.1f} Tm "
                f"{self.font.string(text + then)} Tj"
            )

        reach, margin = spans[0].start, BRIDGE_MARGIN * size
        for word, (start, end, middle, _) in zip(line.words, spans, strict=True):
            if not slants and start - reach > WIDE_GAP * size:
                parts.append(show(BRIDGE, reach + margin, start - margin, level, ""))
            parts.append(show(word.text, start, end, middle if curves else level, " "))
            reach = end
        if not slants:
            return "\n".join(parts)
        # Poppler would scatter the words of a slanting line, so it is given the line whole.
        # PDFium would put all of that on the first word, so it is given each word again.
        words = (
            _marked("P", f"{w.text} ", part) for w, part in zip(line.words, parts, strict=True)
        )
        # A space set well above keeps PDFium from sorting the next line's start into this one.
        space = f" 0 2 Td {self.font.string(' ')} Tj"
        return _marked("Span", " ".join(line.text.split()), "\n".join(words)) + space


class _Span(NamedTuple):
    """A word's place along its line, and across it."""

    start: float
    end: float
    middle: float
    height: float


def _spans(line: Line, angle: float) -> list[_Span]:
    cos, sin, spans = math.cos(math.radians(angle)), math.sin(math.radians(angle)), []
    for left, top, right, bottom in (word.box for word in line.words):
        x, y = (left + right) / 2, (top + bottom) / 2
        # The sides of the turned word that has this upright box.
        width, height, fit = right - left, bottom - top, cos * cos - sin * sin
        length = (width * abs(cos) - height * abs(sin)) / fit
        height = max(1, round((height * abs(cos) - width * abs(sin)) / fit))
        along = x * cos - y * sin
        spans.append(_Span(along - length / 2, along + length / 2, x * sin + y * cos, height))
    return spans


def _drift(spans: list[_Span]) -> float:
    middles = [span.middle for span in spans]
    return (max(middles) - min(middles)) / median(span.height for span in spans)


def _marked(tag: str, text: str, content: str) -> str:
    return f"/{tag} <</ActualText <FEFF{text.encode('utf-16-be').hex()}>>> BDC {content} EMC"


def _pixels_to_page(target: pikepdf.Page, page: Page) -> pikepdf.Matrix:
    """From the pixels of the page as a viewer shows it, to the page's own space."""
    media = _rectangle(target.obj.get("/MediaBox"), _US_LETTER)
    shown, turn = _rectangle(target.obj.get("/CropBox"), media) & media, _turns(target)
    to_unit_square = pikepdf.Matrix(1 / (page.width or 1), 0, 0, -1 / (page.height or 1), -0.5, 0.5)
    to_box = pikepdf.Matrix(
        shown.width, 0, 0, shown.height, shown.llx + shown.width / 2, shown.lly + shown.height / 2
    )
    return to_unit_square @ pikepdf.Matrix().rotated(90 * turn) @ to_box


def _rectangle(corners: object, default: pikepdf.Rectangle) -> pikepdf.Rectangle:
    """As PDFium takes it: in any order, and as if absent where it is empty."""
    if not isinstance(corners, pikepdf.Array) or len(corners) != 4:
        return default
    x0, y0, x1, y1 = map(number, corners)
    box = pikepdf.Rectangle(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    return box if box.width and box.height else default


def _turns(target: pikepdf.Page) -> int:
    return int(number(target.obj.get("/Rotate")) / 90) % 4
