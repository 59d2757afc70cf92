"""Give a page that has just been read its edits, which follow its pixels from file to file.

A corrected page leaves an empty file `pixels/WIDTHxHEIGHT/SAMPLE/HASH-SHA256-PAGE`. Each part of
that path is dearer to work out than the one before, so other pages are turned away early.
"""

import hashlib
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from digitize.atomic import write_bytes
from digitize.page import Page
from digitize.store.edits import PageId
from digitize.store.folder import held
from digitize.store.journal import CORRECTIONS, Journal
from digitize.store.tables import Origin

if TYPE_CHECKING:
    from digitize.arrays import Array

#: The sample is one row of pixels in this many.
SAMPLE_EVERY = 32


def corrected(out: Path, page: Page, origin: Origin) -> Page:
    if page.status == "failed" or not (out / CORRECTIONS).is_dir():
        return page
    journal = Journal(out, PageId(origin.sha256 or "", page.number or 0))
    twins = [twin for twin in _twins(out, page) if twin != journal.page]
    if not twins and not journal.edits():
        return page
    from digitize.store.conflicts import admit
    from digitize.store.draft import Draft

    with held(out, CORRECTIONS):
        draft = Draft(page, journal.edits())
        count = len(draft.edits)
        for twin in twins:
            draft = admit(draft, Journal(out, twin).edits()).draft
        journal.keep_reading(page, origin)
        if len(draft.edits) > count:
            journal.write(draft.edits)
    if page.scan:
        note_pixels(journal, page.width or 0, page.height or 0, page.scan())
    return draft.page()


def note_pixels(journal: Journal, width: int, height: int, pixels: "Array") -> None:
    sha256, number = journal.page
    folder = _of_size(journal.out, width, height) / _sample(pixels)
    if not (path := folder / f"{_hash(pixels)}-{sha256}-{number}").exists():
        write_bytes(path, b"")


def _twins(out: Path, page: Page) -> list[PageId]:
    """The corrected pages that have these very pixels."""
    sized = _of_size(out, page.width or 0, page.height or 0)
    if not page.scan or not sized.is_dir():
        return []
    pixels = page.scan()
    if not (folder := sized / _sample(pixels)).is_dir():
        return []
    names = sorted(path.name.split("-") for path in folder.glob(f"{_hash(pixels)}-*-*"))
    return [PageId(sha256, int(number)) for _, sha256, number in names]


def _of_size(out: Path, width: int, height: int) -> Path:
    return out / CORRECTIONS / "pixels" / f"{width}x{height}"


def _sample(pixels: "Array") -> str:
    return f"{zlib.crc32(pixels[::SAMPLE_EVERY].tobytes()):08x}"


def _hash(pixels: "Array") -> str:
    return hashlib.sha256(pixels.tobytes()).hexdigest()[:32]
