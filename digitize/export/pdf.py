"""Searchable PDF: the original's images, untouched, under invisible text."""

import io
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from pikepdf import Dictionary, Name

from digitize.atomic import replacing
from digitize.errors import UnreadableError
from digitize.export.imagepdf import wrap_image
from digitize.export.textlayer import TextLayer
from digitize.ingest.formats import identify
from digitize.ingest.pdfs import shown_objects
from digitize.page import Page

#: A page's text shows if, at this many pixels long, it changes a tone by this much.
COMPARED_AT, SEEN_CHANGE = 700, 24
_SHOWS_TEXT = {"Tj", "TJ", "'", '"'}


def write_searchable(original: Path, pages: Iterable[Page], target: Path) -> None:
    is_pdf = identify(original)[0] == "PDF"
    try:
        with ExitStack() as stack:
            file = stack.enter_context(original.open("rb")) if is_pdf else wrap_image(original)
            pdf = stack.enter_context(pikepdf.open(file))
            if is_pdf:
                viewer = pdfium.PdfDocument(stack.enter_context(original.open("rb")))
                stack.callback(viewer.close)
            layer, sheets = TextLayer(pdf), list(pdf.pages)
            for page in pages:
                index = (page.number or 1) - 1
                if is_pdf:
                    with closing(viewer[index]) as seen:
                        _remove_text(pdf, sheets[index], seen, page)
                layer.add(sheets[index], page)
            layer.finish()
            for key in ("/StructTreeRoot", "/MarkInfo"):  # They describe the text that has gone.
                if key in pdf.Root:
                    del pdf.Root[key]
            with replacing(target) as temporary, temporary.open("wb") as output:
                pdf.save(output, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    except (pikepdf.PdfError, pdfium.PdfiumError, IndexError) as error:
        raise UnreadableError(f"the PDF could not be rebuilt: {error}") from error


def _remove_text(pdf: pikepdf.Pdf, sheet: pikepdf.Page, seen: pdfium.PdfPage, page: Page) -> None:
    """Drop the page's own text. Where that would change its look, it becomes a picture."""
    if not any(True for _ in seen.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT])):
        return
    sheet.obj.Contents = pdf.make_stream(_without_text(sheet.obj, set()))
    drawn = any(item.type == pdfium.raw.FPDF_PAGEOBJ_TEXT for item in shown_objects(seen))
    if drawn and _looks_different(sheet, seen):
        _rasterize(pdf, sheet, seen, page)


def _without_text(holder: pikepdf.Object, done: set[tuple[int, int]]) -> bytes:
    for form in holder.get("/Resources", Dictionary()).get("/XObject", Dictionary()).values():
        if form.get("/Subtype") == Name.Form and form.objgen not in done:
            done.add(form.objgen)
            form.write(_without_text(form, done))
    steps = pikepdf.parse_content_stream(holder)
    return pikepdf.unparse_content_stream([s for s in steps if str(s.operator) not in _SHOWS_TEXT])


def _looks_different(sheet: pikepdf.Page, seen: pdfium.PdfPage) -> bool:
    """Some scanners hide their text under the image instead of making it invisible."""
    file = io.BytesIO()
    with pikepdf.new() as alone:
        alone.pages.append(sheet)
        alone.save(file, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    scale = COMPARED_AT / max(seen.get_size())
    with closing(pdfium.PdfDocument(file)) as stripped:
        before, after = (
            p.render(scale, grayscale=True).to_numpy().astype(int) for p in (seen, stripped[0])
        )
    return before.shape != after.shape or bool(np.abs(before - after).max() > SEEN_CHANGE)


def _rasterize(pdf: pikepdf.Pdf, sheet: pikepdf.Page, seen: pdfium.PdfPage, page: Page) -> None:
    width, height = seen.get_size()
    picture, jpeg = seen.render((page.width or 1) / width).to_pil().convert("RGB"), io.BytesIO()
    picture.save(jpeg, "JPEG", quality=85)
    image = pdf.make_stream(
        jpeg.getvalue(),
        Type=Name.XObject,
        Subtype=Name.Image,
        Width=picture.width,
        Height=picture.height,
        ColorSpace=Name.DeviceRGB,
        BitsPerComponent=8,
        Filter=Name.DCTDecode,
    )
    for key in ("/CropBox", "/TrimBox", "/BleedBox", "/ArtBox", "/Annots", "/Group"):
        if key in sheet.obj:
            del sheet.obj[key]
    sheet.obj.MediaBox, sheet.obj.Rotate = [0, 0, width, height], 0
    sheet.obj.Resources = Dictionary(XObject=Dictionary(Scan=image))
    sheet.obj.Contents = pdf.make_stream(f"{width:f} 0 0 {height:f} 0 0 cm /Scan Do".encode())
