"""Invisible text for a PDF page: one blank glyph, stretched over each word, in logical order."""

import io
import itertools
import math
import struct
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import median
from typing import NamedTuple

import pikepdf
from pikepdf import Dictionary, Name

from digitize.ingest.pdf_objects import contents_of, copy_of, dictionary, number
from digitize.page import Line, Page

#: The glyph's width, in thousandths of the font's size.
ADVANCE = 500
#: How far it rises above the baseline, and how far it falls below.
ASCENT, DESCENT = 800, 200
#: A line that rises or falls by this share of its height slants.
STEEP = 0.6
#: Poppler parts lines that differ in size, so those within this factor of the usual one share it.
SAME_SIZE = 1.5
#: Poppler may take a gap of more than this share of the font's size for one between columns.
WIDE_GAP = 0.65
#: What bridges such a gap keeps this share from the words, which it would otherwise join.
BRIDGE_MARGIN = 0.2
#: Poppler ends a word at one space, but takes two in one glyph for a word.
_BRIDGE = "  "
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <{}> <{}> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""
_LONGEST_BLOCK = 100
_US_LETTER = pikepdf.Rectangle(0, 0, 612, 792)


def to_unicode(texts: Mapping[int, str], width: int) -> bytes:
    """The map from a font's codes, each of `width` bytes, to the text that copies out."""
    pairs = [f"<{c:0{2 * width}X}> <{t.encode('utf-16-be').hex()}>" for c, t in texts.items()]
    blocks = (pairs[n : n + _LONGEST_BLOCK] for n in range(0, len(pairs), _LONGEST_BLOCK))
    body = "\n".join("\n".join([f"{len(b)} beginbfchar", *b, "endbfchar"]) for b in blocks)
    return _CMAP.format("00" * width, "FF" * width, body).encode()


class TextLayer:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self._codes = pdf, {" ": 1, _BRIDGE: 2}
        self._font = pdf.make_indirect(Dictionary())

    def add(self, target: pikepdf.Page, page: Page) -> None:
        resources = copy_of(dictionary(target.obj, "/Resources"))
        resources.Font = copy_of(dictionary(resources, "/Font"))
        name = next(
            n for count in itertools.count() if (n := f"/Text{count}") not in resources.Font
        )
        resources.Font[name], target.obj.Resources = self._font, resources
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

    def finish(self) -> None:
        """Define the font, now that its characters are known."""
        pdf = self._pdf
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
        font.ToUnicode = pdf.make_stream(
            to_unicode({code: text for text, code in self._codes.items()}, 2)
        )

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

        def show(texts: Sequence[str], start: float, end: float, middle: float, then: str) -> str:
            base = middle + size * (ASCENT - DESCENT) / 2000
            stretch = max(end - start, 1) * 1000 / (ADVANCE * len(texts))
            codes = [self._codes.setdefault(text, len(self._codes) + 1) for text in (*texts, *then)]
            return (
                f"{stretch * cos:.2f} {-stretch * sin:.2f} {-size * sin:.2f} {-size * cos:.2f} "
                f"{start * cos + base * sin:.1f} {base * cos - start * sin:.1f} Tm "
                f"<{struct.pack(f'>{len(codes)}H', *codes).hex()}> Tj"
            )

        reach, margin = spans[0].start, BRIDGE_MARGIN * size
        for word, (start, end, middle, _) in zip(line.words, spans, strict=True):
            if not slants and start - reach > WIDE_GAP * size:
                parts.append(show([_BRIDGE], reach + margin, start - margin, level, ""))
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
