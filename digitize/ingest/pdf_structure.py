"""What PDFium does not tell of a PDF: the streams that each page draws, and their damage."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain

import pikepdf
from pikepdf import Name, Object, Stream
from pypdfium2 import raw

from digitize.errors import UnreadableError
from digitize.ingest.pdf_objects import (
    contents_of,
    dictionary,
    font_program,
    is_true,
    listed,
    steps_of,
)
from digitize.ingest.pdf_shown import Shown
from digitize.ingest.pdf_streams import (
    Size,
    check_bytes,
    check_image,
    filters_of,
    is_opaque,
    masks_of,
    size_of,
)


@dataclass
class Parts:
    """The streams that a page draws with."""

    #: By their size.
    images: defaultdict[Size, list[Object]] = field(default_factory=lambda: defaultdict(list))
    fonts: list[Object] = field(default_factory=list)
    #: Those of the document's streams that have been found whole, as pages share fonts and logos.
    sound: set[tuple[int, int]] = field(default_factory=set)
    #: It has marked content that a viewer may leave out.
    optional: bool = False
    #: It names something to draw that the file does not hold.
    incomplete: bool = False

    def finest(self, size: Size) -> Size:
        """The pixels that an image of this size shows: its mask's, if that has more."""
        masks = [mask for one in self.images[size] for mask in masks_of(one)]
        return max([size, *map(size_of, masks)], key=lambda sides: sides[0] * sides[1])

    def is_opaque(self, size: Size) -> bool:
        alike = self.images[size]
        return bool(alike) and all(map(is_opaque, alike))

    def has_jpeg2000(self) -> bool:
        return any("/JPXDecode" in filters_of(image) for image in chain(*self.images.values()))

    def stream_of(self, image: Shown) -> Object | None:
        """PDFium does not name an image's object, so it is known by its size and length."""
        found = self.images[image.size()]
        if len(found) > 1:
            length = raw.FPDFImageObj_GetImageDataRaw(image.handle, None, 0)
            found = [one for one in found if one.get("/Length") == length]
        return found[0] if len(found) == 1 else None

    def check(self, but: Object | None = None) -> None:
        """`but` is an image that has been checked by decoding it."""
        images = [s for image in chain(*self.images.values()) for s in (image, *masks_of(image))]
        for streams, check in ((images, check_image), (self.fonts, check_bytes)):
            for stream in streams:
                if stream.objgen not in self.sound and (but is None or stream.objgen != but.objgen):
                    check(stream)
                    self.sound.add(stream.objgen)


def refuse_wrappers(pdf: pikepdf.Pdf) -> None:
    """The pages of these say only that another program is needed to see the real ones."""
    if "/Collection" in pdf.Root and len(pdf.attachments):
        raise UnreadableError(
            "the PDF is a portfolio, whose documents are attached to it: extract them "
            "(`pdfdetach -saveall`, or Acrobat's Extract from Portfolio) and read those"
        )
    if is_true(pdf.Root.get("/NeedsRendering")):
        raise UnreadableError("the PDF is an XFA form: print it to a plain PDF from Acrobat")


def parts_of(page: pikepdf.Page, sound: set[tuple[int, int]]) -> Parts:
    """Raises `DamageError` if what the page says to draw is itself damaged."""
    streams = contents_of(page.obj)
    resources = dictionary(page.obj, "/Resources")
    parts = Parts(
        sound=sound,
        optional=bool(len(dictionary(resources, "/Properties"))),
        incomplete=len(streams) < len(listed(page.obj.get("/Contents"))) or not streams,
    )
    for stream in streams:
        check_bytes(stream)
    _gather(page.obj, resources, parts, set())
    return parts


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
            check_bytes(found)
            _gather(found, dictionary(found, "/Resources") or resources, parts, seen)
        else:
            parts.images[size_of(found)].append(found)


def _named(holder: Object) -> set[tuple[str, Name]]:
    """The fonts and objects that the content uses, since pages often share one list of them."""
    return {
        (str(step.operator), operand)
        for step in steps_of(holder, "Do Tf")
        for operand in list(step.operands)[-2:]
        if isinstance(operand, Name)
    }
