"""PDF pages: their pixels, and whatever text the file holds for them."""

import io
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from digitize.errors import UnreadableError
from digitize.ingest import damage
from digitize.ingest.failures import blaming_the_file
from digitize.ingest.pdf_drawing import Drawing, choose_scale, draw_with_poppler
from digitize.ingest.pdf_fields import Undrawn, undrawn_text
from digitize.ingest.pdf_objects import number
from digitize.ingest.pdf_opening import open_both
from digitize.ingest.pdf_scans import embedded_file
from digitize.ingest.pdf_shown import IMAGE, TEXT, Shown, covers, shown_objects, to_pixels
from digitize.ingest.pdf_structure import Parts, parts_of, refuse_wrappers
from digitize.ingest.scan import Scan, check_size
from digitize.ingest.text import Field, TextLayer
from digitize.page import Box

_DAMAGED = "the page is damaged"


@dataclass(frozen=True)
class _Scanned:
    """The last page scanned. It stays open only if it has text to give."""

    index: int
    drawing: Drawing | None
    has_words: bool
    fields: list[Undrawn]


class PdfDocument:
    def __init__(self, path: Path, renderer: str) -> None:
        self._path, self._renderer = path, renderer
        self._last: _Scanned | None = None
        self._sound: set[tuple[int, int]] = set()
        with ExitStack() as opened:
            self._viewer, pdf = open_both(path, opened)
            self._viewer.init_forms()
            if pdf is not None:
                refuse_wrappers(pdf)
            # Where the two disagree on the pages, qpdf is given each one as PDFium sees it.
            self._pdf = pdf if pdf is not None and len(pdf.pages) == len(self) else None
            self._sheets = [] if self._pdf is None else list(self._pdf.pages)
            self._repaired = self._pdf is None
            self._opened = opened.pop_all()

    def __len__(self) -> int:
        return len(self._viewer)

    def close(self) -> None:
        self._opened.close()

    def scan(self, index: int) -> Scan:
        self._forget()
        with blaming_the_file(_DAMAGED), ExitStack() as stack:
            page = self._viewer[index]
            closer = stack.enter_context(ExitStack())
            closer.callback(page.close)
            if min(page.get_size()) <= 0:
                raise UnreadableError("the page shows nothing: its CropBox lies outside it")
            pdf, sheet = self._sheet(index, stack)
            parts, shown = self._parts(sheet), shown_objects(page)
            self._check_complete(parts, sheet, shown)
            fields, unit = undrawn_text(pdf, sheet), _unit(sheet)
            scale, exact = choose_scale(page, shown, parts, unit)
            width, height = (max(1, round(side * scale)) for side in page.get_size())
            check_size(width, height)
            drawing = Drawing(page, shown)
            if self._renderer == "poppler":
                parts.check()
                grey = draw_with_poppler(self._path, index, max(width, height))
            else:
                _hide(page, fields)
                grey = drawing.whole(parts, (width, height), exact)
            has_words = _has_words(page, shown, parts)
            self._last = _Scanned(
                index, drawing if has_words or fields else None, has_words, fields
            )
            if self._last.drawing is not None:
                closer.pop_all()
        return Scan(grey, grey.shape[1], grey.shape[0], scale * 72 / unit)

    def text(self, index: int, scan: Scan) -> TextLayer | None:
        if self._last is None or self._last.index != index:
            self.scan(index)
        if self._last is None or (drawing := self._last.drawing) is None:
            return None
        from digitize.ingest.pdf_text import PdfText

        matrix, fields = to_pixels(drawing.page, scan.width, scan.height), []
        for field in self._last.fields:
            edges = np.clip(matrix.on_rect(*field.rectangle), 0, (scan.width, scan.height) * 2)
            box = Box(*edges.round().astype(int).tolist())
            if box.left < box.right and box.top < box.bottom:
                fields.append(Field(field.text, box, drawn=self._renderer == "poppler"))
        if not self._last.has_words:
            return TextLayer((), fields, list)
        text = PdfText(drawing, scan.width, scan.height)
        return TextLayer(text.words, fields, text.showing)

    def picture(self, index: int, longest: int) -> Image.Image:
        with blaming_the_file(_DAMAGED), closing(self._viewer[index]) as page:
            bitmap = page.render(longest / max(page.get_size()), rev_byteorder=True)
            picture: Image.Image = bitmap.to_pil()
        return picture

    def embedded_image(self, index: int) -> bytes | None:
        with blaming_the_file(_DAMAGED), ExitStack() as stack:
            page = stack.enter_context(closing(self._viewer[index]))
            if raw.FPDFPage_GetAnnotCount(page) or len(shown := shown_objects(page)) != 1:
                return None
            return embedded_file(page, shown[0], self._parts(self._sheet(index, stack)[1]))

    def _parts(self, sheet: pikepdf.Page) -> Parts:
        # A page that qpdf is given alone has object numbers of its own.
        return parts_of(sheet, set() if self._pdf is None else self._sound)

    def _forget(self) -> None:
        if self._last and self._last.drawing is not None:
            self._last.drawing.page.close()
        self._last = None

    def _sheet(self, index: int, stack: ExitStack) -> tuple[pikepdf.Pdf, pikepdf.Page]:
        if self._pdf is not None:
            return self._pdf, self._sheets[index]
        with closing(pdfium.PdfDocument.new()) as alone:
            alone.import_pages(self._viewer, [index])
            alone.save(file := io.BytesIO())
        pdf = stack.enter_context(pikepdf.open(file))
        return pdf, pdf.pages[0]

    def _check_complete(self, parts: Parts, sheet: pikepdf.Page, shown: list[Shown]) -> None:
        """A blank page needs no content, and a watermark may be deleted; but not by damage."""
        if not parts.incomplete:
            return
        if self._pdf is not None and not self._repaired:
            self._repaired = any("damaged" in warning for warning in self._pdf.get_warnings())
        if self._repaired or ("/Contents" in sheet.obj and not shown):
            raise damage.DamageError("a part of it is missing from the file")


def _unit(sheet: pikepdf.Page) -> float:
    """The page's UserUnit, which PDFium neither applies nor reports."""
    return max(number(sheet.obj.get("/UserUnit"), 1.0), 0.01)


def _hide(page: pdfium.PdfPage, fields: list[Undrawn]) -> None:
    """PDFium would draw some of these and not others, and no Devanagari rightly."""
    for field in fields:
        annotation = raw.FPDFPage_GetAnnot(page, field.index)
        raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFPage_CloseAnnot(annotation)


def _has_words(page: pdfium.PdfPage, shown: list[Shown], parts: Parts) -> bool:
    """Some scanners hide their OCR under the image, instead of making it invisible."""
    texts = [index for index, item in enumerate(shown) if item.kind == TEXT]
    return bool(texts) and not any(
        item.kind == IMAGE and parts.is_opaque(item.size()) and covers(item, page)
        for item in shown[texts[-1] :]
    )
