"""A page's image as its scan stores it, where that is exactly what a viewer shows.

Copying it loses nothing, and costs a fiftieth of drawing and compressing the page.
"""

import io
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image, TiffTags
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from digitize.ingest.documents import Document
from digitize.ingest.formats import identify

_ENDINGS = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tif"}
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
    def __init__(self, path: Path, document: Document) -> None:
        super().__init__()
        self._path, self._document, self.kind = path, document, identify(path)[0]

    def get(self, index: int, size: tuple[int, int]) -> tuple[bytes, str] | None:
        """An image file of this size and its ending, or None if the page must be drawn."""
        # Whatever these libraries make of an odd file, the page can still be drawn.
        with suppress(Exception):
            if data := self._data(index):
                with Image.open(io.BytesIO(data), formats=list(_ENDINGS)) as image:
                    if image.size == size and _is_plain(image):
                        return data, _ENDINGS[image.format or ""]
        return None

    def _data(self, index: int) -> bytes | None:
        if self.kind == "PDF":
            return self._document.embedded_image(index)
        if self.kind in _ENDINGS and len(self._document) == 1:
            return self._path.read_bytes()
        if self.kind == "TIFF" and self._tiff.n_frames == len(self._document):
            return _from_tiff(self._tiff, self._file, index)
        return None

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
