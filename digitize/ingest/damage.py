"""Whether compressed pixels are whole. Decoders fill in what is missing, and say nothing.

Each check raises `DamageError`. A file is mostly damaged by being cut short, or by a disk or a
download that leaves a block of zeros in it.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
import simplejpeg

from digitize.arrays import Array

#: The least that a disk loses at once.
SECTOR = bytes(512)
#: Scanners leave up to this many stray bytes in a sound JPEG.
STRAY_BYTES = 64
#: No code of a Group 4 fax has so many zeros. Group 3 pads its rows with them.
_NOT_GROUP_4 = bytes(8)
#: Two ends of line, which close a fax. In Group 3 a bit may follow each.
_FAX_END = re.compile("0{11}11?0{11}11?0*$")
#: Some writers declare a few more rows than they encode.
SPARE_ROWS = 0.01
_END = 0xD9
#: A JPEG's other markers that may follow pixels: a table, a restart and a further scan.
_AMID_PIXELS = (0xC4, *range(0xD0, 0xD8), 0xDA)
_CHUNK = 2**20
CUT_SHORT, CORRUPT = "its data ends before the picture does", "its data is corrupt"


class DamageError(ValueError):
    """Says what is wrong with the data."""


def decode_jpeg(data: bytes, smallest: bool = False) -> Array | None:
    """Its grey pixels; or None if it is sound but unusual, and needs a more lenient decoder."""
    size = {"min_height": 1, "min_width": 1} if smallest else {}
    try:
        return simplejpeg.decode_jpeg(data, "GRAY", strict=True, **size)[..., 0]
    except ValueError as error:
        complaint = str(error)
    if complaint.startswith("Premature end"):  # Of the file: perhaps only its end mark is missing.
        if data.endswith(b"\xff\xd9"):
            raise DamageError(CUT_SHORT)
        return decode_jpeg(data + b"\xff\xd9", smallest)
    if stray := re.search(r"(\d+) extraneous bytes before marker 0x(..)", complaint):
        count, marker = int(stray[1]), int(stray[2], 16)
        if (marker == _END and not _is_padding(data, count)) or (
            marker in _AMID_PIXELS and count > STRAY_BYTES
        ):
            raise DamageError(CORRUPT)
    elif (
        complaint.startswith(("Corrupt JPEG data", "Unsupported marker")) and "ICC" not in complaint
    ):
        raise DamageError(CUT_SHORT if "premature" in complaint else CORRUPT)
    return None


def _is_padding(jpeg: bytes, count: int) -> bool:
    """Whether the bytes left over after the last pixel were put there, and not by damage."""
    body = jpeg[: jpeg.rfind(b"\xff\xd9")]
    coded = body.rstrip(b"\0")
    zeros = len(body) - len(coded)
    return abs(count - zeros) <= STRAY_BYTES and SECTOR not in coded[coded.rfind(b"\xff\xda") :]


def check_jpeg(data: bytes) -> None:
    decode_jpeg(data, smallest=True)


def check_flate(data: bytes, size: int | None = None) -> None:
    """`size` is the least that it should hold, where that is known."""
    for _ in _inflated(data, size):
        pass


def decode_flate(data: bytes, size: int) -> bytearray:
    """Its first `size` bytes, of which a few may be missing."""
    kept = bytearray()
    for chunk in _inflated(data, size):
        kept += chunk[: size - len(kept)]
    return kept


def _inflated(data: bytes, size: int | None) -> Iterator[bytes]:
    inflater, count, checksum = zlib.decompressobj(-zlib.MAX_WBITS), 0, 1
    try:
        rest = data[2:]  # Without its header, so that a wrong checksum can be told from worse.
        while not inflater.eof and (chunk := inflater.decompress(rest, _CHUNK)):
            count, checksum = count + len(chunk), zlib.adler32(chunk, checksum)
            rest = inflater.unconsumed_tail
            yield chunk
    except zlib.error as error:
        raise DamageError(CORRUPT) from error
    # Some writers only flush the stream, and some leave out its checksum.
    ended = inflater.eof or (not rest and data.rstrip(b"\r\n").endswith(b"\0\0\xff\xff"))
    if count < size * (1 - SPARE_ROWS) if size else data.strip() and not ended:
        raise DamageError(CUT_SHORT)
    stated = inflater.unused_data[:4]
    if len(stated) == 4 and stated != checksum.to_bytes(4) and (any(stated) or SECTOR in data):
        raise DamageError(CORRUPT)
    if not ended and SECTOR in data:
        raise DamageError(CORRUPT)


def check_fax(data: bytes, width: int, height: int, **parameters: Any) -> None:
    """`parameters` are those of PDF's CCITTFaxDecode. K is negative for Group 4."""
    data = data.partition(_NOT_GROUP_4 if parameters.get("K", 0) < 0 else SECTOR)[0]
    end = data.rstrip(b"\0\r\n")[-5:]
    if _FAX_END.search(f"{int.from_bytes(end):040b}"):
        return
    # The end mark is optional. But if the rows are all there, what follows them cannot show.
    noise = np.random.default_rng(0).bytes(2**14)
    plain, noisy = (_decode_fax(data + tail, width, height, parameters) for tail in (b"", noise))
    needed = height - max(1, int(SPARE_ROWS * height))
    if not np.array_equal(plain[:needed], noisy[:needed]):
        raise DamageError(CUT_SHORT)


