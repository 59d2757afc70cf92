"""Open any readable file as a sequence of pages."""

from contextlib import closing
from pathlib import Path
from typing import Protocol

from PIL import Image

from digitize.errors import UnreadableError
from digitize.ingest.failures import blaming_the_file
from digitize.ingest.formats import identify
from digitize.ingest.images import ImageDocument
from digitize.ingest.scan import Scan
from digitize.ingest.text import TextLayer


class Document(Protocol):
    def __len__(self) -> int: ...

    def scan(self, index: int) -> Scan: ...

    def text(self, index: int, scan: Scan) -> TextLayer | None:
        """What the file itself says of the page that gave this scan, if anything."""
        ...

    def picture(self, index: int, longest: int) -> Image.Image:
        """The page in colour, for people to look at, at about this size or larger."""
        ...

    def embedded_image(self, index: int) -> bytes | None:
        """A JPEG or TIFF file of a PDF's page, where it stores one that is all that it shows."""
        ...

    def close(self) -> None: ...


def open_document(path: Path, pdf_renderer: str = "pdfium") -> Document:
    with blaming_the_file("the file could not be opened"):
        kind, readable = identify(path)
        if kind is None:
            empty = not path.stat().st_size
            raise UnreadableError(
                "the file is empty" if empty else "the file is not an image or a PDF"
            )
        if not readable:
            raise UnreadableError(
                f"the file is {kind}, which cannot be read: convert it to PDF or TIFF"
            )
        if kind != "PDF":
            return ImageDocument(path, kind)
        from digitize.ingest.pdfs import PdfDocument

        return PdfDocument(path, pdf_renderer)


def load_scan(path: Path, index: int = 0, pdf_renderer: str = "pdfium") -> Scan:
    with closing(open_document(path, pdf_renderer)) as document:
        return document.scan(index)
