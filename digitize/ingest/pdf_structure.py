"""What PDFium does not tell of a PDF: the streams that each page draws, and their damage."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pikepdf
import simplejpeg
from pikepdf import Dictionary, Name, Object, Stream

from digitize.errors import UnreadableError
from digitize.ingest import damage
from digitize.ingest.pdf_objects import (
    contents_of,
    dictionary,
    font_program,
    is_true,
    listed,
    steps_of,
)

Size = tuple[int, int]
_COMPONENTS = {"/DeviceRGB": 3, "/CalRGB": 3, "/Lab": 3, "/DeviceCMYK": 4}
_FAX_PARAMETERS = ("K", "Columns", "EncodedByteAlign", "EndOfLine")
#: With any of these, an image does not look as its data does.
_ALTERING = ("/SMask", "/Mask", "/ImageMask", "/OC", "/SMaskInData")


@dataclass
class Parts:
    """The streams that a page draws with."""

    images: list[Object] = field(default_factory=list)
    fonts: list[Object] = field(default_factory=list)
    #: It names something to draw that the file does not hold.
    incomplete: bool = False

    def finest(self, size: Size) -> Size:
        """The pixels that an image of this size shows: its mask's, if that has more."""
        masks = [mask for one in self.images if size_of(one) == size for mask in _masks(one)]
        return max([size, *map(size_of, masks)], key=lambda sides: sides[0] * sides[1])

    def is_opaque(self, size: Size) -> bool:
        alike = [one for one in self.images if size_of(one) == size]
        altering = (one.get(key) for one in alike for key in _ALTERING)
        return bool(alike) and not any(isinstance(value, Object) or value for value in altering)

    def plain_jpeg(self) -> bytes | None:
        """The page's only image, if it is a JPEG that looks as it would by itself."""
        if len(self.images) != 1:
            return None
        (image,) = self.images
        space = _colour_space(image)
        plain = (
            _filters(image)[-1:] == ["/DCTDecode"]
            and self.is_opaque(size_of(image))
            and space in ("/DeviceGray", "/DeviceRGB", "/ICCBased")
            and _components(image) != 4
            and list(image.get("/Decode", [])) in ([], [0, 1], [0, 1] * 3)
            and "/ColorTransform" not in _parameters(image)
        )
        return data if plain and _has_size(data := _innermost(image), image) else None

    def check(self) -> None:
        for image in self.images:
            for stream in (image, *_masks(image)):
                _check_image(stream)
        for font in self.fonts:
            _check_bytes(font)


def refuse_wrappers(pdf: pikepdf.Pdf) -> None:
    """The pages of these say only that another program is needed to see the real ones."""
    if "/Collection" in pdf.Root and len(pdf.attachments):
        raise UnreadableError(
            "the PDF is a portfolio, whose documents are attached to it: extract them "
            "(`pdfdetach -saveall`, or Acrobat's Extract from Portfolio) and read those"
        )
    if is_true(pdf.Root.get("/NeedsRendering")):
        raise UnreadableError("the PDF is an XFA form: print it to a plain PDF from Acrobat")


def parts_of(page: pikepdf.Page) -> Parts:
    """Raises `DamageError` if what the page says to draw is itself damaged."""
    streams = contents_of(page.obj)
    parts = Parts(incomplete=len(streams) < len(listed(page.obj.get("/Contents"))) or not streams)
    for stream in streams:
        _check_bytes(stream)
    _gather(page.obj, dictionary(page.obj, "/Resources"), parts, set())
    return parts


def size_of(image: Object) -> Size:
    return int(image.get("/Width", 0)), int(image.get("/Height", 0))


def _gather(holder: Object, resources: Object, parts: Parts, seen: set[tuple[int, int]]) -> None:
    for operator, name in _named(holder):
        if operator == "Tf":
            font = dictionary(dictionary(resources, "/Font"), name)
            parts.incomplete |= not len(font)
            found = font_program(font)
        else:
            found = dictionary(resources, "/XObject").get(name)
            parts.incomplete |= not isinstance(found, Stream)
        if not isinstance(found, Stream) or found.objgen in seen:
            continue
        seen.add(found.objgen)
        if operator == "Tf":
            parts.fonts.append(found)
        elif found.get("/Subtype") == Name.Form:
            _check_bytes(found)
            _gather(found, dictionary(found, "/Resources") or resources, parts, seen)
        else:
            parts.images.append(found)


def _named(holder: Object) -> set[tuple[str, Name]]:
    """The fonts and objects that the content uses, since pages often share one list of them."""
    return {
        (str(step.operator), operand)
        for step in steps_of(holder, "Do Tf")
        for operand in list(step.operands)[-2:]
        if isinstance(operand, Name)
    }


def _masks(image: Object) -> Iterator[Object]:
    return (mask for key in ("/SMask", "/Mask") if isinstance(mask := image.get(key), Stream))


def _filters(stream: Object) -> list[str]:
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
    outer, data = _filters(stream)[:-1], stream.read_raw_bytes()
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


def _check_bytes(stream: Object) -> None:
    if _filters(stream)[-1:] == ["/FlateDecode"]:
        damage.check_flate(_innermost(stream))


def _has_size(jpeg: bytes, image: Object) -> bool:
    """Some scanners state a JPEG's height only in the PDF, which PDFium allows."""
    try:
        height, width, *_ = simplejpeg.decode_jpeg_header(jpeg, strict=False)
    except (ValueError, KeyError):
        return False
    return (width, height) == size_of(image)


def _check_image(image: Object) -> None:
    (width, height), parameters = size_of(image), _parameters(image)
    bits = width * int(image.get("/BitsPerComponent", 1)) * _components(image)
    size = height * -(-bits // 8)
    match _filters(image)[-1:]:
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
