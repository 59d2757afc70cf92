"""Moved to `pdf/font.py`."""

from digitize.export.pdf.font import to_unicode

__all__ = ["to_unicode"]
