"""Draw a PDF page: how finely, and with what."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest import damage
from digitize.ingest.pdf_bitmaps import draw
from digitize.ingest.pdf_scans import underlay_of
from digitize.ingest.pdf_shown import IMAGE, Shown
from digitize.ingest.pdf_streams import Size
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


@dataclass
class Drawing:
    """An open page, with what it shows."""

    page: pdfium.PdfPage
    shown: list[Shown]
    #: The scan, if we decoded it. PDFium then draws only what lies over it.
    underlay: Array | None = None

    def whole(self, parts: Parts, size: Size, exact: bool) -> Array:
        """Raises `DamageError` where PDFium would draw what it could, and say nothing."""
        self.underlay, count = underlay_of(self.page, self.shown, parts, size) or (None, 0)
        for item in self.shown[:count]:
            raw.FPDFPageObj_SetIsActive(item.handle, False)
        has_more = len(self.shown) > count or raw.FPDFPage_GetAnnotCount(self.page)
        grey = self.underlay
        if grey is None or has_more:
            grey = draw(self.page, size, exact, paper=grey)
        if grey[::8, ::8].min() == 255:  # PDFium leaves out an image that it cannot decode.
            for image in (item for item in self.shown if item.kind == IMAGE):
                if not (bitmap := raw.FPDFImageObj_GetBitmap(image.handle)):
                    raise damage.DamageError(damage.CORRUPT)
                raw.FPDFBitmap_Destroy(bitmap)
        return grey

    def part(self, size: Size, edges: tuple[int, int, int, int]) -> Array:
        """Of the page at `size`, what is between a left, top, right and bottom."""
        paper = None if self.underlay is None else cv2.resize(self.underlay, size)
        return draw(self.page, size, part=edges, paper=paper)


def choose_scale(
    page: pdfium.PdfPage, shown: list[Shown], parts: Parts, unit: float
) -> tuple[float, bool]:
    """Pixels for each unit of the page, and whether those are one image's own pixels."""
    width, height = page.get_size()
    longest = max(width, height)
    drawn = min(max(DRAWN_DPI / 72 * unit, SHORTEST / longest), LONGEST / longest)
    images = [item for item in shown if item.kind == IMAGE]
    finest = {size: parts.finest(size) for size in {image.size() for image in images}}
    scans = [scan for one in images if (scan := _as_scan(one, finest[one.size()], width * height))]
    if not scans:
        return drawn, False
    own, square = max(scans)
    shaped = any(len(path) > RECTANGLE_POINTS for path in shown[0].clips())
    if len(shown) == 1 and not shaped and not raw.FPDFPage_GetAnnotCount(page):
        return own, square
    fine = own * HALF > max(FINE_ENOUGH * drawn, LONG_ENOUGH / longest)
    if fine and parts.has_jpeg2000():
        return min(own * HALF, LONGEST / longest), False
    # Whatever lies over the scan is drawn at least as finely as an A4 page would be.
    return max(min(own, LONGEST / longest), min(drawn, A4_PIXELS / longest)), False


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


def _as_scan(image: Shown, size: Size, page_area: float) -> tuple[float, bool] | None:
    """If it is large enough: its pixels for each unit, and whether they are square and upright."""
    check_size(*size)
    matrix = image.matrix()
    sides = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    if sides[0] * sides[1] <= SCAN_SHARE * page_area:
        return None
    across, down = (px / side for px, side in zip(size, sides, strict=True))
    return max(across, down), is_square(across, down) and matrix.a * matrix.b == 0
