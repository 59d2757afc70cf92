"""The searchable PDF: its text arrives, and all else stays as it was or is honestly withdrawn."""

import shutil

import numpy as np
import pikepdf
import pyarrow.parquet as pq
import pypdfium2 as pdfium
import pytest
import tifffile
from helpers import EXAMPLES, cer, needs_program, run, save_pages
from pdfs import (
    add_page,
    add_scan,
    helvetica,
    look,
    pdfium_text,
    poppler_text,
    saved,
    searchable,
    typed,
)
from pikepdf import Dictionary, Name
from PIL import Image

import digitize
from digitize.errors import UnreadableError
from digitize.export.pdf import write_searchable
from digitize.export.pdf.unicode_maps import to_unicode
from digitize.ingest.documents import load_scan
from digitize.page import Box, Char, Line, Page, Word

readers = pytest.mark.parametrize(
    "reader", [pdfium_text, pytest.param(poppler_text, marks=needs_program("pdftotext"))]
)
PAPER = Image.new("L", (1500, 750), 255)


def page_saying(*lines, gaps=(15,)):
    """A reading of PAPER. The gaps between its words are these, in turn."""
    made = []
    for row, line in enumerate(lines):
        words, left, top = [], 60, 60 + 60 * row
        for count, text in enumerate(line.split()):
            box = Box(left, top, left + 18 * len(text), top + 38 + (row + count) % 5)
            words.append(Word((Char(text, 1, box),), 1))
            left = box.right + gaps[count % len(gaps)]
        made.append(Line(tuple(words)))
    return Page("a.pdf", 1, "ok", tuple(made), None, *PAPER.size)


READING = [page_saying("नगर पुस्तकालय की सूचना", "सब के लिए")]


def images_in(path):
    with pikepdf.open(path) as pdf:
        images = (item for page in pdf.pages for item in page.Resources.XObject.items())
        return [image.read_raw_bytes() for _, image in images]


@pytest.fixture(scope="module")
def turned(notice, tmp_path_factory):
    prose, paths = notice.crop((0, 0, 1240, 560)), []
    for degrees in (0, 2, -5, 12, 90, 180, 273):
        paths.append(tmp_path_factory.mktemp("turned") / "a.jpg")
        prose.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=240).save(paths[-1])
    with pikepdf.open(EXAMPLES / "booklet.pdf") as pdf:
        for page, turn in zip(pdf.pages, (90, 180, 0), strict=True):
            page.rotate(turn, relative=False)
            page.CropBox = [20, 10, 580, 420]
        paths.append(saved(pdf, tmp_path_factory.mktemp("turned")))
    return list(map(searchable, paths))


@readers
def test_text_copies_out_however_the_page_is_turned(turned, reader):
    for path, text in turned:
        assert cer(text, reader(path)) < 0.5, path


@readers
def test_justified_lines_stay_whole_and_in_order(tmp_path, reader):
    PAPER.save(tmp_path / "a.png")
    lines = [" ".join(f"शब्द{row}{count}" for count in range(6)) for row in range(9)]
    path, _ = searchable(tmp_path / "a.png", [page_saying(*lines, gaps=(20, 110, 45))])
    assert [" ".join(line.split()) for line in reader(path).splitlines() if line.strip()] == lines


@readers
def test_the_whole_alphabet_copies_out(tmp_path, reader):
    PAPER.save(tmp_path / "a.png")
    lines = "Pāṇini r̥ṣi Ṛgveda façade Größe", "अ॒ग्निमी॑ळे वी॒र्य᳚म् ꣳ", "km² H₂O ¹ \ufffd § ₹ (a) \\ 𑖀"
    path, text = searchable(tmp_path / "a.png", [page_saying(*lines)])
    assert reader(path).split() == text.split()


def test_the_text_lies_on_its_words_over_untouched_images(tmp_path, notice):
    notice.save(tmp_path / "a.jpg")
    (read,) = digitize.read(tmp_path / "a.jpg")
    path, _ = searchable(tmp_path / "a.jpg", [read])
    assert images_in(path) == [(tmp_path / "a.jpg").read_bytes()]
    page = pdfium.PdfDocument(path)[0]
    text, scale, height = page.get_textpage(), page.get_width() / notice.width, page.get_height()
    for word in read.words:
        left, top, right, bottom = (edge * scale for edge in word.box)
        found = text.get_text_bounded(left + 1, height - bottom, right - 1, height - top)
        assert found.strip() == word.text


