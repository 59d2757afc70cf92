"""What a worker does: look into a file, or read one page and write its text and words."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from digitize.api.engines import engine_for
from digitize.atomic import replacing
from digitize.batch.orders import Contents, FileChangedError, Order, PageResult, Stamp
from digitize.errors import DigitizeError, UnreadableError
from digitize.ingest.documents import Document, open_document
from digitize.ingest.names import sha256_of
from digitize.settings import Settings
from digitize.store.correcting import apply_corrections
from digitize.store.corrections import stored_corrections
from digitize.store.originals import kept_scan
from digitize.store.results import Results
from digitize.store.tables import page_row


def inspect(order: Order, keep_scan: bool, is_new: bool) -> Contents:
    """Hash a file and count its pages.

    A new file has no earlier results to protect, so if it has one page that is read at once.
    """
    path, sha256 = order.path, None
    try:
        with _reading(order):
            sha256 = sha256_of(path)
            count = len(_document(path, order.stamp, order.settings))
    except UnreadableError as error:
        return Contents(sha256, 0, str(error))
    if keep_scan and not (copy := kept_scan(order.out, sha256, path.name)).exists():
        _copy(order, copy)
    if is_new and count == 1:
        return Contents(sha256, count, only_page=digitize_page(order.hashed(sha256), 1, None).row)
    return Contents(sha256, count, None if count else "the document has no pages")


def digitize_page(order: Order, number: int, last_text: str | None) -> PageResult:
    """`last_text` is what was written for this page before, by which a user's edit is known."""
    engine, origin, sha256 = engine_for(order.settings), order.origin, order.origin.sha256 or ""
    start = time.perf_counter()
    with _reading(order):
        scan = _document(order.path, order.stamp, order.settings).scan(number - 1)
        page = engine.read(scan, origin.source, number)
    page = apply_corrections(page, stored_corrections(order.out, sha256))
    edited = Results(order.out, origin.source).write_page(page, sha256, last_text)
    return PageResult(page_row(page, origin, time.perf_counter() - start), edited)


def _copy(order: Order, target: Path) -> None:
    with replacing(target) as temporary:
        with _reading(order):
            original = order.path.open("rb")
        with original, temporary.open("wb") as copy:
            shutil.copyfileobj(original, copy)
        order.stamp.check(order.path)


@lru_cache(maxsize=1)
def _document(path: Path, _stamp: Stamp, settings: Settings) -> Document:
    """Kept open, since opening a long PDF or TIFF for each page would cost more than the page."""
    return open_document(path, settings.pdf_renderer)


@contextmanager
def _reading(order: Order) -> Iterator[None]:
    """Whatever goes wrong in here is the file's fault, and costs only this page."""
    try:
        yield
    except (DigitizeError, FileChangedError):
        raise
    except MemoryError as error:
        raise UnreadableError("there was not enough memory to read it") from error
    except OSError as error:
        raise UnreadableError(f"the file could not be read: {error.strerror or error}") from error
    except Exception as error:
        raise UnreadableError(f"{type(error).__name__}: {error}") from error
    finally:
        order.stamp.check(order.path)
