"""Open a font so that Devanagari is shaped."""

from pathlib import Path

from PIL import ImageFont, features

from digitize.errors import DigitizeError


def open_font(path: Path, size: float) -> ImageFont.FreeTypeFont:
    # Without raqm, Pillow would draw the letters in the wrong order and say nothing.
    if not features.check("raqm"):
        raise DigitizeError("Pillow cannot shape Devanagari here: install libfribidi0")
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.RAQM)