def in_a_form(pdf, page, _folder):
    form = pdf.make_stream(JUNK, Subtype=Name.Form, BBox=page.MediaBox, Resources=page.Resources)
    page.Resources.XObject.Form = form
    page.contents_add(b"/Form Do")


def in_a_composite_font(embedded):
    def add(pdf, page, folder):
        with pikepdf.open(searchable(saved(pdf, folder), READING)[0]) as other:
            page.Resources.Font.Wide = font = pdf.copy_foreign(other.pages[0].Resources.Font.Text0)
        font.ToUnicode = pdf.make_stream(to_unicode(dict(enumerate("Hkjr", 1)), 2))
        if not embedded:
            del font.DescendantFonts[0].FontDescriptor.FontFile2
        page.contents_add(b"BT /Wide 11 Tf 20 20 Td <00010002000200030004> Tj ET")

    return add


def under_an_odd_name(pdf, page, _folder):
    page.Resources.Font = pikepdf.Object.parse(b"<</F#E0 %s>>" % helvetica(pdf).unparse(True))
    page.contents_add(JUNK.replace(b"/F", b"/F#E0"))


JUNK = typed("Hkkjr", top=20)
WITH_JUNK = {
    "visible": lambda _pdf, page, _folder: page.contents_add(JUNK),
    "invisible": lambda _pdf, page, _folder: page.contents_add(b"3 Tr " + JUNK),
    "under the scan": lambda _pdf, page, _folder: page.contents_add(JUNK, prepend=True),
    "as ActualText": lambda _pdf, page, _folder: page.contents_add(
        b"/Span <</ActualText (Hkkjr)>> BDC " + typed("other", top=20) + b"EMC"
    ),
    "under a name that is not UTF-8": under_an_odd_name,
    "in a form": in_a_form,
    "in a composite font": in_a_composite_font(embedded=True),
    "in a font that is not embedded": in_a_composite_font(embedded=False),
    "amid stray bytes": lambda _pdf, page, _folder: page.contents_add(
        JUNK + b" \xff\xfe ) >> ] } <zz> " + JUNK
    ),
}


@readers
@pytest.mark.parametrize("how", WITH_JUNK)
def test_junk_text_stays_as_drawn_and_does_not_copy_out(tmp_path, reader, how):
    pdf = pikepdf.new()
    WITH_JUNK[how](pdf, add_scan(pdf, PAPER, "CCITTFaxDecode"), tmp_path)
    original = saved(pdf, tmp_path)
    assert "Hkkjr" in pdfium_text(original)
    assert load_scan(original).width == PAPER.width
    path, text = searchable(original, READING)
    assert reader(path).split() == text.split()
    assert look(path) == look(original)
    assert path.stat().st_size < original.stat().st_size + 4000


@readers
@pytest.mark.parametrize(
    "entries",
    [
        b"3 beginbfchar <61> <0A95> <62> <0A96> <63> <0915> endbfchar",
        b"2 beginbfrange <61> <62> <0A95> <63> <63> <0915> endbfrange",
        b"1 beginbfrange <61> <63> [<0A95> <0A96> <0915>] endbfrange 1 beginbfchar 5 6 endbfchar",
    ],
)
def test_text_in_a_script_that_we_do_not_read_still_copies_out(tmp_path, reader, entries):
    pdf = pikepdf.new()
    cmap = pdf.make_stream(to_unicode({}, 1).replace(b"endcmap", entries + b" endcmap"))
    add_page(pdf, typed("abc", top=20)).Resources.Font.F = helvetica(pdf, ToUnicode=cmap)
    path, text = searchable(saved(pdf, tmp_path), READING)
    assert reader(path).split() == [*text.split(), "કખ"]


def test_a_page_that_failed_keeps_its_text_although_it_shares_the_font(tmp_path):
    pdf = pikepdf.new()
    first = add_page(pdf, JUNK)
    first.Resources = add_page(pdf, typed("Kept")).Resources = pdf.make_indirect(first.Resources)
    path, text = searchable(saved(pdf, tmp_path), READING)
    assert pdfium_text(path).split() == [*text.split(), "Kept"]


SLOPPY = {
    "unclosed q": lambda page: page.contents_add(b"0 0 1 1 re W n .01 0 0 .01 0 0 cm q q"),
    "extra Q": lambda page: page.contents_add(b"Q Q 9 0 0 9 900 0 cm"),
    "unclosed string": lambda page: page.contents_add(b"BT (never closed"),
    "empty CropBox": lambda page: setattr(page, "CropBox", []),
    "reversed MediaBox": lambda page: setattr(page, "MediaBox", [360, 180, 0, 0]),
    "fonts as an array": lambda page: setattr(page.Resources, "Font", []),
    "no resources": lambda page: delattr(page, "Resources"),
    "Rotate as a real": lambda page: setattr(page, "Rotate", 0.0),
}


