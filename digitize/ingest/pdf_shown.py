"""The objects that a PDF page shows, and where they lie."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from digitize.errors import UnreadableError

TEXT, IMAGE = raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE
#: An image that comes within this share of the page's length of every edge hides all under it.
NEAR_EDGE = 0.01
#: Sizes that differ by this many pixels are one, rounded two ways.
ROUNDING = 1.5


class Shown(NamedTuple):
    """A page has thousands, for which pypdfium2's own wrappers are slow."""

    handle: Any
    kind: int
    #: From the space of the form that holds it, if one does, to the page's.
    outward: pdfium.PdfMatrix | None

    def matrix(self) -> pdfium.PdfMatrix:
        """From its own space to the page's."""
        raw.FPDFPageObj_GetMatrix(self.handle, own := raw.FS_MATRIX())
        matrix = pdfium.PdfMatrix.from_raw(own)
        return matrix if self.outward is None else matrix.multiply(self.outward)

    def bounds(self) -> tuple[float, ...]:
        """Left, bottom, right and top, in the page's space."""
        edges = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(self.handle, *edges)
        own = tuple([edge.value for edge in edges])
        return own if self.outward is None else self.outward.on_rect(*own)

    def size(self) -> tuple[int, int]:
        """An image's pixels."""
        width, height = ctypes.c_uint(), ctypes.c_uint()
        raw.FPDFImageObj_GetImagePixelSize(self.handle, width, height)
        return width.value, height.value

    def clips(self) -> list[list[tuple[float, float]]]:
        """The points of each path that clips it."""
        clip, x, y = raw.FPDFPageObj_GetClipPath(self.handle), ctypes.c_float(), ctypes.c_float()
        paths = []
        for path in range(raw.FPDFClipPath_CountPaths(clip)):
            points = []
            for point in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
                segment = raw.FPDFClipPath_GetPathSegment(clip, path, point)
                raw.FPDFPathSegment_GetPoint(segment, x, y)
                points.append((x.value, y.value))
            paths.append(points)
        return [points for points in paths if points]


def shown_objects(page: pdfium.PdfPage) -> list[Shown]:
    """What the page draws, in order, less the invisible text of an earlier OCR."""
    if (count := raw.FPDFPage_CountObjects(page)) < 0:
        raise UnreadableError("the page is damaged: its content cannot be read")
    return list(_within([raw.FPDFPage_GetObject(page.raw, n) for n in range(count)], None))


def _within(handles: list[Any], outward: pdfium.PdfMatrix | None) -> Iterator[Shown]:
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            count = raw.FPDFFormObj_CountObjects(handle)
            held = [raw.FPDFFormObj_GetObject(handle, n) for n in range(count)]
            yield from _within(held, Shown(handle, kind, outward).matrix())
        elif not (kind == TEXT and is_invisible(handle)):
            yield Shown(handle, kind, outward)


def is_invisible(text: object) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def to_pixels(page: pdfium.PdfPage, width: int, height: int) -> pdfium.PdfMatrix:
    """From the page's own space to the pixels of the page as a viewer shows it."""
    left, bottom, right, top = page.get_bbox()
    centred = pdfium.PdfMatrix().translate(-(left + right) / 2, -(bottom + top) / 2)
    turned = centred.scale(1 / (right - left), 1 / (top - bottom)).rotate(page.get_rotation())
    return turned.scale(width, -height).translate(width / 2, height / 2)


def covers(image: Shown, page: pdfium.PdfPage) -> bool:
    slack = NEAR_EDGE * max(page.get_size())
    return is_bare(image, page) and _holds(image.bounds(), page.get_bbox(), slack)


def is_bare(item: Shown, page: pdfium.PdfPage) -> bool:
    """Whether it is an image that is neither blended with the page, nor clipped within it."""
    if item.kind != IMAGE or item.outward or raw.FPDFPageObj_HasTransparency(item.handle):
        return False
    bounds, box = item.bounds(), page.get_bbox()
    seen = (*np.maximum(bounds, box)[:2], *np.minimum(bounds, box)[2:])
    slack = ROUNDING * (bounds[2] - bounds[0]) / max(item.size()[0], 1)
    return all(
        len({x for x, _ in path}) == len({y for _, y in path}) == 2
        and len(set(path)) == 4
        and _holds((*np.min(path, 0), *np.max(path, 0)), seen, slack)
        for path in item.clips()
    )


def _holds(outer: Sequence[float], inner: Sequence[float], slack: float) -> bool:
    return bool((np.subtract(outer, inner) * (1, 1, -1, -1)).max() <= slack)
