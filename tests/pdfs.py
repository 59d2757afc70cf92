"""PDFs made for tests, and what readers make of them."""

import io
import subprocess
import zlib
from contextlib import closing

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from pikepdf import Dictionary, Name
from PIL import Image

import digitize
from digitize.export.pdf import write_searchable

#: Drawn 1500 x 750, the least that a page with text is.
PAGE = (360, 180)


def encoded(image, kind, **options):
    image.copy().save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def bilevel(image):
    return image.point(lambda tone: 255 * (tone > 140), "1")


def fax_of(image):
    """Group 4 data, in which white is 1."""
    tiff = encoded(bilevel(image), "TIFF", compression="group4", strip_size=2**30)
    tags = Image.open(io.BytesIO(tiff)).tag_v2
    return tiff[tags[273][0] :][: tags[279][0]]


def image_stream(pdf, image, kind="DCTDecode", edit=bytes, **keys):
    data = {
        "DCTDecode": lambda: encoded(image, "JPEG", quality=90),
        "JPXDecode": lambda: encoded(image, "JPEG2000", quality_layers=[10]),
        "FlateDecode": lambda: zlib.compress(image.tobytes(), 1),
        "CCITTFaxDecode": lambda: fax_of(image),
    }[kind]()
    if is_fax := kind == "CCITTFaxDecode":
        keys["DecodeParms"] = Dictionary(K=-1, Columns=image.width, BlackIs1=True)
    return pdf.make_stream(
        edit(data),
        Subtype=Name.Image,
        Width=image.width,
        Height=image.height,
        ColorSpace=Name.DeviceGray,
        BitsPerComponent=1 if is_fax else 8,
        Filter=Name("/" + kind),
        **keys,
    )


def add_page(pdf, content=b"", size=PAGE, **objects):
    """Its content may use Helvetica as /F, and each of `objects` by name."""
    page = pdf.add_blank_page(page_size=size)
    page.Resources = Dictionary(Font=Dictionary(F=helvetica(pdf)), XObject=Dictionary(**objects))
    page.Contents = pdf.make_stream(content)
    return page


def add_scan(pdf, image, kind="DCTDecode", edit=bytes, then=b"", dpi=300):
    size = [side * 72 / dpi for side in image.size]
    content = b"q %f 0 0 %f 0 0 cm /Scan Do Q\n" % tuple(size) + then
    return add_page(pdf, content, size, Scan=image_stream(pdf, image, kind, edit))


def helvetica(pdf, **keys):
    return pdf.make_indirect(
        Dictionary(
            Type=Name.Font,
            Subtype=Name.Type1,
            BaseFont=Name.Helvetica,
            Encoding=Name.WinAnsiEncoding,
            **keys,
        )
    )


def typed(*lines, top=150, left=20, font="F", size=11):
    shown = b" Tj T* ".join(pikepdf.String(line.encode("cp1252")).unparse() for line in lines)
    return b"BT /%s %d Tf 18 TL %d %d Td %s Tj ET\n" % (font.encode(), size, left, top, shown)


def saved(pdf, folder, **options):
    pdf.save(path := folder / "a.pdf", **options)
    return path


def searchable(path, pages=None):
    """The searchable PDF of a file, and the text that it should give."""
    pages = pages or list(digitize.read(path))
    write_searchable(path, [p for p in pages if p.status != "failed"], path.with_name("made.pdf"))
    return path.with_name("made.pdf"), "".join(page.text for page in pages)


def pdfium_text(path):
    with closing(pdfium.PdfDocument(path)) as pdf:
        return "\n".join(page.get_textpage().get_text_range() for page in pdf)


def poppler_text(path):
    return subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8")


def look(path):
    with closing(pdfium.PdfDocument(path)) as pdf:
        return [np.array(page.render(2).to_numpy()).tobytes() for page in pdf]
