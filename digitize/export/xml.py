"""What every export in XML needs."""

import re
from collections.abc import Callable
from functools import cache
from html import escape
from importlib.metadata import version

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NOT_XML = re.compile("[\0-\x1f\ufffe\uffff]")


def escaped(text: str) -> str:
    """XML cannot hold most control characters, and file names can."""
    return escape(_NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text))


def superscript(text: str, escape: Callable[[str], str] = escaped) -> str:
    """Raised text in HTML. Latin digits are already written as superscripts."""
    return f"<sup>{escape(text)}</sup>" if text.strip(RAISED_DIGITS) else text


def attribute(name: str, value: object) -> str:
    """With the space before it, or nothing if it has no value."""
    return f' {name}="{value}"' if value else ""


@cache
def release() -> str:
    return version("devanagari-digitize")
