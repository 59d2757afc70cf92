"""A PDF's streams: what an image's dictionary says of it, its pixels, and any damage."""

from collections.abc import Iterator

import cv2
import numpy as np
import pikepdf
import simplejpeg
from pikepdf import Dictionary, Name, Object, Stream

from digitize.arrays import Array
from digitize.ingest import damage
from digitize.ingest.pdf_objects import is_true, listed

Size = tuple[int, int]
_COMPONENTS = {"/DeviceRGB": 3, "/CalRGB": 3, "/Lab": 3, "/DeviceCMYK": 4}
_FAX_PARAMETERS = ("K", "Columns", "EncodedByteAlign", "EndOfLine")
#: With any of these, an image does not look as its data does.
_ALTERING = ("/SMask", "/Mask", "/ImageMask", "/OC", "/SMaskInData")


def size_of(image: Object) -> Size:
    return int(image.get("/Width", 0)), int(image.get("/Height", 0))


def is_opaque(image: Object) -> bool:
    return not any(isinstance(value, Object) or value for value in map(image.get, _ALTERING))


def plain_grey(image: Object) -> Array | None:
    """The pixels of a plain JPEG or Flate image, which are checked for damage."""
    if jpeg := plain_jpeg(image):
        return damage.decode_jpeg(jpeg)
    is_flate = filters_of(image)[-1:] == ["/FlateDecode"] and image.get("/BitsPerComponent") == 8
    return _flate_grey(image) if is_flate and _has_plain_colours(image) else None


def plain_jpeg(image: Object) -> bytes | None:
    """Its data, if that is a JPEG whose colours are as they would be by itself."""
    plain = filters_of(image)[-1:] == ["/DCTDecode"] and _has_plain_colours(image)
    return data if plain and _has_size(data := _innermost(image), image) else None


def _has_plain_colours(image: Object) -> bool:
    return (
        _colour_space(image) in ("/DeviceGray", "/DeviceRGB", "/ICCBased")
        and _components(image) in (1, 3)
        and list(image.get("/Decode", [])) in ([], [0, 1], [0, 1] * 3)
        and "/ColorTransform" not in _parameters(image)
    )


def _flate_grey(image: Object) -> Array | None:
    (width, height), channels = size_of(image), _components(image)
    size = height * width * channels
    if _parameters(image).get("/Predictor", 1) != 1:
        return None
    if len(samples := damage.decode_flate(_innermost(image), size)) < size:
        return None
    rows = np.frombuffer(samples, np.uint8).reshape(height, width, channels)
    return rows[..., 0] if channels == 1 else cv2.cvtColor(rows, cv2.COLOR_RGB2GRAY)


def ink_mask(image: Object) -> Object | None:
    """The one-bit mask through which the upper layer of a layered scan shows."""
    masks = list(masks_of(image))
    if len(masks) != 1 or "/OC" in image or image.get("/SMaskInData"):
        return None
    is_stencil = is_true(masks[0].get("/ImageMask"))
    has_one_bit = masks[0].get("/BitsPerComponent", 1) == 1
    return masks[0] if has_one_bit and is_stencil == ("/SMask" not in image) else None


def masks_of(image: Object) -> Iterator[Object]:
    return (mask for key in ("/SMask", "/Mask") if isinstance(mask := image.get(key), Stream))


def filters_of(stream: Object) -> list[str]:
    return [str(name) for name in listed(stream.get("/Filter"))]


def _parameters(stream: Object) -> Object:
    last = listed(stream.get("/DecodeParms"))[-1:]
    return last[0] if last and isinstance(last[0], Dictionary) else Dictionary()


def _colour_space(image: Object) -> str:
    return str(next(iter(listed(image.get("/ColorSpace"))), ""))


def _components(image: Object) -> int:
    if (space := _colour_space(image)) == "/ICCBased":
        profile = image.ColorSpace[1]
        return int(profile.get("/N", 1)) if isinstance(profile, Stream) else 1
    return _COMPONENTS.get(space, 1)


def _innermost(stream: Object) -> bytes:
    """The data as its last filter is given it."""
    outer, data = filters_of(stream)[:-1], stream.read_raw_bytes()
    if not data and stream.get("/Length"):  # qpdf found no end to it.
        raise damage.DamageError(damage.CUT_SHORT)
    if not outer:
        return data
    if outer[0] == "/FlateDecode":
        damage.check_flate(data)
    with pikepdf.new() as scratch:
        copy = scratch.make_stream(data, Filter=[Name(name) for name in outer])
        return _decoded(copy)


def _decoded(stream: Object) -> bytes:
    try:
        return stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)
    except pikepdf.PdfError as error:
        raise damage.DamageError(damage.CORRUPT) from error


def check_bytes(stream: Object) -> None:
    if filters_of(stream)[-1:] == ["/FlateDecode"]:
        damage.check_flate(_innermost(stream))


def _has_size(jpeg: bytes, image: Object) -> bool:
    """Some scanners state a JPEG's height only in the PDF, which PDFium allows."""
    try:
        height, width, *_ = simplejpeg.decode_jpeg_header(jpeg, strict=False)
    except (ValueError, KeyError):
        return False
    return (width, height) == size_of(image)


def check_image(image: Object) -> None:
    (width, height), parameters = size_of(image), _parameters(image)
    bits = width * int(image.get("/BitsPerComponent", 1)) * _components(image)
    size = height * -(-bits // 8)
    match filters_of(image)[-1:]:
        case ["/DCTDecode"]:
            if _has_size(data := _innermost(image), image):
                damage.check_jpeg(data)
            elif b"\xff\xd8\xff" not in data:
                raise damage.DamageError(damage.CORRUPT)
        case ["/FlateDecode"]:
            damage.check_flate(_innermost(image), size)
        case ["/CCITTFaxDecode"]:
            given = {
                key: parameters[f"/{key}"] for key in _FAX_PARAMETERS if f"/{key}" in parameters
            }
            damage.check_fax(_innermost(image), width, height, **given)
        case ["/JBIG2Decode"]:
            damage.check_jbig2(_innermost(image))
        case ["/JPXDecode"]:
            damage.check_jpeg2000(_innermost(image))
        case _ if len(_decoded(image)) < size * (1 - damage.SPARE_ROWS):
            raise damage.DamageError(damage.CUT_SHORT)
