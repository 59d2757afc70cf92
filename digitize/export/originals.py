"""A page's image as its scan stores it, where that is exactly what a viewer shows.

Copying it loses nothing, and costs a fiftieth of drawing and compressing the page.
"""

import io
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import ExifTags, Image

from digitize.ingest.formats import identify

if TYPE_CHECKING:
    import pikepdf
    import tifffile

_ENDINGS = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tif"}
#: Operators of a PDF's content that neither draw nor hide anything.
_HARMLESS = {"BT", "ET", "Tf", "Td", "TD", "Tm", "Tz", "Tc", "Tw", "TL", "Ts", "T*", "g", "rg"}
_INVISIBLE = 3


class StoredImages(ExitStack):
    def __init__(self, path: Path, pages: int) -> None:
        super().__init__()
        self._path, self._pages, self._kind = path, pages, identify(path)[0]

    def get(self, index: int, size: tuple[int, int]) -> tuple[bytes, str] | None:
        """An image file of this size and its ending, or None if the page must be drawn."""
        # Whatever these libraries make of an odd file, the page can still be drawn.
        with suppress(Exception):
            if data := self._data(index, size):
                with Image.open(io.BytesIO(data), formats=list(_ENDINGS)) as image:
                    if image.size == size and _is_plain(image):
                        return data, _ENDINGS[image.format or ""]
        return None

    def _data(self, index: int, size: tuple[int, int]) -> bytes | None:
        if self._kind == "PDF":
            return _from_pdf(self._pdf.pages[index], size) if self._pdf_agrees else None
        if self._kind in _ENDINGS and self._pages == 1:
            return self._path.read_bytes()
        if self._kind == "TIFF" and len(self._tiff.pages) == self._pages:
            return _from_tiff(self._tiff, index)
        return None

    @cached_property
    def _pdf(self) -> "pikepdf.Pdf":
        import pikepdf

        return self.enter_context(pikepdf.open(self.enter_context(self._path.open("rb"))))

    @cached_property
    def _pdf_agrees(self) -> bool:
        """A damaged file may be repaired to other pages than those that were read."""
        return len(self._pdf.pages) == self._pages

    @cached_property
    def _tiff(self) -> "tifffile.TiffFile":
        import tifffile

        return self.enter_context(tifffile.TiffFile(self._path))


def _is_plain(image: Image.Image) -> bool:
    # Asked for its tags, a PNG decodes itself to look for more at its end.
    turned = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1) != 1
    return image.mode in ("1", "L", "P", "RGB") and not image.has_transparency_data and not turned


def _from_pdf(page: "pikepdf.Page", size: tuple[int, int]) -> bytes | None:
    """Its one JPEG or fax, if that fills the page and nothing lies over it."""
    import pikepdf

    if page.obj.get("/Annots") or page.obj.get("/Rotate") not in (None, 0):
        return None
    states, drawn = [(pikepdf.Matrix(), 0)], []
    for step in pikepdf.parse_content_stream(page):
        operator, (matrix, mode) = str(step.operator), states[-1]
        if operator == "q":
            states.append(states[-1])
        elif operator == "Q":
            states.pop()
        elif operator == "cm":
            states[-1] = pikepdf.Matrix(*map(float, step.operands)) @ matrix, mode
        elif operator == "Tr":
            states[-1] = matrix, int(step.operands[0])
        elif operator == "Do":
            drawn.append((page.obj.Resources.XObject[str(step.operands[0])], matrix))
        elif operator not in _HARMLESS and not (operator in ("Tj", "TJ") and mode == _INVISIBLE):
            return None
    if len(drawn) != 1:
        return None
    ((stream, matrix),) = drawn
    left, bottom, right, top = map(float, page.cropbox)
    filling = (right - left, 0, 0, top - bottom, left, bottom)
    pixel = (right - left) / size[0]
    if any(abs(have - want) > pixel for have, want in zip(matrix.shorthand, filling, strict=True)):
        return None
    image = pikepdf.PdfImage(stream)
    masked = image.image_mask or any(key in stream for key in ("/SMask", "/Mask", "/OC"))
    if (
        masked
        or image.size != size
        or image.filters[-1:] not in (["/DCTDecode"], ["/CCITTFaxDecode"])
    ):
        return None
    image.extract_to(stream=(file := io.BytesIO()))
    return file.getvalue()


def _from_tiff(tiff: "tifffile.TiffFile", index: int) -> bytes | None:
    """One page of a fax, whose strips go into a file of their own as they are."""
    import tifffile

    page, tag = tiff.pages[index].aspage(), ExifTags.Base
    if page.compression != tifffile.COMPRESSION.CCITTFAX4 or page.is_tiled:
        return None
    strips: Any = tiff.filehandle.read_segments(page.dataoffsets, page.databytecounts, sort=False)
    kept = [page.tags[code] for code in (tag.FillOrder, tag.Orientation) if code in page.tags]
    tifffile.imwrite(
        file := io.BytesIO(),
        (strip for strip, _ in strips),
        shape=page.shape,
        dtype=page.dtype,
        photometric=page.photometric,
        compression=page.compression,
        rowsperstrip=page.rowsperstrip,
        resolution=page.resolution,
        resolutionunit=page.resolutionunit,
        metadata=None,
        extratags=[(found.code, "H", 1, int(found.value), False) for found in kept],
    )
    return file.getvalue()
