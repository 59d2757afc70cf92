"""Open a PDF twice: with PDFium, which draws it, and with qpdf, which shows its structure."""

import io
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO

import pikepdf
import pypdfium2 as pdfium
from pypdfium2 import raw

from digitize.errors import UnreadableError
from digitize.ingest.borrowed import quietly


def open_both(path: Path, stack: ExitStack) -> tuple[pdfium.PdfDocument, pikepdf.Pdf | None]:
    """The second is None if qpdf gives up, since PDFium repairs more. `stack` closes them."""
    viewer = _viewer(stack.enter_context(path.open("rb")), stack)
    try:
        with quietly:
            pdf = stack.enter_context(pikepdf.open(stack.enter_context(path.open("rb"))))
        count = len(pdf.pages)
    except pikepdf.PdfError:
        return viewer, None
    if count > len(viewer):  # PDFium believes a count of pages that is too low.
        pages = list(pdf.pages)
        for page in pages:
            page.Parent = pdf.Root.Pages
        pdf.Root.Pages.Kids, pdf.Root.Pages.Count = [page.obj for page in pages], count
        pdf.save(mended := io.BytesIO())
        viewer = _viewer(mended, stack)
    return viewer, pdf


def _viewer(file: BinaryIO, stack: ExitStack) -> pdfium.PdfDocument:
    try:
        return stack.enter_context(closing(pdfium.PdfDocument(file)))
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableError("the PDF needs a password") from error
        raise UnreadableError(f"the PDF is damaged or cut short: {error}") from error