@readers
@pytest.mark.parametrize("fault", SLOPPY)
def test_the_text_arrives_in_a_sloppy_pdf(tmp_path, reader, fault):
    pdf = pikepdf.new()
    SLOPPY[fault](add_scan(pdf, PAPER))
    path, text = searchable(saved(pdf, tmp_path), READING)
    assert reader(path).split() == text.split()


@pytest.mark.parametrize("count", [1, 5])
def test_a_wrong_count_of_pages_loses_none(tmp_path, count):
    pdf = pikepdf.new()
    for word in ("first", "second", "third"):
        add_page(pdf, typed(f"This is the {word} page") + b"3 Tr " + JUNK)
    original = saved(pdf, tmp_path)
    original.write_bytes(original.read_bytes().replace(b"/Count 3", b"/Count %d" % count))
    path, text = searchable(original)
    assert text.split()[3::5] == ["first", "second", "third"]
    assert pdfium_text(path).split() == text.split()


def claiming(pdf):
    """Make it tagged and signed, and have it say that it is PDF/A and PDF/UA."""
    with pdf.open_metadata() as metadata:
        metadata["dc:title"] = "सूचना"
        metadata["pdfaid:part"], metadata["pdfaid:conformance"] = "2", "A"
        metadata["{http://www.aiim.org/pdfua/ns/id/}part"] = "1"
    pdf.Root.StructTreeRoot, pdf.Root.MarkInfo = Dictionary(), Dictionary(Marked=True)
    signature = pdf.make_indirect(Dictionary(ByteRange=[0, 1, 2, 3], Contents=b"signed"))
    field = Dictionary(Subtype=Name.Widget, FT=Name.Sig, T="seal", V=signature, Rect=[0, 0, 0, 0])
    pdf.pages[0].Annots = [pdf.make_indirect(field)]
    pdf.Root.AcroForm = Dictionary(Fields=pdf.pages[0].Annots, SigFlags=3)
    pdf.Root.Perms = Dictionary(DocMDP=signature)


def test_a_changed_pdf_makes_no_false_claim(tmp_path):
    pdf = pikepdf.new()
    add_scan(pdf, PAPER, then=JUNK)
    claiming(pdf)
    path, _ = searchable(saved(pdf, tmp_path), READING)
    with pikepdf.open(path) as made:
        assert not any("/ByteRange" in one for one in made.objects if isinstance(one, Dictionary))
        assert not {"/StructTreeRoot", "/MarkInfo", "/Perms"} & set(made.Root.keys())
        assert b"aiim.org" not in made.Root.Metadata.read_bytes()
        assert made.open_metadata()["dc:title"] == "सूचना"


def test_a_pdf_whose_text_is_all_right_is_not_changed(tmp_path):
    pdf = pikepdf.new()
    add_page(pdf, typed("The reading room opens at nine", "and closes at six in the evening."))
    claiming(pdf)
    original = saved(pdf, tmp_path)
    assert searchable(original)[0].read_bytes() == original.read_bytes()


@readers
def test_a_right_footer_on_a_scan_copies_out_once(tmp_path, notice, reader):
    pdf, picture = pikepdf.new(), PAPER.copy()
    picture.paste(notice.crop((80, 80, 1160, 300)).point(lambda tone: 255 * (tone > 140)))
    add_scan(pdf, picture, "CCITTFaxDecode", then=typed("Scanned at the town library", top=20))
    original = saved(pdf, tmp_path)
    path, text = searchable(original)
    assert text.endswith("Scanned at the town library\n")
    assert reader(path).split() == text.split()
    assert images_in(path) == images_in(original)


def test_links_notes_fields_bookmarks_and_attachments_stay(tmp_path):
    pdf = pikepdf.new()
    page, box = add_scan(pdf, PAPER, then=JUNK), [10, 10, 90, 30]
    field = pdf.make_indirect(Dictionary(Subtype=Name.Widget, FT=Name.Tx, T="name", Rect=box))
    link = Dictionary(Subtype=Name.Link, Rect=box, Dest=[page.obj, Name.Fit])
    page.Annots = [field, link, Dictionary(Subtype=Name.Text, Rect=box, Contents="टिप्पणी")]
    pdf.Root.AcroForm = Dictionary(Fields=[field], DR=Dictionary(Font=page.Resources.Font))
    pdf.attachments["data.csv"] = pikepdf.AttachedFileSpec(pdf, b"1,2")
    with pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("First", 0))
    with pikepdf.open(searchable(saved(pdf, tmp_path), READING)[0]) as made:
        field, link, note = made.pages[0].Annots
        assert (field.T, note.Contents) == ("name", "टिप्पणी")
        assert link.Dest[0].objgen == made.pages[0].objgen
        assert made.Root.AcroForm.Fields[0].objgen == field.objgen
        assert helvetica(made) == made.Root.AcroForm.DR.Font.F
        assert made.attachments["data.csv"].get_file().read_bytes() == b"1,2"
        assert made.Root.Outlines.First.Title == "First"