def _decode_fax(data: bytes, width: int, height: int, parameters: dict[str, Any]) -> Array:
    import pikepdf

    from digitize.ingest.pdf_bitmaps import page_showing

    with pikepdf.new() as pdf:
        fax = pdf.make_stream(
            data + b"\0",
            Subtype=pikepdf.Name.Image,
            Width=width,
            Height=height,
            BitsPerComponent=1,
            ColorSpace=pikepdf.Name.DeviceGray,
            Filter=pikepdf.Name.CCITTFaxDecode,
            DecodeParms={"/Columns": width}
            | {f"/{key}": value for key, value in parameters.items()},
        )
        with closing(page_showing(pdf, fax)) as viewer:
            return np.array(next(viewer[0].get_objects()).get_bitmap().to_numpy())


def check_jbig2(data: bytes) -> None:
    """Segments as PDF embeds them (T.88, 7.2), each of which states its length."""
    at = 0
    while data[at : at + 11].strip(b"\r\n"):
        try:
            number, flags, referred = struct.unpack_from(">IBI", data, at)
            count, at = referred >> 29, at + 6
            if count == 7:  # The long form.
                count = referred & (2**29 - 1)
                at += 3 + (count + 8) // 8
            at += count * (1 if number <= 2**8 else 2 if number <= 2**16 else 4)
            at += 4 if flags & 0x40 else 1
            (length,) = struct.unpack_from(">I", data, at)
        except struct.error:
            break  # Padding, or an end of page that some writers leave unfinished.
        stated = length != 2**32 - 1
        at = at + 4 + length if stated else len(data)
        if at > len(data):
            raise DamageError(CUT_SHORT)
    if SECTOR in data:
        raise DamageError(CORRUPT)


def check_jpeg2000(data: bytes) -> None:
    size_at = data.find(b"\xff\x4f\xff\x51")
    style_at = data.find(b"\xff\x52", size_at)
    first_tile, end = data.find(b"\xff\x90\0\x0a", style_at), data.rfind(b"\xff\xd9")
    if min(size_at, style_at, first_tile) < 0:
        raise DamageError(CORRUPT)
    if end < first_tile:
        raise DamageError(CUT_SHORT)
    # An empty packet may be one zero, so a blank tile can hold as many in a row as it has packets.
    (components,) = struct.unpack_from(">H", data, size_at + 40)
    style, _, layers, _, levels = struct.unpack_from(">BBHBB", data, style_at + 4)
    has_precincts = style & 1
    zeros = SECTOR + bytes(min(components * layers * (levels + 1), len(data)))
    if not has_precincts and data.find(zeros, first_tile, end) >= 0:
        raise DamageError(CORRUPT)
