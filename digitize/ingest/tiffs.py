"""What Pillow gets wrong in a TIFF: its list of pages, damaged strips, and deep samples."""

import os
import struct
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, TiffImagePlugin

from digitize.arrays import Array
from digitize.ingest import damage
from digitize.ingest.tones import orientation_of, upright

_Tag = ExifTags.Base
#: The bits of NewSubfileType that mark a thumbnail or a mask.
_NOT_A_PAGE = 0b101
#: A thumbnail, in the older SubfileType.
_REDUCED = 2
_SHORT = 3
_WHITE_IS_ZERO = 0
_BLACK_IS_ZERO = 1
_YCBCR = 6
_PLANAR = 2
_LOWEST_BIT_FIRST = 2
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def list_pages(file: BinaryIO) -> list[int | None]:
    """The frames that are pages. A last None stands for those lost with a damaged directory."""
    size = os.fstat(file.fileno()).st_size
    file.seek(0)
    header = file.read(16).ljust(16, b"\0")
    order, big = "<" if header.startswith(b"II") else ">", b"+" in header[2:4]
    count, entry, link = (
        struct.Struct(order + fields)
        for fields in (("Q", "HHQ8s", "Q") if big else ("H", "HHI4s", "I"))
    )
    (at,) = link.unpack_from(header, link.size)
    pages: list[int | None] = []
    seen: set[int] = set()
    while at and at not in seen:
        file.seek(min(at, size))
        (tags,) = count.unpack(file.read(count.size).ljust(count.size, b"\0"))
        if not tags or at + count.size + tags * entry.size + link.size > size:
            return [*pages, None]
        entries = list(entry.iter_unpack(file.read(tags * entry.size)))
        following = link.unpack(file.read(link.size))[0]
        if not following and not entries[-1][0]:  # Zeros have run over the end of the directory.
            return [*pages, None]
        values = {
            tag: struct.unpack_from(order + ("H" if kind == _SHORT else "I"), value)[0]
            for tag, kind, _, value in entries
        }
        thumbnail = values.get(_Tag.SubfileType) == _REDUCED
        if not (thumbnail or values.get(_Tag.NewSubfileType, 0) & _NOT_A_PAGE):
            pages.append(len(seen))
        seen.add(at)
        at = following
    return pages or [0]


def _strips(image: TiffImagePlugin.TiffImageFile, file: BinaryIO) -> Iterator[bytes]:
    """The data of each strip or tile. The file is checked at once to hold them all."""
    tags, compression = image.tag_v2, image.info.get("compression")
    starts = tags.get(_Tag.StripOffsets) or tags.get(_Tag.TileOffsets, ())
    sizes = tags.get(_Tag.StripByteCounts) or tags.get(_Tag.TileByteCounts, ())
    strips = list(zip(starts, sizes, strict=False))
    end = max(map(sum, strips), default=0)
    unlisted = not any(starts) and compression != "tiff_jpeg"  # The old JPEG has its own tag.
    lost = any(size and not start for start, size in strips)
    if unlisted or lost or end > os.fstat(file.fileno()).st_size:
        raise damage.DamageError("the file ends before the page does")
    tables = tags.get(_Tag.JPEGTables)

    def read(start: int, size: int) -> bytes:
        file.seek(start)
        data = file.read(size)
        if compression == "jpeg":
            return tables[:-2] + data[2:] if tables else data
        return data.translate(_REVERSED) if tags.get(_Tag.FillOrder) == _LOWEST_BIT_FIRST else data

    return starmap(read, strips)


def jpeg_grey(image: TiffImagePlugin.TiffImageFile, file: BinaryIO) -> Array | None:
    """A page in plain strips of JPEG, upright. Decoding it here also checks it."""
    tags = image.tag_v2
    plain = (
        image.info.get("compression") == "jpeg"
        and tags.get(_Tag.PhotometricInterpretation) in (_BLACK_IS_ZERO, _YCBCR)
        and tags.get(_Tag.PlanarConfiguration) != _PLANAR
        and _Tag.TileOffsets not in tags
    )
    if not plain:
        return None
    width, height = tags[_Tag.ImageWidth], tags[_Tag.ImageLength]
    rows, strips = min(tags.get(_Tag.RowsPerStrip, height), height), []
    for top, data in zip(range(0, height, rows), _strips(image, file), strict=False):
        grey = damage.decode_jpeg(data)
        if grey is None or grey.shape not in ((rows, width), (height - top, width)):
            return None
        strips.append(grey[: height - top])
    return (
        upright(np.vstack(strips), orientation_of(image))
        if sum(map(len, strips)) == height
        else None
    )


def check_strips(image: TiffImagePlugin.TiffImageFile, file: BinaryIO) -> None:
    """libtiff fills in what is missing from a fax or a JPEG."""
    tags, compression, strips = image.tag_v2, image.info.get("compression"), _strips(image, file)
    if compression not in ("group3", "group4", "jpeg", "tiff_adobe_deflate", "tiff_deflate"):
        return
    width, height = tags.get(_Tag.TileWidth, tags[_Tag.ImageWidth]), tags[_Tag.ImageLength]
    rows = tags.get(_Tag.RowsPerStrip, height)
    for number, data in enumerate(strips):
        length = tags.get(_Tag.TileLength) or min(rows, height - number * rows)
        if compression == "group4":
            damage.check_fax(data, width, length, K=-1)
        elif compression == "group3":
            _check_group3(data, length)
        elif compression == "jpeg":
            damage.check_jpeg(data)
        elif damage.SECTOR in data:  # libtiff finds the rest, but stops short of the checksum.
            damage.check_flate(data)


def _check_group3(data: bytes, rows: int) -> None:
    """Every row starts with an end of line: eleven zeros or more, and a one."""
    ones = np.flatnonzero(np.unpackbits(np.frombuffer(data, np.uint8)))
    found = np.count_nonzero(np.diff(ones, prepend=-1) > 11)
    if 0 < found < rows * (1 - damage.SPARE_ROWS) - 1 or damage.SECTOR in data.rstrip(b"\0"):
        raise damage.DamageError(damage.CUT_SHORT)


def is_deep(image: TiffImagePlugin.TiffImageFile) -> bool:
    return bool(image.tag_v2.get(_Tag.BitsPerSample, (1,))[0] > 8)


def deep_grey(image: TiffImagePlugin.TiffImageFile, path: Path) -> Array | None:
    """Samples of more than 8 bits, upright, if Pillow would not give them rightly."""
    tags, frame = image.tag_v2, image.tell()
    if not is_deep(image):
        return None
    if tags.get(_Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
        samples = np.asarray(image)
        return samples.max() - samples
    if image.mode in ("RGB", "RGBA") and tags.get(_Tag.PlanarConfiguration) == _PLANAR:
        import tifffile

        with tifffile.TiffFile(path) as tiff:
            page = tiff.pages[frame].aspage()
            if page.compression not in tifffile.TIFF.DECOMPRESSORS:
                return None  # Such as LZW, of which Pillow does give the high bytes.
            colour = np.dstack(list(page.asarray(maxworkers=1)[:3]))
        return upright(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), orientation_of(image))
    if image.mode != "RGB":
        return None
    data = np.memmap(path, np.uint8, "r")
    _, pages = cv2.imdecodemulti(data, cv2.IMREAD_ANYDEPTH, range=(frame, frame + 1))
    return pages[0] if pages else None
