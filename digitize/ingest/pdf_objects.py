"""A PDF's objects, taken as leniently as viewers take them."""

import copy
from decimal import Decimal
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from digitize.ingest.borrowed import quietly


def dictionary(holder: Object, key: str | Name) -> Object:
    """Sloppy writers put an empty array, or anything else, where a dictionary belongs."""
    value = holder.get(key)
    return value if isinstance(value, Dictionary) else Dictionary()


def font_program(font: Object) -> Object | None:
    descendants = font.get("/DescendantFonts")
    if isinstance(descendants, Array) and len(descendants):
        font = descendants[0]
    descriptor = (
        dictionary(font, "/FontDescriptor") if isinstance(font, Dictionary) else Dictionary()
    )
    programs = (descriptor.get(key) for key in ("/FontFile", "/FontFile2", "/FontFile3"))
    return next((program for program in programs if isinstance(program, Stream)), None)


def copy_of(shared: Object) -> Object:
    """A dictionary to change, where other pages may use the same one."""
    return copy.copy(shared)


def entries(holder: Object) -> list[tuple[Name, Any]]:
    """Its keys are names, since pikepdf cannot look up by a string one that is not UTF-8."""

    def name(key: str) -> Any:
        escaped = "".join(f"#{byte:02X}" for byte in key[1:].encode(errors="surrogateescape"))
        return Object.parse(f"/{escaped}".encode())

    return [(name(key), value) for key, value in holder.items()]


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Array) else [] if value is None else [value]


def number(value: object, default: float = 0.0) -> float:
    return float(value) if isinstance(value, int | float | Decimal) else default


def is_true(value: object) -> bool:
    return value is True


def contents_of(page: Object) -> list[Object]:
    return [stream for stream in listed(page.get("/Contents")) if isinstance(stream, Stream)]


def steps_of(holder: Object, operators: str) -> list[Any]:
    """The content's steps that have these operators. None, if stray bytes defeat the parser."""
    try:
        with quietly:
            return list(pikepdf.parse_content_stream(holder, operators))
    except (pikepdf.PdfError, TypeError, ValueError, UnicodeError):
        return []
