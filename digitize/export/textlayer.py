"""Invisible text for a PDF page: one blank glyph, stretched over each word, in logical order."""

import io
import math
from functools import cache
from statistics import median
from typing import NamedTuple

import pikepdf
from pikepdf import Dictionary, Name

from digitize.page import Line, Page

#: The glyph's width, ascent and descent, in thousandths of the font's size.
ADVANCE, ASCENT, DESCENT = 500, 800, 200
#: A line that rises or falls by this share of its height slants.
STEEP = 0.6
_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class TextLayer:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self._codes = pdf, {" ": 1}
        self._font = pdf.make_indirect(Dictionary())

    def add(self, target: pikepdf.Page, page: Page) -> None:
        name = target.add_resource(self._font, Name.Font, Name("/DigitizeText"))
        matrix = _pixels_to_page(target, page).encode().decode()
        lines = "\n".join(self._line(line, page) for line in page.lines)
        target.contents_add(self._pdf.make_stream(b"q\n"), prepend=True)
        content = f"\nQ q {matrix} cm BT 3 Tr {name} 1 Tf\n{lines}\nET Q"
        target.contents_add(self._pdf.make_stream(content.encode()))
        if page.rotation:  # Readers order text as it is shown, and people want it upright.
            target.rotate(page.rotation, relative=True)

    def finish(self) -> None:
        """Define the font, now that its characters are known."""
        pdf = self._pdf
        pairs = [f"<{code:04X}> <{c.encode('utf-16-be').hex()}>" for c, code in self._codes.items()]
        blocks = (pairs[n : n + 100] for n in range(0, len(pairs), 100))  # The format's limit.
        mapping = "\n".join(f"{len(b)} beginbfchar {' '.join(b)} endbfchar" for b in blocks)
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name.Blank,
            Flags=5,
            FontBBox=[0, -DESCENT, ADVANCE, ASCENT],
            Ascent=ASCENT,
            Descent=-DESCENT,
            CapHeight=ASCENT,
            ItalicAngle=0,
            StemV=80,
            FontFile2=pdf.make_stream(_blank_font()),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=Name.Blank,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=ADVANCE,
            CIDToGIDMap=pdf.make_stream(b"\0\1" * (len(self._codes) + 1)),
        )
        font = self._font
        font.Type, font.Subtype, font.BaseFont = Name.Font, Name.Type0, Name.Blank
        font.Encoding, font.DescendantFonts = Name("/Identity-H"), [pdf.make_indirect(glyphs)]
        font.ToUnicode = pdf.make_stream(_TO_UNICODE.format(mapping).encode())

    def _line(self, line: Line, page: Page) -> str:
        slants = _drift(_spans(line, page.rotation)) > STEEP
        angle = page.rotation + page.skew * slants
        spans = _spans(line, angle)
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        size, level = median(span.height for span in spans), median(span.middle for span in spans)
        curves, parts = _drift(spans) > STEEP, []
        for word, (start, end, middle, _) in zip(line.words, spans, strict=True):
            base = (middle if curves else level) + size * (ASCENT - DESCENT) / 2000
            stretch = max(end - start, 1) * 1000 / (ADVANCE * len(word.text))
            codes = (self._codes.setdefault(c, len(self._codes) + 1) for c in word.text + " ")
            parts.append(
                f"{stretch * cos:.2f} {-stretch * sin:.2f} {-size * sin:.2f} {-size * cos:.2f} "
                f"{start * cos + base * sin:.1f} {base * cos - start * sin:.1f} Tm "
                f"<{''.join(f'{code:04X}' for code in codes)}> Tj"
            )
        if not slants:
            return "\n".join(parts)
        # Poppler would scatter the words of a slanting line, so it is given the line whole.
        # PDFium would put all of that on the first word, so it is given each word again.
        words = (
            _marked("P", f"{w.text} ", part) for w, part in zip(line.words, parts, strict=True)
        )
        # A space set well above keeps PDFium from sorting the next line's start into this one.
        return _marked("Span", " ".join(line.text.split()), "\n".join(words)) + " 0 2 Td <0001> Tj"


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
    shown = pikepdf.Rectangle(target.cropbox) & pikepdf.Rectangle(target.mediabox)
    turn = int(target.obj.get("/Rotate", 0)) // 90 % 4
    to_unit_square = pikepdf.Matrix(1 / (page.width or 1), 0, 0, -1 / (page.height or 1), -0.5, 0.5)
    to_box = pikepdf.Matrix(
        shown.width, 0, 0, shown.height, shown.llx + shown.width / 2, shown.lly + shown.height / 2
    )
    return to_unit_square @ pikepdf.Matrix().rotated(90 * turn) @ to_box


@cache
def _blank_font() -> bytes:
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    pen = TTGlyphPen(None)  # Readers take a character's box from its outline.
    pen.moveTo((0, -DESCENT))
    for corner in ((0, ASCENT), (ADVANCE, ASCENT), (ADVANCE, -DESCENT)):
        pen.lineTo(corner)
    pen.closePath()
    names, builder, file = [".notdef", "blank"], FontBuilder(1000), io.BytesIO()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=-DESCENT)
    builder.setupNameTable({"familyName": "Blank", "styleName": "Regular"})
    builder.setupPost()
    builder.save(file)
    return file.getvalue()
