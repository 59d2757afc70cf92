"""A page's image as its scan stores it, where that is exactly what a viewer shows.

Copying it loses nothing, and costs a fiftieth of drawing and compressing the page.
"""

import io
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from PIL import ExifTags, Image, TiffTags
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from digitize.ingest.formats import identify

if TYPE_CHECKING:
    import pikepdf

_ENDINGS = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tif"}
#: Operators of a PDF's content that neither draw nor hide anything.
_HARMLESS = {"BT", "ET", "Tf", "Td", "TD", "Tm", "Tz", "Tc", "Tw", "TL", "Ts", "T*", "g", "rg"}
_INVISIBLE = 3
_TAG = ExifTags.Base
#: Those that say how a TIFF's strips are decoded and shown.
_TIFF_TAGS = {
    _TAG.ImageWidth, _TAG.ImageLength, _TAG.BitsPerSample, _TAG.SamplesPerPixel, _TAG.SampleFormat,
    _TAG.ExtraSamples, _TAG.PlanarConfiguration, _TAG.PhotometricInterpretation, _TAG.ColorMap,
    _TAG.Compression, _TAG.FillOrder, _TAG.Predictor, _TAG.T4Options, _TAG.T6Options,
    _TAG.JPEGTables, _TAG.YCbCrSubSampling, _TAG.ReferenceBlackWhite, _TAG.InterColorProfile,
    _TAG.RowsPerStrip, _TAG.StripByteCounts, _TAG.Orientation,
    _TAG.XResolution, _TAG.YResolution, _TAG.ResolutionUnit,
}  # fmt: skip


class StoredImages(ExitStack):
    def __init__(self, path: Path, pages: int) -> None:
        super().__init__()
        self._path, self._pages, self.kind = path, pages, identify(path)[0]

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
        if self.kind == "PDF":
            return _from_pdf(self._pdf.pages[index], size) if self._pdf_agrees else None
        if self.kind in _ENDINGS and self._pages == 1:
            return self._path.read_bytes()
        if self.kind == "TIFF" and self._tiff.n_frames == self._pages:
            return _from_tiff(self._tiff, self._file, index)
        return None

    @cached_property
    def _pdf(self) -> "pikepdf.Pdf":
        import pikepdf

        return self.enter_context(pikepdf.open(self._file))

    @cached_property
    def _pdf_agrees(self) -> bool:
        """A damaged file may be repaired to other pages than those that were read."""
        return len(self._pdf.pages) == self._pages

    @cached_property
    def _tiff(self) -> TiffImageFile:
        return TiffImageFile(self._file)

    @cached_property
    def _file(self) -> BinaryIO:
        return self.enter_context(self._path.open("rb"))


def _is_plain(image: Image.Image) -> bool:
    # Asked for its tags, a PNG decodes itself to look for more at its end.
    turned = Image.Image.getexif(image).get(_TAG.Orientation, 1) != 1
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
    image = pikepdf.PdfImage(cast(pikepdf.Stream, stream))
    masked = image.image_mask or any(key in stream for key in ("/SMask", "/Mask", "/OC"))
    if (
        masked
        or image.size != size
        or image.filters[-1:] not in (["/DCTDecode"], ["/CCITTFaxDecode"])
    ):
        return None
    image.extract_to(stream=(file := io.BytesIO()))
    return file.getvalue()


def _from_tiff(tiff: TiffImageFile, source: BinaryIO, index: int) -> bytes | None:
    """One page of many, whose strips go into a file of their own as they are."""
    tiff.seek(index)
    tags, kept = tiff.tag_v2, ImageFileDirectory_v2(prefix=tiff.tag_v2.prefix)
    if _TAG.StripOffsets not in tags or tiff.info["compression"] == "tiff_jpeg":  # The old kind.
        return None
    for code in _TIFF_TAGS & tags.keys():
        kept[code], kept.tagtype[code] = tags[code], tags.tagtype[code]
    # Pillow counts these from the end of the directory that it writes.
    kept[_TAG.StripOffsets] = (0, *accumulate(tags[_TAG.StripByteCounts][:-1]))
    kept.tagtype[_TAG.StripOffsets] = kept.tagtype[_TAG.StripByteCounts] = TiffTags.LONG
    kept.save(file := io.BytesIO())
    for start, length in zip(tags[_TAG.StripOffsets], tags[_TAG.StripByteCounts], strict=True):
        source.seek(start)
        file.write(source.read(length))
    return file.getvalue()
