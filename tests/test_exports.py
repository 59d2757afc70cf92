import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pikepdf
import pypdfium2 as pdfium
import pytest
from helpers import BIN, EXAMPLES, cer, cli, needs_program, rows, run, save_pages
from PIL import Image

import digitize
from digitize.export.exports import export_document
from digitize.store.results import Results


def pdfium_text(path):
    return "\n".join(page.get_textpage().get_text_bounded() for page in pdfium.PdfDocument(path))


def poppler_text(path):
    return subprocess.run(
        ["pdftotext", path, "-"], capture_output=True, encoding="utf-8", check=True
    ).stdout


def images_in(path):
    with pikepdf.open(path) as pdf:
        return [x.read_raw_bytes() for page in pdf.pages for x in page.Resources.XObject.values()]


@pytest.mark.parametrize(
    "reader", [pdfium_text, pytest.param(poppler_text, marks=needs_program("pdftotext"))]
)
def test_text_copies_out_of_the_pdf(scans, out, notice, reader):
    prose = notice.crop((0, 0, 1240, 740))
    for degrees in (0, 2, -5, 12, 90, 180, 273):
        prose.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=240).save(
            scans / f"{degrees}.jpg"
        )
    with pikepdf.open(EXAMPLES / "booklet.pdf") as pdf:
        for page, turn in zip(pdf.pages, (90, 180, 0), strict=True):
            page.rotate(turn, relative=False)
            page.CropBox = [20, 10, 580, 420]
        pdf.save(scans / "turned.pdf")
    assert not run(scans, out, formats="pdf,txt").failures
    for path in (out / "pdf").iterdir():
        text = (out / "txt" / path.with_suffix(".txt").name).read_text("utf-8")
        assert cer(text, reader(path)) < 0.5, path.name


def test_the_text_lies_on_its_words_over_untouched_images(scans, out, notice):
    notice.save(scans / "a.jpg")
    shutil.copy(EXAMPLES / "booklet.pdf", scans)
    run(scans, out, formats="pdf")
    assert images_in(out / "pdf/a.jpg.pdf") == [(scans / "a.jpg").read_bytes()]
    assert images_in(out / "pdf/booklet.pdf.pdf") == images_in(scans / "booklet.pdf")
    assert (out / "pdf/booklet.pdf.pdf").stat().st_size < 1.1 * (
        scans / "booklet.pdf"
    ).stat().st_size
    page = pdfium.PdfDocument(out / "pdf/a.jpg.pdf")[0]
    text, scale = page.get_textpage(), page.get_width() / notice.width
    for word in next(digitize.read(scans / "a.jpg")).words:
        left, top, right, bottom = (edge * scale for edge in word.box)
        assert (
            text.get_text_bounded(
                left + 1, page.get_height() - bottom, right - 1, page.get_height() - top
            ).strip()
            == word.text
        )


@pytest.mark.parametrize(("drawing", "kept"), [(b"3 Tr", True), (b"under", True), (b"0 Tr", False)])
def test_a_junk_text_layer_does_not_survive(scans, out, drawing, kept):
    with pikepdf.open(EXAMPLES / "booklet.pdf") as pdf:
        page = pdf.pages[0]
        font = pikepdf.Dictionary(
            Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica
        )
        name = page.add_resource(font, pikepdf.Name.Font)
        mode = drawing.replace(b"under", b"0 Tr")
        page.contents_add(
            b"q BT %s %s 3 Tf 50 20 Td (Hkkjr) Tj ET Q" % (mode, str(name).encode()),
            prepend=drawing == b"under",
        )
        pdf.save(scans / "a.pdf")
    run(scans, out, formats="pdf")
    assert "वाचनालय" in (text := pdfium_text(out / "pdf/a.pdf.pdf"))
    assert text.count("Hkkjr") == rows(out)[0]["text"].count("Hkkjr")
    assert (images_in(out / "pdf/a.pdf.pdf")[0] == images_in(scans / "a.pdf")[0]) == kept


def test_every_kind_of_image_becomes_a_pdf_that_reads_the_same(scans, out, slips):
    image, text = slips[0]
    save_pages(scans / "pages.tif", [image, image])
    image.convert("RGBA").save(scans / "alpha.png")
    image.save(scans / "a.webp", lossless=True)
    image.convert("I;16").save(scans / "deep.png")
    tags = Image.Exif()
    tags[0x0112] = 6
    for ending in ("jpg", "tif"):
        image.rotate(90, expand=True).save(scans / f"turned.{ending}", exif=tags)
    assert not run(scans, out, formats="pdf").failures
    for path in (out / "pdf").iterdir():
        pages = list(digitize.read(path))
        assert len(pages) == 1 + path.name.startswith("pages")
        assert all(page.rotation == 0 and cer(text, page.text) < 4 for page in pages), path.name


def test_independent_tools_open_hocr_and_alto(examples_read):
    cli("export", examples_read, "--formats", "hocr,alto")
    words = rows(examples_read)[-1]["text"].split()
    hocr, alto = (
        examples_read / "hocr/notice.png/0001.hocr",
        examples_read / "alto/notice.png/0001.xml",
    )
    checked = subprocess.run([BIN / "hocr-spec", hocr], capture_output=True, text=True)
    assert re.findall(r"^\[(OK|WARN|ERROR|FATAL)", checked.stdout, re.MULTILINE) == ["OK"]
    assert [
        e.text for e in ElementTree.parse(hocr).iter() if e.get("class") == "ocrx_word"
    ] == words
    extracted = subprocess.run(
        [BIN / "alto-tools", alto, "-t"], capture_output=True, encoding="utf-8", check=True
    )
    assert extracted.stdout.split() == words


def test_names_stay_text_in_xml(scans, out, slips):
    slips[0][0].save(scans / (name := '<b a="1">&\x01.png'))
    run(scans, out)
    export_document(Results(out, name), ["hocr", "alto"])
    for path in [*out.rglob("*.hocr"), *out.rglob("*.xml")]:
        assert '<b a="1">&' in "".join(
            ElementTree.parse(io.BytesIO(path.read_bytes())).getroot().itertext()
        )


def test_an_export_that_was_cut_off_is_done_again(examples_read):
    words = examples_read / "words/booklet.pdf/0002.parquet"
    words.rename(words.with_suffix(".away"))
    cli("export", examples_read, "--formats", "alto", status=1)
    words.with_suffix(".away").rename(words)
    cli("export", examples_read, "--formats", "alto")
    assert len(list((examples_read / "alto/booklet.pdf").iterdir())) == 3


def test_a_missing_scan_is_named_and_costs_only_its_pdf(examples_read, scans):
    (scans / "notice.png").unlink()
    assert "notice.png is gone" in cli("export", examples_read, status=1).stderr
    assert [path.name for path in (examples_read / "pdf").iterdir()] == ["booklet.pdf.pdf"]
    assert (examples_read / "alto/notice.png/0001.xml").exists()
    assert (examples_read / "txt/booklet.pdf.txt").read_text("utf-8").count("\f") == 2
