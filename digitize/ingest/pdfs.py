"""PDF pages, always from their pixels: Devanagari text layers are so often junk."""

import ctypes
import io
import math
from contextlib import closing
from pathlib import Path

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest.scan import Scan, check_size, is_square

DRAWN_DPI, A4_PIXELS = 300, 3508
#: A page that is not a plain scan is drawn with its longer side within these many pixels,
#: whatever size it claims to be.
SHORTEST, LONGEST = 1500, 12_000
#: An image over this share of the page is the page's scan.
SCAN_SHARE = 0.4
#: A scan in layers of JPEG 2000 decodes four times as fast at just under half its size. It is
#: drawn so if that leaves this share of the usual resolution, and this many pixels of length.
HALF, FINE_ENOUGH, LONG_ENOUGH = 0.4995, 0.9, 2400


#: A JPEG whose end is within this many bytes of its stream's is whole, and is not decoded twice.
LONGEST_PADDING, _JPEG_END = 256, b"\xff\xd9"


class PdfDocument:
    def __init__(self, path: Path, renderer: str) -> None:
        self._path, self._renderer = path, renderer
        try:
            self._pdf = pdfium.PdfDocument(path.open("rb"), autoclose=True)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("the PDF needs a password") from error
            raise UnreadableError(f"the PDF is damaged or cut short: {error}") from error
        self._units: list[float] | None = None

    def __len__(self) -> int:
        return len(self._pdf)

    def close(self) -> None:
        self._pdf.close()

    def scan(self, index: int) -> Scan:
        try:
            with closing(self._pdf[index]) as page:
                shown = shown_objects(page)
                unit = self._unit(index)
                scale, exact = _scale(page, shown, unit)
                width, height = (max(1, round(side * scale)) for side in page.get_size())
                check_size(width, height)
                if self._renderer == "poppler":
                    grey = self._poppler(index, max(width, height))
                else:
                    grey = _draw(page, width, height, exact)
                blank = grey[::8, ::8].min() == 255
                for image in shown:
                    if isinstance(image, pdfium.PdfImage):
                        _check_image(image, blank)
        except pdfium.PdfiumError as error:
            raise UnreadableError(f"the page is damaged: {error}") from error
        return Scan(grey, grey.shape[1], grey.shape[0], scale * 72 / unit)

    def picture(self, index: int, longest: int) -> Image.Image:
        try:
            with closing(self._pdf[index]) as page:
                picture: Image.Image = page.render(longest / max(page.get_size())).to_pil()
        except pdfium.PdfiumError as error:
            raise UnreadableError(f"the page is damaged: {error}") from error
        return picture

    def _unit(self, index: int) -> float:
        """The page's UserUnit, which PDFium neither applies nor reports."""
        if self._units is None:
            try:
                with self._path.open("rb") as file, pikepdf.open(file) as pdf:
                    self._units = [float(page.obj.get("/UserUnit", 1)) for page in pdf.pages]
            except pikepdf.PdfError:  # PDFium repairs more than qpdf does.
                self._units = []
        return max(self._units[index], 0.01) if len(self._units) == len(self) else 1.0

    def _poppler(self, index: int, longest: int) -> Array:
        from pdf2image import convert_from_path

        page = index + 1
        images = convert_from_path(
            self._path.absolute(),
            first_page=page,
            last_page=page,
            size=longest,
            grayscale=True,
            use_cropbox=True,
        )
        if not images:
            raise UnreadableError("Poppler could not draw the page")
        return np.asarray(images[0])


def shown_objects(page: pdfium.PdfPage) -> list[pdfium.PdfObject]:
    """What the page draws, less the invisible text of an earlier OCR."""
    return [
        item
        for item in page.get_objects()
        if item.type != raw.FPDF_PAGEOBJ_FORM
        and not (
            item.type == raw.FPDF_PAGEOBJ_TEXT
            and raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        )
    ]


def _check_image(image: pdfium.PdfImage, blank: bool) -> None:
    """PDFium draws what it can of a damaged image, and says nothing."""
    if blank:
        image.get_bitmap().close()
    jpeg = bytes(image.get_data()) if image.get_filters() == ["DCTDecode"] else _JPEG_END
    if _JPEG_END not in jpeg[-LONGEST_PADDING:]:
        try:
            Image.open(io.BytesIO(jpeg + b"\0" * 8), formats=["JPEG"]).load()
        except OSError as error:
            raise UnreadableError(f"the page's image is damaged or cut short: {error}") from error


def _scale(page: pdfium.PdfPage, shown: list[pdfium.PdfObject], unit: float) -> tuple[float, bool]:
    """Pixels for each unit of the page, and whether those are one image's own pixels."""
    width, height = page.get_size()
    longest = max(width, height)
    drawn = min(max(DRAWN_DPI / 72 * unit, SHORTEST / longest), LONGEST / longest)
    images = [item for item in shown if isinstance(item, pdfium.PdfImage)]
    scans = [scan for image in images if (scan := _as_scan(image, width * height))]
    if not scans:
        return drawn, False
    own, square = max(scans)
    if len(shown) == 1 and not raw.FPDFPage_GetAnnotCount(page):
        return own, square
    fine = own * HALF > max(FINE_ENOUGH * drawn, LONG_ENOUGH / longest)
    if fine and any("JPXDecode" in image.get_filters() for image in images):
        return min(own * HALF, LONGEST / longest), False
    # Whatever lies over the scan is drawn at least as finely as an A4 page would be.
    return max(min(own, LONGEST / longest), min(drawn, A4_PIXELS / longest)), False


def _as_scan(image: pdfium.PdfImage, page_area: float) -> tuple[float, bool] | None:
    """If it is large enough: its pixels for each unit, and whether they are square and upright."""
    check_size(*image.get_px_size())
    matrix, holder = image.get_matrix(), image.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    sides = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    if sides[0] * sides[1] <= SCAN_SHARE * page_area:
        return None
    across, down = (px / side for px, side in zip(image.get_px_size(), sides, strict=True))
    return max(across, down), is_square(across, down) and matrix.a * matrix.b == 0


def _draw(page: pdfium.PdfPage, width: int, height: int, exact: bool) -> Array:
    """Draw even a lone image, so that its masks, clipping and rotation hold as in a viewer."""
    grey = np.full((height, -(-width // 4) * 4), 255, np.uint8)
    bitmap = raw.FPDFBitmap_CreateEx(
        width, height, raw.FPDFBitmap_Gray, ctypes.c_void_p(grey.ctypes.data), grey.shape[1]
    )
    flags = raw.FPDF_ANNOT | (raw.FPDF_RENDER_NO_SMOOTHIMAGE if exact else 0)
    raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, flags)
    raw.FPDFBitmap_Destroy(bitmap)
    return grey[:, :width]
