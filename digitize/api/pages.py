"""Read one page of an open document. Every interface reads through here."""

from digitize.api.engines import PageReader
from digitize.ingest.documents import Document
from digitize.ingest.failures import blaming_the_file
from digitize.page import Page


def read_page(document: Document, index: int, engine: PageReader, source: str) -> Page:
    """`index` counts from 0. Whatever goes wrong with the page is an `UnreadableError`."""
    with blaming_the_file():
        return engine.read(document.scan(index), source, index + 1)
