"""A batch digitizer for printed Devanagari documents."""

from typing import TYPE_CHECKING, Any

from digitize.errors import DigitizeError
from digitize.page import Box, Char, Line, Page, Region, Word

if TYPE_CHECKING:
    from digitize.api.read import read

__all__ = ["Box", "Char", "DigitizeError", "Line", "Page", "Region", "Word", "read"]


def __getattr__(name: str) -> Any:
    # The image libraries load on first use, so that commands which need none start at once.
    if name == "read":
        from digitize.api.read import read

        return read
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
