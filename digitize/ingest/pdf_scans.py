"""The scan that lies at the bottom of a PDF page, where we can decode it faster than PDFium.

PDFium decodes in colour, and a layered scan's ink as finely as the mask that shapes it. It also
says nothing of damage, so that what it draws must be decoded a second time to be checked.
"""

import io
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple, cast

import cv2
import numpy as np
import pikepdf
import pypdfium2 as pdfium

from digitize.arrays import Array
from digitize.ingest.pdf_bitmaps import draw, page_showing
from digitize.ingest.pdf_shown import ROUNDING, Shown, is_bare, to_pixels
from digitize.ingest.pdf_streams import (
    Size,
    filters_of,
    ink_mask,
    is_opaque,
    plain_grey,
    plain_jpeg,
    size_of,
)
from digitize.ingest.pdf_structure import Parts

#: An image of more than this many pages' area is mostly cropped away, and is left to PDFium.
LARGEST = 2
#: The ink's tone is decoded this many times more coarsely than its shape.
TONE_STEP = 8
#: A paler tone may have paper mixed into it, and is left to PDFium.
PALEST_INK = 110
#: A mask that is solid over this share of the page's length may hold a picture, and not just ink.
WIDEST_STROKE = 0.015


class Underlay(NamedTuple):
    """The page with only its first few objects drawn."""

    pixels: Array
    objects: int


class _Place(NamedTuple):
    """Where an image lies among the page's pixels, and how it is turned to lie there."""

    left: float
    top: float
    #: Its width and height there, before it is turned.
    size: tuple[float, float]
    transposed: bool
    #: 1 or -1, for its rows and then its columns, once it is transposed.
    steps: tuple[int, int]


def underlay_of(
    page: pdfium.PdfPage, shown: Sequence[Shown], parts: Parts, size: Size
) -> Underlay | None:
    """Raises `DamageError` for damage in any of the page's parts."""
    layers = [layer for item in shown[:2] if (layer := _layer(page, item, parts, size))]
    if not layers or layers[0][0] is not shown[0] or not is_opaque(layers[0][1]):
        parts.check()
        return None
    (_, paper, place), *over = layers
    grey = plain_grey(paper)
    parts.check(but=None if grey is None else paper)
    for _, image, other_place in over:
        if _is_same(place, other_place) and (ink := _ink_of(image, _rounded(place.size))):
            if grey is None:
                grey = _alone(paper, min(size_of(paper), _rounded(place.size)))
            return Underlay(_laid(_inked(grey, *ink), place, size), 2)
    return None if grey is None else Underlay(_laid(grey, place, size), 1)


def embedded_file(page: pdfium.PdfPage, item: Shown, parts: Parts) -> bytes | None:
    """The image as a JPEG or TIFF file, if it is a JPEG or a fax that just fills the page."""
    size = item.size()
    if not (layer := _layer(page, item, parts, size)) or not is_opaque(stream := layer[1]):
        return None
    if not _is_same(layer[2], _Place(0, 0, size, False, (1, 1))):
        return None
    if filters_of(stream)[-1:] != ["/CCITTFaxDecode"]:
        return plain_jpeg(stream)
    pikepdf.PdfImage(cast(pikepdf.Stream, stream)).extract_to(stream=(file := io.BytesIO()))
    return file.getvalue()


def _layer(
    page: pdfium.PdfPage, item: Shown, parts: Parts, size: Size
) -> tuple[Shown, pikepdf.Object, _Place] | None:
    """Only for an image that is drawn plainly, with its sides along the page's."""
    if parts.optional or not is_bare(item, page):
        return None
    matrix = item.matrix().multiply(to_pixels(page, *size))
    a, b, c, d, _, _ = matrix.get()
    transposed = abs(b) > abs(a)
    width, height, *slants = map(abs, (b, c, a, d) if transposed else (a, d, b, c))
    if max(slants) >= 1 or min(width, height) < 1 or width * height > LARGEST * size[0] * size[1]:
        return None
    # An image's first row is at the top of its own space, whose y runs upwards.
    down, across = (b, -c) if transposed else (-d, a)
    steps = 1 if down > 0 else -1, 1 if across > 0 else -1
    left, top, _, _ = matrix.on_rect(0, 0, 1, 1)
    stream = parts.stream_of(item)
    place = _Place(left, top, (width, height), transposed, steps)
    return None if stream is None else (item, stream, place)


def _is_same(one: _Place, other: _Place) -> bool:
    apart = np.subtract((one.left, one.top, *one.size), (other.left, other.top, *other.size))
    turned_alike = (one.transposed, one.steps) == (other.transposed, other.steps)
    return turned_alike and bool(np.abs(apart).max() <= ROUNDING)


def _ink_of(image: pikepdf.Object, size: Size) -> tuple[Array, Array] | None:
    """Its tone, and how much of each pixel it covers, if the image is a mask of dark strokes."""
    if (mask := ink_mask(image)) is None:
        return None
    # PDFium smooths a mask several times more slowly than OpenCV does.
    cover = _resized(_alone(mask, min(size_of(mask), (2 * size[0], 2 * size[1])), exact=True), size)
    if "/SMask" not in image:  # A stencil is drawn black where it lets the image through.
        cover = ~cover
    coarse = np.ascontiguousarray(cover[::TONE_STEP, ::TONE_STEP])
    stroke = max(1, round(WIDEST_STROKE * max(coarse.shape)))
    if cv2.erode(coarse, np.ones((stroke, stroke), np.uint8)).any():
        return None
    tone = _alone(image, (coarse.shape[1], coarse.shape[0]))
    if cv2.mean(tone, coarse)[0] > PALEST_INK:
        return None
    return cv2.erode(tone, None), cover  # Or a dot would be paled by what lies around it.


def _inked(paper: Array, tone: Array, cover: Array) -> Array:
    paper, tone = (_resized(layer, (cover.shape[1], cover.shape[0])) for layer in (paper, tone))
    return cv2.add(
        cv2.multiply(paper, ~cover, scale=1 / 255), cv2.multiply(tone, cover, scale=1 / 255)
    )


def _alone(image: pikepdf.Object, size: Size, exact: bool = False) -> Array:
    """Without its mask."""
    with pikepdf.new() as pdf:
        copy = pdf.copy_foreign(image)
        for key in {"/SMask", "/Mask"} & copy.keys():
            del copy[key]
        with closing(page_showing(pdf, copy)) as viewer:
            return draw(viewer[0], size, exact)


def _laid(grey: Array, place: _Place, size: Size) -> Array:
    if np.abs(np.subtract(grey.shape[::-1], place.size)).max() > ROUNDING:
        grey = _resized(grey, _rounded(place.size))
    grey = (cv2.transpose(grey) if place.transposed else grey)[:: place.steps[0], :: place.steps[1]]
    (width, height), x, y = size, round(place.left), round(place.top)
    seen = grey[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
    if seen.shape == (height, width):
        return np.ascontiguousarray(seen)
    paper = np.full((height, width), 255, np.uint8)
    paper[max(y, 0) :, max(x, 0) :][: seen.shape[0], : seen.shape[1]] = seen
    return paper


def _resized(grey: Array, size: Size) -> Array:
    if grey.shape[::-1] == size:
        return grey
    shrinks = size[0] + ROUNDING < grey.shape[1]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def _rounded(size: tuple[float, float]) -> Size:
    return round(size[0]), round(size[1])
