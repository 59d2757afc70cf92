"""Grey pixels from PDFium."""

import ctypes
import io

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from pypdfium2 import raw

from digitize.arrays import Array


def draw(
    page: pdfium.PdfPage,
    size: tuple[int, int],
    exact: bool = False,
    part: tuple[int, int, int, int] | None = None,
    paper: Array | None = None,
) -> Array:
    """The page at `size`, or the `part` of that between a left, top, right and bottom.

    It is drawn on white, or on `paper` of that `size`. With `exact`, images are not smoothed.
    """
    left, top, right, bottom = part or (0, 0, *size)
    width, height = right - left, bottom - top
    grey = np.full((height, -(-width // 4) * 4), 255, np.uint8)
    if paper is not None:
        under = paper[top:bottom, left:right]
        grey[: under.shape[0], : under.shape[1]] = under
    bitmap = raw.FPDFBitmap_CreateEx(
        width, height, raw.FPDFBitmap_Gray, ctypes.c_void_p(grey.ctypes.data), grey.shape[1]
    )
    flags = raw.FPDF_ANNOT | (raw.FPDF_RENDER_NO_SMOOTHIMAGE if exact else 0)
    raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, *size, 0, flags)
    if page.formenv:  # A form's fields are drawn apart from its other annotations.
        raw.FPDF_FFLDraw(page.formenv, bitmap, page, -left, -top, *size, 0, flags)
    raw.FPDFBitmap_Destroy(bitmap)
    return grey[:, :width]


def page_showing(pdf: pikepdf.Pdf, image: pikepdf.Object) -> pdfium.PdfDocument:
    """Give an empty PDF one page, which its `image` fills."""
    page = pdf.add_blank_page(page_size=(72, 72))
    name = page.add_resource(image, pikepdf.Name.XObject)
    page.contents_add(f"72 0 0 72 0 0 cm {name} Do".encode())
    pdf.save(file := io.BytesIO(), compress_streams=False)
    return pdfium.PdfDocument(file)
