"""Keep a page's own text from copying out, and leave it drawn exactly as it is.

Its fonts are replaced by copies that map every code to a space, but for those of scripts that we
cannot read. Nothing shared is changed, since a form's fields, or a page whose text is right, may
use the same fonts.
"""

import struct
import unicodedata
from collections.abc import Iterator
from functools import cache

import pikepdf
from pikepdf import Name, Object, Stream, String

from digitize.export.pdf.unicode_maps import texts_of, to_unicode
from digitize.ingest.pdf_objects import (
    contents_of,
    copy_of,
    dictionary,
    entries,
    font_program,
    listed,
    steps_of,
)

_SHOWS_TEXT = ("Tj", "TJ", "'", '"')
_AS_A_SPACE = b"/Span <</ActualText ( )>> BDC\n"
_IDENTITIES = (Name("/Identity-H"), Name("/Identity-V"))
#: Our text has nothing to give for these. Not Greek or Cyrillic, which broken maps are full of.
_OTHER_SCRIPTS = (
    "ARABIC", "BENGALI", "GUJARATI", "GURMUKHI", "KANNADA", "MALAYALAM", "MEETEI", "OL CHIKI",
    "ORIYA", "SINHALA", "TAMIL", "TELUGU", "TIBETAN",
)  # fmt: skip


class Muter:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        #: Each copy of a font, with the texts that it keeps.
        self._copies: list[tuple[Object, dict[int, str]]] = []
        #: A map of every code of two bytes would be larger than most pages.
        self._wide_codes: set[int] = set()
        self._fonts: dict[tuple[int, int], Object] = {}
        self._forms: dict[tuple[tuple[int, int], bool], Object] = {}

    def mute(self, page: Object, remove: bool) -> None:
        """`remove` takes the text out altogether, for a page none of whose text is drawn."""
        page.Resources = self._resources(page, remove)
        if (content := self._content(page, contents_of(page), remove)) is not None:
            page.Contents = self._pdf.make_stream(content)
        if any(map(_is_drawn_by_its_map, fonts_of(page))):
            marks = (self._pdf.make_stream(mark) for mark in (_AS_A_SPACE, b"\nEMC"))
            page.Contents = [next(marks), *contents_of(page), next(marks)]

    def finish(self) -> None:
        """Give the fonts their maps, now that the codes in use are known."""
        stream = cache(self._pdf.make_stream)
        for font, kept in self._copies:
            is_wide = font.get("/Subtype") == Name.Type0
            codes = sorted(self._wide_codes) if is_wide else range(256)
            texts = {code: kept.get(code, " ") for code in codes}
            font.ToUnicode = stream(to_unicode(texts, 2 if is_wide else 1))

    def _resources(self, holder: Object, remove: bool) -> Object:
        resources = copy_of(dictionary(holder, "/Resources"))
        for kind in ("/Font", "/XObject", "/Properties"):
            if kind not in resources:
                continue
            resources[kind] = named = copy_of(dictionary(resources, kind))
            for name, value in entries(named):
                if kind == "/XObject" and _is_form(value):
                    named[name] = self._form(value, remove)
                elif kind == "/Font" and isinstance(value, pikepdf.Dictionary):
                    named[name] = self._font(value)
                elif isinstance(value, pikepdf.Dictionary) and "/ActualText" in value:
                    named[name] = copy_of(value)
                    del named[name].ActualText
        return resources

    def _font(self, font: Object) -> Object:
        if _is_drawn_by_its_map(font):
            return font
        if not font.is_indirect or font.objgen not in self._fonts:
            self._fonts[font.objgen] = copy = self._pdf.make_indirect(copy_of(font))
            kept = {code: text for code, text in texts_of(font).items() if _is_other_script(text)}
            self._copies.append((copy, kept))
        return self._fonts[font.objgen]

    def _form(self, form: Object, remove: bool) -> Object:
        if (key := (form.objgen, remove)) not in self._forms:
            # Noted before its resources are, since a form may list itself among them.
            self._forms[key] = copy = self._pdf.make_stream(form.read_raw_bytes())
            for name, value in entries(form):
                if name != Name.Length and value is not None:
                    copy[name] = value
            if (content := self._content(form, [form], remove)) is not None:
                copy.write(content)
            if "/Resources" in form:
                copy.Resources = self._resources(form, remove)
        return self._forms[key]

    def _content(self, holder: Object, streams: list[Object], remove: bool) -> bytes | None:
        """What the page or form should draw in future, if that is any different."""
        content = b"\n".join(s.read_bytes(pikepdf.StreamDecodeLevel.specialized) for s in streams)
        if b"BT" not in content and b"/ActualText" not in content:
            return None
        if remove and (steps := steps_of(holder, "")):
            kept = [step for step in steps if str(step.operator) not in _SHOWS_TEXT]
            content = pikepdf.unparse_content_stream(kept)
        else:
            self._wide_codes.update(_wide_codes(holder))
            if b"/ActualText" not in content:
                return None
        return content.replace(b"/ActualText", b"/FormerText")


def fonts_of(holder: Object, seen: set[tuple[int, int]] | None = None) -> Iterator[Object]:
    """Those that a page, or any form of its, could use."""
    resources, seen = dictionary(holder, "/Resources"), set() if seen is None else seen
    fonts = dictionary(resources, "/Font").items()
    yield from (font for _, font in fonts if isinstance(font, pikepdf.Dictionary))
    for _, form in dictionary(resources, "/XObject").items():
        if _is_form(form) and form.objgen not in seen:
            seen.add(form.objgen)
            yield from fonts_of(form, seen)


def _is_other_script(text: str) -> bool:
    return bool(text) and unicodedata.name(text[0], "").startswith(_OTHER_SCRIPTS)


def _is_form(value: Object) -> bool:
    return isinstance(value, Stream) and value.get("/Subtype") == Name.Form


def _is_drawn_by_its_map(font: Object) -> bool:
    """Viewers choose the glyphs of such a font by its ToUnicode, which must therefore stay."""
    if font.get("/Subtype") == Name.Type0:
        return font_program(font) is None or font.get("/Encoding") not in _IDENTITIES
    renamed = "/Differences" in dictionary(font, "/Encoding")
    return font.get("/Subtype") == Name.TrueType and renamed and "/ToUnicode" in font


def _wide_codes(holder: Object) -> Iterator[int]:
    steps = steps_of(holder, " ".join(_SHOWS_TEXT))
    shown = (item for step in steps if len(step.operands) for item in listed(step.operands[-1]))
    strings = {bytes(item) for item in shown if isinstance(item, String)}
    for string in strings:
        yield from struct.unpack_from(f">{len(string) // 2}H", string)
