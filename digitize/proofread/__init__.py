"""Checking results against their scans, in a browser."""

from pathlib import Path

#: The front end, which the desk serves and the report copies.
STATIC = Path(__file__).parent / "static"
