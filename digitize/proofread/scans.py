"""The scan behind a result, opened as the run opened it. Workers do this, since it can hang."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import get_args

from digitize.batch.request import Request
from digitize.errors import DigitizeError, UnreadableError
from digitize.ingest.documents import Document, open_document
from digitize.ingest.failures import blaming_the_file
from digitize.settings import Layout, PdfRenderer, Settings
from digitize.store.edits import PageId
from digitize.store.following import note_pixels
from digitize.store.journal import Journal
from digitize.store.originals import find_original, where_it_was
from digitize.store.tables import Origin, PageRow


def _origin(row: Origin) -> Origin:
    """Without the rest of its row, which differs from page to page."""
    return Origin(row.source, row.root, row.sha256, row.recognizer, row.settings)


def document_of(out: Path, origin: Origin) -> Document:
    origin = _origin(origin)
    try:
        changed = where_it_was(origin).stat().st_mtime_ns
    except OSError:
        changed = 0
    return _opened(out, origin, changed)


@lru_cache(maxsize=1)
def _opened(out: Path, origin: Origin, _changed: int) -> Document:
    """Kept open, since hashing a long book for each page would cost more than the page."""
    renderer = settings_of(origin.recognizer, origin.settings).pdf_renderer
    return open_document(find_original(out, origin), renderer)


@lru_cache
def settings_of(recognizer: str, fingerprint: str) -> Settings:
    """Those that have this fingerprint. After an upgrade none has, and the usual ones serve."""
    matching = (each for made, each in _fingerprinted(recognizer) if made == fingerprint)
    return next(matching, Settings(recognizer=recognizer))


def _fingerprinted(recognizer: str) -> Iterator[tuple[str, Settings]]:
    for layout, renderer in product(get_args(Layout), get_args(PdfRenderer)):
        with suppress(DigitizeError):  # Poppler or the model is not on this machine.
            options = {"recognizer": recognizer, "layout": layout, "pdf_renderer": renderer}
            request = Request(Path(), Path(), **options)
            yield request.fingerprint(), request.settings


def follow_pixels(out: Path, row: PageRow) -> None:
    """Note a corrected page's pixels while its scan is there, so that its edits can follow them."""
    with suppress(UnreadableError):  # The page is noted when a run next reads it.
        _note_once(out, _origin(row), row.page or 0, row.width or 0, row.height or 0)


@lru_cache(maxsize=1024)
def _note_once(out: Path, origin: Origin, number: int, width: int, height: int) -> None:
    with blaming_the_file():
        pixels = document_of(out, origin).scan(number - 1).pixels
    note_pixels(Journal(out, PageId(origin.sha256 or "", number)), width, height, pixels)
