"""The text layer's font: one blank glyph, with a code for each character that it stands for."""

import io
from collections import defaultdict
from functools import cache

import pikepdf
from pikepdf import Dictionary, Name

from digitize.export.pdf.unicode_maps import to_unicode

#: The glyph's width, in thousandths of the font's size.
ADVANCE = 500
#: How far it rises above the baseline.
ASCENT = 800
#: How far it falls below.
DESCENT = 200
#: Copies out as two spaces. Poppler ends a word at one, but takes two in one glyph for a word.
BRIDGE = "\t"


class BlankFont:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self.dictionary = pdf, pdf.make_indirect(Dictionary())
        self._codes: dict[int, str] = defaultdict(lambda: f"{len(self._codes) + 1:04x}")

    def string(self, text: str) -> str:
        """As a page's content gives it."""
        return f"<{text.translate(self._codes)}>"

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
            FontFile2=pdf.make_stream(_font_file()),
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
        font = self.dictionary
        font.Type, font.Subtype, font.BaseFont = Name.Font, Name.Type0, Name.Blank
        font.Encoding, font.DescendantFonts = Name("/Identity-H"), [pdf.make_indirect(glyphs)]
        texts = {n: chr(point).replace(BRIDGE, "  ") for n, point in enumerate(self._codes, 1)}
        font.ToUnicode = pdf.make_stream(to_unicode(texts, 2))


@cache
def _font_file() -> bytes:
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
