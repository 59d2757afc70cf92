"""A batch digitizer for Devanagari documents."""

import os
from typing import TYPE_CHECKING, Any

from digitize.errors import DigitizeError
from digitize.page import Box, Char, Line, Page, Region, Word

if TYPE_CHECKING:
    from digitize.api.read import read

__all__ = ["Box", "Char", "DigitizeError", "Line", "Page", "Region", "Word", "read"]
_LIBRARY_PATH = "LD_LIBRARY_PATH"


def __getattr__(name: str) -> Any:
    # The image libraries load on first use, so that commands which need none start at once.
    if name == "read":
        libraries = os.environ.get(_LIBRARY_PATH)
        from digitize.api.read import read

        # OpenCV's loader adds its own folder, which the caller's child processes would inherit.
        os.environ.pop(_LIBRARY_PATH, None)
        os.environ.update({} if libraries is None else {_LIBRARY_PATH: libraries})
        return read
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
