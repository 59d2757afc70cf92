"""Draw a PDF page: how finely, and with what."""

import ctypes
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest import damage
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
#: An image that comes within this share of the page's length of every edge hides all under it.
NEAR_EDGE = 0.01
#: Sizes that differ by this many pixels are one, rounded two ways.
ROUNDING = 1.5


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


def covers(image: pdfium.PdfObject, page: pdfium.PdfPage) -> bool:
    slack = NEAR_EDGE * max(page.get_size())
    return _is_bare(image, page) and _holds(image.get_bounds(), page.get_bbox(), slack)


def pixels_of(
    page: pdfium.PdfPage,
    shown: list[pdfium.PdfObject],
    parts: Parts,
    size: tuple[int, int],
    exact: bool,
) -> Array:
    """Raises `DamageError` where PDFium would draw what it could, and say nothing."""
    if exact and (grey := _lone_jpeg(page, shown[0], parts, size)) is not None:
        return grey
    parts.check()
    # Even a lone image is drawn, so that its masks, clipping and rotation hold as in a viewer.
    grey = draw(page, size, exact)
    if grey[::8, ::8].min() == 255:  # PDFium leaves out an image that it cannot decode.
        for image in shown:
            if isinstance(image, pdfium.PdfImage):
                image.get_bitmap().close()
    return grey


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


def _lone_jpeg(
    page: pdfium.PdfPage, image: pdfium.PdfObject, parts: Parts, size: tuple[int, int]
) -> Array | None:
    """Decoded straight to grey and laid on the page, which is much faster than drawing it."""
    (width, height), matrix = size, image.get_matrix()
    if not (matrix.a > 0 < matrix.d and matrix.b == matrix.c == 0 and _is_bare(image, page)):
        return None
    left, top, right, bottom = to_pixels(page, width, height).on_rect(*image.get_bounds())
    if not (jpeg := parts.plain_jpeg()) or (grey := damage.decode_jpeg(jpeg)) is None:
        return None
    grey = np.rot90(grey, -page.get_rotation() // 90)
    if np.abs(np.subtract(grey.shape, (bottom - top, right - left))).max() > ROUNDING:
        return None
    x, y = round(left), round(top)
    seen = grey[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
    paper = np.full((height, width), 255, np.uint8)
    paper[max(y, 0) :, max(x, 0) :][: seen.shape[0], : seen.shape[1]] = seen
    return paper


def _is_bare(image: pdfium.PdfObject, page: pdfium.PdfPage) -> bool:
    """Whether an image is neither blended with the page, nor clipped within it."""
    if image.container is not None or raw.FPDFPageObj_HasTransparency(image):
        return False
    bounds, box = image.get_bounds(), page.get_bbox()
    seen = (*np.maximum(bounds, box)[:2], *np.minimum(bounds, box)[2:])
    slack = ROUNDING * (bounds[2] - bounds[0]) / image.get_px_size()[0]
    return all(
        len({x for x, _ in path}) == len({y for _, y in path}) == 2
        and len(set(path)) == 4
        and _holds((*np.min(path, 0), *np.max(path, 0)), seen, slack)
        for path in _clips(image)
    )


def _holds(outer: Sequence[float], inner: Sequence[float], slack: float) -> bool:
    return bool((np.subtract(outer, inner) * (1, 1, -1, -1)).max() <= slack)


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