@pytest.mark.parametrize("revision", [3, 4, 6])
def test_restrictions_and_the_owners_password_stay(tmp_path, revision):
    pdf, allowed = pikepdf.new(), pikepdf.Permissions(print_highres=False, modify_other=False)
    add_scan(pdf, PAPER)
    newer = revision > 3
    lock = pikepdf.Encryption("owner", "", R=revision, allow=allowed, aes=newer, metadata=newer)
    path, text = searchable(saved(pdf, tmp_path, encryption=lock), READING)
    with pikepdf.open(path, password="owner") as made:
        assert (made.owner_password_matched, made.allow) == (True, allowed)
    assert pdfium_text(path).split() == text.split()


def test_every_kind_of_image_keeps_its_look_and_its_size(scans, slips, tmp_path):
    image, dpi, tags = slips[0][0], (200, 200), Image.Exif()
    for name, mode in (("alpha.png", "RGBA"), ("deep.png", "I;16"), ("a.bmp", "L"), ("a.jpg", "L")):
        image.convert(mode).save(scans / name, dpi=dpi)
    deep, tiff = np.asarray(image).astype(np.uint16) * 257, {"resolution": dpi, "resolutionunit": 2}
    tifffile.imwrite(scans / "white is zero.tif", ~deep, photometric="miniswhite", **tiff)
    planes = np.stack([deep] * 3)
    tifffile.imwrite(scans / "planar.tif", planes, photometric="rgb", planarconfig=2, **tiff)
    image.resize((image.width * 2, image.height)).save(scans / "fax.tif", dpi=(400, 200))
    tags[0x0112] = 6
    for ending in ("jpg", "tif", "png"):
        image.rotate(90, expand=True).save(scans / f"turned.{ending}", exif=tags, dpi=dpi)
    for path in scans.iterdir():
        write_searchable(path, [], tmp_path / "made.pdf")
        scan = load_scan(tmp_path / "made.pdf")
        assert scan.width / scan.dpi == pytest.approx(image.width / 200, 0.01), path.name
        shown = np.asarray(Image.fromarray(scan.pixels).resize(image.size))
        assert np.corrcoef(shown.flat, np.asarray(image).flat)[0, 1] > 0.95, path.name


def test_whatever_a_file_raises_it_alone_fails(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7 and no more")
    pdf = pikepdf.new()
    add_page(pdf)
    pdf.save(tmp_path / "b.pdf")
    for name in ("a.pdf", "b.pdf", "gone.png"):
        with pytest.raises(UnreadableError):
            write_searchable(tmp_path / name, [Page(name, 2, "ok")], tmp_path / "made.pdf")
    assert not (tmp_path / "made.pdf").exists()


def test_a_run_exports_odd_files_with_the_rest(scans, out, slips):
    Image.new("L", (1, 5000), 255).save(scans / "thin.png")
    save_pages(scans / "pages.tif", [slips[0][0]] * 2)
    slips[0][0].save(scans / "a.webp", lossless=True)
    shutil.copy(EXAMPLES / "booklet.pdf", scans)
    pdf = pikepdf.new()
    add_page(pdf, typed("The reading room opens at nine", "and closes at six in the evening."))
    right = saved(pdf, scans)
    assert not run(scans, out, formats="pdf").failures
    assert set(pq.read_table(out / "words/a.pdf")["origin"].to_pylist()) == {"pdf"}
    assert (out / "pdf/a.pdf.pdf").read_bytes() == right.read_bytes()
    assert pdfium_text(out / "pdf/pages.tif.pdf").split() == slips[0][1].split() * 2
    assert pdfium_text(out / "pdf/a.webp.pdf").split() == slips[0][1].split()
    assert len(look(out / "pdf/thin.png.pdf")) == 1
    assert images_in(out / "pdf/booklet.pdf.pdf") == images_in(scans / "booklet.pdf")
