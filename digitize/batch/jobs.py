"""What a worker does: look into a file, or read one page and write its text and words."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from digitize.atomic import replacing
from digitize.batch.orders import Contents, FileChangedError, PageOrder, PageResult, Stamp
from digitize.engine import Engine
from digitize.errors import DigitizeError, UnreadableError
from digitize.ingest.documents import Document, open_document
from digitize.names import sha256_of
from digitize.output.originals import kept_scan
from digitize.output.store import Results
from digitize.output.tables import page_row
from digitize.proofing.apply import apply_corrections
from digitize.proofing.corrections import stored_corrections
from digitize.settings import Settings


def inspect(path: Path, stamp: Stamp, settings: Settings, keep_in: Path | None) -> Contents:
    sha256 = None
    try:
        with _reading(path, stamp):
            sha256 = sha256_of(path)
            count = len(_document(path, stamp, settings))
    except UnreadableError as error:
        return Contents(sha256, 0, str(error))
    if keep_in and not (copy := kept_scan(keep_in, sha256, path.name)).exists():
        with replacing(copy) as temporary:
            with _reading(path, stamp):
                original = path.open("rb")
            with original, temporary.open("wb") as target:
                shutil.copyfileobj(original, target)
            stamp.check(path)
    return Contents(sha256, count, None if count else "the document has no pages")


def digitize_page(order: PageOrder) -> PageResult:
    engine, origin = Engine(order.settings), order.origin
    start = time.perf_counter()
    with _reading(order.path, order.stamp):
        scan = _document(order.path, order.stamp, order.settings).scan(order.number - 1)
        page = engine.read(scan, origin.source, order.number)
    page = apply_corrections(page, stored_corrections(order.out, origin.sha256 or ""))
    edited = Results(order.out, origin.source).write_page(
        page, origin.sha256 or "", order.last_text
    )
    return PageResult(page_row(page, origin, time.perf_counter() - start), edited)


@lru_cache(maxsize=1)
def _document(path: Path, _stamp: Stamp, settings: Settings) -> Document:
    """Kept open, since opening a long PDF or TIFF for each page would cost more than the page."""
    return open_document(path, settings.pdf_renderer)


@contextmanager
def _reading(path: Path, stamp: Stamp) -> Iterator[None]:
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
        stamp.check(path)
