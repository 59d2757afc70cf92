"""Form fields and typed notes that hold text but no drawing of it, which a viewer must make."""

from dataclasses import dataclass

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, String

from digitize.ingest.pdf_objects import dictionary, is_true, number

#: An annotation's flags for Hidden and NoView.
_UNSEEN = 0b100010
#: A text field's flag, for a value that is shown as dots.
_PASSWORD = 1 << 13
#: Fields nest no deeper than this, unless their parents form a loop.
_DEEPEST = 32


@dataclass(frozen=True)
class Undrawn:
    #: Its place among the page's annotations.
    index: int
    text: str
    #: Left, bottom, right and top, in the page's own space.
    rectangle: tuple[float, ...]


def undrawn_text(pdf: pikepdf.Pdf, page: pikepdf.Page) -> list[Undrawn]:
    annotations = page.obj.get("/Annots")
    if not isinstance(annotations, Array):
        return []
    stale = is_true(dictionary(pdf.Root, "/AcroForm").get("/NeedAppearances"))
    found = []
    for index, note in enumerate(annotations):
        if not isinstance(note, Dictionary) or _flags(note.get("/F")) & _UNSEEN:
            continue
        drawn, kind = "/N" in dictionary(note, "/AP"), note.get("/Subtype")
        value: object = note.get("/Contents") if kind == Name.FreeText and not drawn else None
        if kind == Name.Widget and (stale or not drawn):
            value = _shown_value(note)
        corners = note.get("/Rect")
        if isinstance(value, String) and isinstance(corners, Array) and len(corners) == 4:
            found.append(Undrawn(index, str(value), tuple(map(number, corners))))
    return [one for one in found if one.text.strip()]


def _shown_value(widget: Object) -> object:
    kind, value = _inherited(widget, "/FT"), _inherited(widget, "/V")
    if kind == Name.Tx:
        return None if _flags(_inherited(widget, "/Ff")) & _PASSWORD else value
    if kind != Name.Ch:
        return None
    options = _inherited(widget, "/Opt")  # A choice may have a code, beside the words shown for it.
    pairs = [o for o in options if isinstance(o, Array)] if isinstance(options, Array) else []
    return next((pair[-1] for pair in pairs if len(pair) == 2 and pair[0] == value), value)


def _inherited(field: Object, key: str) -> object:
    for _ in range(_DEEPEST):
        if key in field or "/Parent" not in field:
            break
        field = dictionary(field, "/Parent")
    return field.get(key)


def _flags(value: object) -> int:
    return value if isinstance(value, int) else 0
