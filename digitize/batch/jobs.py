"""What a worker does: look into a file, read one page, or export a document.

The jobs import the image libraries themselves, so that the process which hands them out need not.
"""

import logging
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from digitize.atomic import replacing
from digitize.batch.files import Document, File, PageResult, Stamp, Stored
from digitize.batch.request import Request
from digitize.errors import UnreadableError
from digitize.ingest.failures import blaming_the_file
from digitize.ingest.names import sha256_of
from digitize.page import Page
from digitize.settings import PdfRenderer, parse_formats
from digitize.store.following import corrected
from digitize.store.mending import restore_roles
from digitize.store.originals import kept_scan
from digitize.store.placing import place
from digitize.store.results import Results
from digitize.store.tables import Origin, PageRow, failed_row

if TYPE_CHECKING:
    from digitize.ingest import documents

log = logging.getLogger(__name__)


def inspect(request: Request, file: File) -> Document:
    """Hash a file, count its pages, and find which of them need reading."""
    log.debug("Opening %r", file.origin.source)
    sha256 = file.origin.sha256
    try:
        with _reading(file):
            sha256 = sha256 or sha256_of(file.path)
            count = len(_open(file.path, file.stamp, request.pdf_renderer))
        if not count:
            raise UnreadableError("the document has no pages")
        if request.keep_scans:
            _keep(file, kept_scan(request.out, sha256, file.path.name))
    except UnreadableError as error:
        return unopened(request, file, sha256, str(error))
    document, results = _placed(request, file, sha256)
    origin = document.file.origin
    good = {row.page or 0: row for row in results.resume(sha256, count)}

    def is_current(row: PageRow | None) -> bool:
        return bool(row and row.settings == origin.settings and results.is_whole(row))

    wanted = tuple(n for n in range(1, count + 1) if request.force or not is_current(good.get(n)))
    return document._replace(
        pages=count,
        wanted=wanted,
        read_before=frozenset(good).intersection(wanted),
        stored=None if wanted else store(request, results, origin, []),
    )


def unopened(request: Request, file: File, sha256: str | None, error: str) -> Document:
    """Record that a file failed as a whole."""
    document, results = _placed(request, file, sha256)
    results.resume(sha256, 0)
    results.commit([failed_row(document.file.origin, None, error)])
    return document._replace(error=error)


def read_page(request: Request, file: File, number: int, again: bool, alone: bool) -> PageResult:
    """Write a page's text and words; and its row, if it is `alone` in needing to be read."""
    origin, (page, seconds) = file.origin, _read(request, file, number)
    results = Results(request.out, origin.source)
    amend = partial(corrected, request.out, origin=origin)
    row, edited = results.put(page, origin, seconds, again, amend)
    return PageResult(row, edited, store(request, results, origin, [row]) if alone else None)


def read_small_files(request: Request, files: Sequence[File]) -> list[PageResult]:
    """`read_page` for new files of one page, a step at a time.

    A word is read so quickly that the other steps would always meet a cold cache.
    """
    pages = []
    for file in files:
        page, seconds = _read(request, file, 1)
        page = replace(corrected(request.out, page, file.origin), scan=None)  # Frees its pixels.
        pages.append((Results(request.out, file.origin.source), page, file.origin, seconds))
    written = [(each, each.put(page, origin, seconds)) for each, page, origin, seconds in pages]
    return [
        PageResult(row, edited, store(request, results, row, [row]))
        for results, (row, edited) in written
    ]


def _read(request: Request, file: File, number: int) -> tuple[Page, float]:
    """The page, and the seconds that it took."""
    from digitize.api import pages
    from digitize.api.engines import engine_for

    source, engine, start = file.origin.source, engine_for(request.settings), time.perf_counter()
    log.debug("Reading %r, page %d", source, number)
    with _reading(file):
        document = _open(file.path, file.stamp, request.pdf_renderer)
        page = pages.read_page(document, number - 1, engine, source)
    seconds = time.perf_counter() - start
    log.debug("Read %r, page %d: %s, in %.2f s", source, number, page.status, seconds)
    return page, seconds


def store(request: Request, results: Results, origin: Origin, rows: Sequence[PageRow]) -> Stored:
    """Record a document's last rows, and link its pages to each other."""
    edited = results.commit(rows, link=True)
    restore_roles(results, origin.sha256 or "")
    outdated = results.outdated_exports(parse_formats(request.formats))
    if outdated and _all_failed(rows) and _all_failed(results.rows()):
        outdated = []
    return Stored(results.stamp(), outdated, edited)


def export(results: Results, formats: Sequence[str]) -> None:
    from digitize.export.exports import export_document

    log.debug("Exporting %r as %s", results.source, ", ".join(formats))
    export_document(results, formats)


def export_forms(out: Path) -> None:
    from digitize.export.exports import export_collection

    export_collection(out)


def _placed(request: Request, file: File, sha256: str | None) -> tuple[Document, Results]:
    origin, results, retired, moved_from = place(request.out, replace(file.origin, sha256=sha256))
    return Document(file._replace(origin=origin), retired=retired, renamed_from=moved_from), results


def _all_failed(rows: Sequence[PageRow]) -> bool:
    return all(row.status == "failed" for row in rows)


def _keep(file: File, target: Path) -> None:
    if target.exists() and target.stat().st_size == file.stamp.size:
        return
    with replacing(target) as temporary:
        with _reading(file):
            original = file.path.open("rb")
        with original, temporary.open("wb") as copy:
            shutil.copyfileobj(original, copy)
        file.stamp.check(file.path)


@lru_cache(maxsize=1)
def _open(path: Path, _stamp: Stamp, pdf_renderer: PdfRenderer) -> "documents.Document":
    """Kept open, since opening a long PDF or TIFF for each page would cost more than the page."""
    from digitize.ingest.documents import open_document

    return open_document(path, pdf_renderer)


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        with blaming_the_file():
            yield
    finally:
        file.stamp.check(file.path)
