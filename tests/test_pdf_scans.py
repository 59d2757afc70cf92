"""A scan that we decode ourselves looks as PDFium would have drawn it."""

import io
from contextlib import closing

import cv2
import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from pdfs import add_page, add_scan, image_stream, saved, typed
from pikepdf import Dictionary, Name
from PIL import Image, ImageOps

import digitize
from digitize.ingest.documents import load_scan, open_document

UPRIGHT = b"360 0 0 180 0 0"
#: Every way in which a scanner may lay an image squarely on its page.
MATRICES = [
    UPRIGHT,
    b"-360 0 0 180 360 0",
    b"360 0 0 -180 0 180",
    b"0 180 -360 0 360 0",
    b"0 -180 360 0 0 180",
    b"0 180 360 0 0 0",
    b"340 0 0 170 30 -5",
]


@pytest.fixture
def image(notice):
    return notice.crop((80, 80, 1160, 620)).convert("L").resize((1500, 750))


def assert_as_drawn(path):
    ours = load_scan(path).pixels
    with closing(pdfium.PdfDocument(path)) as pdf:
        drawn = pdf[0].render(4, grayscale=True).to_numpy().copy()
    size = drawn.shape[1] // 12, drawn.shape[0] // 12
    small = (cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in (ours, drawn))
    assert cv2.absdiff(*small).max() < 45


def layered(image, tone, folder, stencil=False):
    pdf = pikepdf.new()
    paper = image_stream(pdf, Image.new("L", (500, 250), 225), "JPXDecode")
    ink = image_stream(pdf, tone, "JPXDecode")
    if stencil:
        ink.Mask = image_stream(pdf, image, "CCITTFaxDecode", ImageMask=True)
        del ink.Mask.ColorSpace
    else:
        ink.SMask = image_stream(pdf, ImageOps.invert(image), "CCITTFaxDecode")
    add_page(pdf, UPRIGHT + b" cm /Paper Do /Ink Do", Paper=paper, Ink=ink)
    return saved(pdf, folder)


@pytest.mark.parametrize("kind", ["DCTDecode", "FlateDecode"])
@pytest.mark.parametrize("matrix", MATRICES)
def test_a_scan_with_a_box_over_it(image, tmp_path, kind, matrix):
    pdf = pikepdf.new()
    content = b"q %s cm /Scan Do Q 0.4 g 20 100 60 40 re f" % matrix
    add_page(pdf, content, Scan=image_stream(pdf, image, kind)).Rotate = 90 * (kind == "DCTDecode")
    assert_as_drawn(saved(pdf, tmp_path))


@pytest.mark.parametrize("stencil", [False, True])
@pytest.mark.parametrize("tone", [30, 250])
def test_a_layered_scan(image, tmp_path, stencil, tone):
    assert_as_drawn(layered(image, Image.new("L", image.size, tone), tmp_path, stencil))


def test_print_in_the_upper_layer_stays_sharp(image, tmp_path):
    dim = image.point(lambda tone: tone // 3)
    ours = load_scan(layered(Image.new("L", image.size, 0), dim, tmp_path)).pixels
    assert np.abs(ours.astype(int) - dim).mean() < 1


def test_a_scan_in_a_hidden_layer_is_not_shown(image, tmp_path):
    pdf = pikepdf.new()
    layer = pdf.make_indirect(Dictionary(Type=Name.OCG, Name="Scan"))
    pdf.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))
    page = add_page(pdf, b"/OC /L BDC %s cm /Scan Do EMC" % UPRIGHT, Scan=image_stream(pdf, image))
    page.Resources.Properties = Dictionary(L=layer)
    assert load_scan(saved(pdf, tmp_path)).pixels.min() == 255


def test_black_text_on_a_black_part_of_the_scan_is_not_taken(tmp_path):
    scan = Image.new("L", (1500, 750), 255)
    scan.paste(0, (0, 160, 1500, 230))
    lines = "This line stands on the white paper", "SECRET", "And so does this other line of it"
    pdf = pikepdf.new()
    add_scan(pdf, scan, then=typed(*lines))
    (page,) = digitize.read(saved(pdf, tmp_path))
    assert "SECRET" not in page.text
    assert any(word.origin == "pdf" for word in page.words)


def test_a_damaged_image_fails_every_page_that_shares_it(image, tmp_path):
    pdf = pikepdf.new()
    logo = image_stream(pdf, image, "CCITTFaxDecode", lambda data: data[: len(data) // 2])
    for _ in range(2):
        add_page(pdf, UPRIGHT + b" cm /Logo Do", Logo=logo)
    assert [page.status for page in digitize.read(saved(pdf, tmp_path))] == ["failed"] * 2


@pytest.mark.parametrize(("kind", "file"), [("DCTDecode", "JPEG"), ("CCITTFaxDecode", "TIFF")])
def test_only_an_image_that_is_the_whole_page_is_given_as_stored(image, tmp_path, kind, file):
    pdf = pikepdf.new()
    add_scan(pdf, image, kind, then=b"3 Tr " + typed("an earlier OCR"))
    add_scan(pdf, image, kind, then=b"0 0 9 9 re f")
    add_scan(pdf, image, kind).Rotate = 180
    add_scan(pdf, image, kind).CropBox = [0, 0, 300, 180]
    with closing(open_document(saved(pdf, tmp_path))) as document:
        first, *others = map(document.embedded_image, range(4))
        shown = document.scan(0).pixels
    stored = Image.open(io.BytesIO(first))
    assert (stored.format, others) == (file, [None] * 3)
    assert np.abs(np.asarray(stored.convert("L"), int) - shown).mean() < 2


@pytest.mark.parametrize("mode", ["L", "YCbCr"])
@pytest.mark.parametrize("orientation", [1, 6])
def test_a_tiff_in_strips_of_jpeg(image, tmp_path, mode, orientation):
    image.convert(mode).save(tmp_path / "a.tif", compression="jpeg", tiffinfo={274: orientation})
    shown = image if orientation == 1 else image.rotate(-90, expand=True)
    assert np.abs(load_scan(tmp_path / "a.tif").pixels.astype(int) - shown).mean() < 2
