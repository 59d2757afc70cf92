"""Write a document's exports from its stored results, without reading its pages again."""

from collections import deque
from collections.abc import Collection, Iterator

from digitize.atomic import write_bytes
from digitize.export.markup import alto, hocr
from digitize.page import Page
from digitize.store.originals import find_original
from digitize.store.results import UNFINISHED, Results
from digitize.store.tables import PageRow

_BY_PAGE = {"hocr": (hocr, "hocr"), "alto": (alto, "xml")}


def export_document(results: Results, formats: Collection[str]) -> None:
    rows = [row for row in results.rows() if row.page]
    if not rows:
        return
    if "txt" in formats:
        write_bytes(results.whole("txt"), "\f".join(row.text or "" for row in rows).encode())
    by_page = [kind for kind in _BY_PAGE if kind in formats]
    pages = _writing_each(results, rows, by_page)
    try:
        if "pdf" in formats:
            from digitize.export.pdf import write_searchable

            write_searchable(find_original(results.out, rows[0]), pages, results.whole("pdf"))
    finally:
        if by_page:  # These need no scan, so they are written even if the PDF was not.
            deque(pages, maxlen=0)


def _writing_each(results: Results, rows: list[PageRow], kinds: list[str]) -> Iterator[Page]:
    """Load each page once, and write it as XML on its way to the PDF."""
    for kind in kinds:
        results.folder(kind).mkdir(parents=True, exist_ok=True)
        (results.folder(kind) / UNFINISHED).touch()
    for row in (row for row in rows if row.status != "failed"):
        page = results.page(row)
        for kind in kinds:
            write, ending = _BY_PAGE[kind]
            write_bytes(results.folder(kind) / f"{row.page:04}.{ending}", write(page, row).encode())
        yield page
    for kind in kinds:
        (results.folder(kind) / UNFINISHED).unlink()
