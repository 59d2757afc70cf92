"""Moved to `pdf/unicode_maps.py`."""

from digitize.export.pdf.unicode_maps import to_unicode

__all__ = ["to_unicode"]
