"""Draw a PDF page: how finely, and with what."""

import ctypes
import math
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest.pdf_structure import Parts
from digitize.ingest.scan import check_size, is_square

DRAWN_DPI = 300
#: The length of an A4 page at that resolution.
A4_PIXELS = 3508
#: A page that is not a plain scan is drawn at least this many pixels long, whatever it claims.
SHORTEST = 1500
#: And at most this many.
LONGEST = 12_000
#: An image over this share of the page is the page's scan.
SCAN_SHARE = 0.4
#: A scan in layers of JPEG 2000 decodes four times as fast at just under half its size.
HALF = 0.4995
#: It is drawn so if that leaves this share of the usual resolution.
FINE_ENOUGH = 0.9
#: And this many pixels of length.
LONG_ENOUGH = 2400
#: A clipping path of more points than a rectangle's gives an image a shape of its own.
RECTANGLE_POINTS = 5


def shown_objects(page: pdfium.PdfPage) -> list[pdfium.PdfObject]:
    """What the page draws, less the invisible text of an earlier OCR."""
    return [
        item
        for item in page.get_objects()
        if item.type != raw.FPDF_PAGEOBJ_FORM
        and not (item.type == raw.FPDF_PAGEOBJ_TEXT and is_invisible(item))
    ]


def is_invisible(text: object) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def choose_scale(
    page: pdfium.PdfPage, shown: list[pdfium.PdfObject], parts: Parts, unit: float
) -> tuple[float, bool]:
    """Pixels for each unit of the page, and whether those are one image's own pixels."""
    width, height = page.get_size()
    longest = max(width, height)
    drawn = min(max(DRAWN_DPI / 72 * unit, SHORTEST / longest), LONGEST / longest)
    images = [item for item in shown if isinstance(item, pdfium.PdfImage)]
    scans = [scan for image in images if (scan := _as_scan(image, parts, width * height))]
    if not scans:
        return drawn, False
    own, square = max(scans)
    shaped = any(len(path) > RECTANGLE_POINTS for path in _clips(shown[0]))
    if len(shown) == 1 and not shaped and not raw.FPDFPage_GetAnnotCount(page):
        return own, square
    fine = own * HALF > max(FINE_ENOUGH * drawn, LONG_ENOUGH / longest)
    if fine and any("JPXDecode" in image.get_filters() for image in images):
        return min(own * HALF, LONGEST / longest), False
    # Whatever lies over the scan is drawn at least as finely as an A4 page would be.
    return max(min(own, LONGEST / longest), min(drawn, A4_PIXELS / longest)), False


def covers(image: pdfium.PdfObject, page: pdfium.PdfPage, slack: float) -> bool:
    """Whether an image fills the page, unclipped and unblended, to within `slack` units."""
    if image.container is not None or raw.FPDFPageObj_HasTransparency(image):
        return False
    box = np.array(page.get_bbox())
    for path in _clips(image):
        spare = np.concatenate([box[:2] - np.min(path, 0), np.max(path, 0) - box[2:]])
        if len(path) > RECTANGLE_POINTS or spare.min() < -slack:
            return False
    return bool(np.abs(image.get_bounds() - box).max() <= slack)


def draw(
    page: pdfium.PdfPage,
    size: tuple[int, int],
    exact: bool = False,
    part: tuple[int, int, int, int] | None = None,
) -> Array:
    """The page at `size`, or the `part` of that between a left, top, right and bottom."""
    left, top, right, bottom = part or (0, 0, *size)
    width, height = right - left, bottom - top
    grey = np.full((height, -(-width // 4) * 4), 255, np.uint8)
    bitmap = raw.FPDFBitmap_CreateEx(
        width, height, raw.FPDFBitmap_Gray, ctypes.c_void_p(grey.ctypes.data), grey.shape[1]
    )
    flags = raw.FPDF_ANNOT | (raw.FPDF_RENDER_NO_SMOOTHIMAGE if exact else 0)
    raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, *size, 0, flags)
    if page.formenv:  # A form's fields are drawn apart from its other annotations.
        raw.FPDF_FFLDraw(page.formenv, bitmap, page, -left, -top, *size, 0, flags)
    raw.FPDFBitmap_Destroy(bitmap)
    return grey[:, :width]


def draw_with_poppler(path: Path, index: int, longest: int) -> Array:
    from pdf2image import convert_from_path

    images = convert_from_path(
        path.absolute(),
        first_page=index + 1,
        last_page=index + 1,
        size=longest,
        grayscale=True,
        use_cropbox=True,
    )
    if not images:
        raise UnreadableError("Poppler could not draw the page")
    return np.asarray(images[0])


def to_pixels(page: pdfium.PdfPage, width: int, height: int) -> pdfium.PdfMatrix:
    """From the page's own space to the pixels of the page as a viewer shows it."""
    left, bottom, right, top = page.get_bbox()
    centred = pdfium.PdfMatrix().translate(-(left + right) / 2, -(bottom + top) / 2)
    turned = centred.scale(1 / (right - left), 1 / (top - bottom)).rotate(page.get_rotation())
    return turned.scale(width, -height).translate(width / 2, height / 2)


def _as_scan(image: pdfium.PdfImage, parts: Parts, page_area: float) -> tuple[float, bool] | None:
    """If it is large enough: its pixels for each unit, and whether they are square and upright."""
    size = parts.finest(image.get_px_size())
    check_size(*size)
    matrix, holder = image.get_matrix(), image.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    sides = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    if sides[0] * sides[1] <= SCAN_SHARE * page_area:
        return None
    across, down = (px / side for px, side in zip(size, sides, strict=True))
    return max(across, down), is_square(across, down) and matrix.a * matrix.b == 0


def _clips(item: pdfium.PdfObject) -> list[list[tuple[float, float]]]:
    """The points of each path that clips an object."""
    clip, x, y = raw.FPDFPageObj_GetClipPath(item), ctypes.c_float(), ctypes.c_float()
    paths = []
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        points = []
        for point in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, point), x, y)
            points.append((x.value, y.value))
        paths.append(points)
    return [points for points in paths if points]
