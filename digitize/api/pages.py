"""Read one page of an open document. Every interface reads through here."""

from dataclasses import replace

from digitize.api.engines import PageReader
from digitize.ingest.documents import Document
from digitize.ingest.failures import blaming_the_file
from digitize.page import Page


def read_page(document: Document, index: int, engine: PageReader, source: str) -> Page:
    """`index` counts from 0. Whatever goes wrong with the page is an `UnreadableError`."""
    with blaming_the_file():
        scan = document.scan(index)
        page = engine.read(scan, source, index + 1)
        if engine.takes_own_text and (layer := document.text(index, scan)):
            from digitize.api.pdf_words import with_own_text

            page = with_own_text(page, layer)
    return replace(page, scan=lambda: scan.pixels)
