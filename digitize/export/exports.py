"""Write a document's exports from its stored results, without reading its pages again."""

from collections.abc import Collection, Iterator

from digitize.atomic import write_bytes
from digitize.export.markup import alto, hocr
from digitize.output.originals import find_original
from digitize.output.store import Results
from digitize.page import Page

_BY_PAGE = {"hocr": (hocr, "hocr"), "alto": (alto, "xml")}


def export_document(results: Results, formats: Collection[str]) -> None:
    rows = [row for row in results.rows() if row.page]
    if not rows:
        return
    if "txt" in formats:
        write_bytes(results.whole("txt"), "\f".join(row.text or "" for row in rows).encode())

    def pages() -> Iterator[Page]:
        """Each is loaded once, and written as XML on its way to the PDF."""
        for row in rows:
            if row.status != "failed":
                page = results.page(row)
                for kind in _BY_PAGE.keys() & set(formats):
                    write, ending = _BY_PAGE[kind]
                    write_bytes(
                        results.folder(kind) / f"{row.page:04}.{ending}", write(page, row).encode()
                    )
                yield page

    stream = pages()
    try:
        if "pdf" in formats:
            from digitize.export.pdf import write_searchable

            write_searchable(find_original(results.out, rows[0]), stream, results.whole("pdf"))
    finally:
        if _BY_PAGE.keys() & set(formats):
            for _ in stream:
                pass
