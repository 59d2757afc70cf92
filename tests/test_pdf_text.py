"""A PDF's own text is taken where it is right and can be seen, and nowhere else."""

import random
import shutil
import subprocess
from dataclasses import replace

import pikepdf
import pytest
from helpers import ROOT, SHARED, cer, needs_program, needs_shared
from pdfs import add_page, add_scan, helvetica, image_stream, saved, typed
from pikepdf import Dictionary, Name
from PIL import Image

import digitize
from digitize import script
from digitize.api.pdf_words import with_own_text
from digitize.export.pdf.unicode_maps import to_unicode
from digitize.ingest.documents import open_document
from digitize.ingest.text import Glyph, TextLayer, TextWord
from digitize.page import Box, Char, Line, Page, Word, regions_around

LETTER = (
    "Parcel Il1-2031/O08 goes to Chloë Dürer today.",
    "Send the papers to records_room7@example.net",
    "and pay the fee of £92 before the end of the month.",
)
PROSE = (
    "नगर पुस्तकालय की सूचना में लिखा है कि विद्यार्थियों के लिए कार्यक्रम हर शनिवार को होगा। "
    "सदस्यता का शुल्क पचास रुपये है और छुट्टियों में वाचनालय बंद रहेगा। किसी भी जानकारी के लिए "
    "कार्यालय से मिलिए, और अपना पहचान पत्र साथ लाइए।"
)


def read(pdf, folder, **options):
    (page,) = digitize.read(saved(pdf, folder), **options)
    return page


def taken(page):
    return [word.text for word in page.words if word.origin == "pdf"]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_right_text_comes_out_exact(tmp_path, turn):
    pdf = pikepdf.new()
    upright = pikepdf.Matrix().translated(180, 180).rotated(turn).translated(-180, -90)
    sheet = add_page(pdf, upright.encode() + b" cm " + typed(*LETTER), (360, 360))
    sheet.Rotate, sheet.CropBox = turn, [5, 10, 350, 345]
    page = read(pdf, tmp_path)
    assert page.text.splitlines() == list(LETTER)
    assert {(word.origin, word.confidence) for word in page.words} == {("pdf", 1)}
    for word in page.words:
        left, top, right, bottom = word.box
        assert page.scan()[top:bottom, left:right].min() < 100


def test_fonts_are_judged_one_by_one(tmp_path):
    pdf = pikepdf.new()
    words = ("this other type is drawn as the rest", "but its map has the wrong letter t")
    sheet = add_page(pdf, typed(*LETTER) + typed(*words, top=80, font="Broken"))
    broken = {code: chr(code) for code in range(32, 127)} | {ord("t"): "k"}
    sheet.Resources.Font.Broken = helvetica(pdf, ToUnicode=pdf.make_stream(to_unicode(broken, 1)))
    page = read(pdf, tmp_path)
    assert taken(page) == " ".join(LETTER).split()
    assert cer("\n".join(LETTER + words), page.text) < 2


SECRET = typed("Secret 4471", top=80)
HIDDEN = {
    "under a black box": SECRET + b"15 75 90 16 re f",
    "under a white box": SECRET + b"1 g 15 75 90 16 re f",
    "with its tops showing": SECRET + b"15 75 90 11.5 re f",
    "under a picture": SECRET + b"90 0 0 16 15 75 cm /Patch Do",
    "typed over": SECRET + b"1 g 15 75 90 16 re f 0 g " + typed("Public 5580", top=80),
    "white": b"1 g " + SECRET,
    "invisible": b"3 Tr " + SECRET,
    "clipped": b"0 100 360 80 re W n " + SECRET,
    "off the page": typed("Secret 4471", top=-40),
}


@pytest.mark.parametrize("how", HIDDEN)
def test_hidden_text_is_never_taken(tmp_path, how):
    pdf = pikepdf.new()
    patch = image_stream(pdf, Image.new("L", (9, 9), 255))
    add_page(pdf, typed(*LETTER) + HIDDEN[how], Patch=patch)
    page = read(pdf, tmp_path)
    assert taken(page)[: len(LETTER[0].split())] == LETTER[0].split()
    assert "Secret" not in page.text
    assert "4471" not in page.text


@pytest.mark.parametrize("how", ["invisible", "under the scan", "under a smaller scan"])
def test_an_earlier_ocr_is_never_taken(tmp_path, how):
    pdf = pikepdf.new()
    add_page(pdf, typed(*LETTER))
    picture = Image.fromarray(read(pdf, tmp_path).scan())
    pdf = pikepdf.new()
    sheet = add_scan(pdf, picture)
    earlier = b"3 Tr " * (how == "invisible") + typed(*LETTER).replace(b"today", b"toclay")
    sheet.contents_add(earlier, prepend=how != "invisible")
    if "smaller" in how:
        sheet.MediaBox = [0, 0, 400, 200]
    page = read(pdf, tmp_path)
    assert (taken(page), "today" in page.text) == ([], True)
    if "smaller" not in how:  # Such a page costs no more than a plain scan.
        document = open_document(tmp_path / "a.pdf")
        assert document.text(0, document.scan(0)) is None
        document.close()


@pytest.mark.parametrize(
    "renderer", ["pdfium", pytest.param("poppler", marks=needs_program("pdftoppm"))]
)
@pytest.mark.parametrize("stale", [False, True])
def test_a_filled_field_with_no_appearance_is_read_once(tmp_path, renderer, stale):
    pdf = pikepdf.new()
    sheet = add_page(pdf, typed("Name of the reader", "Town of the reader", "Pass word"))
    values = (("सीता त्रिपाठी", 0), ("Nashik 422001", 0), ("hunter", 1 << 13))
    sheet.Annots = [
        pdf.make_indirect(
            Dictionary(
                Subtype=Name.Widget,
                FT=Name.Tx,
                T=str(row),
                V=value,
                Ff=flags,
                DA="/F 11 Tf 0 g",
                Rect=[125, 146 - 18 * row, 300, 161 - 18 * row],
            )
        )
        for row, (value, flags) in enumerate(values)
    ]
    pdf.Root.AcroForm = Dictionary(Fields=sheet.Annots, DR=sheet.Resources, NeedAppearances=stale)
    text = " ".join(read(pdf, tmp_path, pdf_renderer=renderer).text.split())
    assert text.startswith("Name of the reader सीता त्रिपाठी Town of the reader Nashik 422001 Pass")
    assert [text.count(value) for value in ("सीता", "Nashik", "Pass word")] == [1, 1, 1]
    assert "hunter" not in text


def test_a_field_is_read_as_its_appearance_shows_it(tmp_path):
    pdf = pikepdf.new()
    sheet, box = add_page(pdf, typed("Town of the reader")), [0, 0, 175, 15]
    drawn = pdf.make_stream(
        typed("Nashik Road", top=4, left=2), Subtype=Name.Form, BBox=box, Resources=sheet.Resources
    )
    field = Dictionary(Subtype=Name.Widget, FT=Name.Tx, T="town", V="Nashik Road", F=4)
    field.AP, field.Rect = Dictionary(N=drawn), [125, 146, 300, 161]
    sheet.Annots = [pdf.make_indirect(field)]
    pdf.Root.AcroForm = Dictionary(Fields=sheet.Annots)
    assert cer("Town of the reader Nashik Road", read(pdf, tmp_path).text) < 7


@needs_program("chromium")
def test_devanagari_that_a_browser_printed(tmp_path):
    font = (ROOT / "benchmarks/specimens/fonts/serif.ttf").as_uri()
    style = f"@font-face {{font-family: a; src: url({font})}} @page {{size: 6in 3in}}"
    body = f"<p style='font: 17px/1.8 a, serif'>{PROSE}"
    body += "<p>The floor of the reading room is 400 m<sup>2</sup>"
    (tmp_path / "a.html").write_text(f"<meta charset=utf-8><style>{style}</style>{body}", "utf-8")
    options = "--headless --no-sandbox --disable-background-networking --no-pdf-header-footer"
    places = f"--user-data-dir={tmp_path / 'profile'}", f"--print-to-pdf={tmp_path / 'a.pdf'}"
    command = [shutil.which("chromium"), *options.split(), *places, tmp_path / "a.html"]
    subprocess.run(command, check=True, capture_output=True)
    (page,) = digitize.read(tmp_path / "a.pdf")
    assert page.text.split()[: len(PROSE.split())] == PROSE.split()
    assert len(taken(page)) > 0.9 * len(PROSE.split())
    assert [char.raised for char in list(page.words)[-1].chars] == [False, True]
    assert page.text.endswith("m²\n")


def box_at(place):
    left, top = place % 10 * 300, place // 10 * 80
    return Box(left, top, left + 250, top + 40)


def merged(read_words, given_words, confidence=0.99):
    """The words that result, where the recognizer and one font of the file say these."""
    words = [
        Word(tuple(Char(c, confidence, box_at(n)) for c in script.clusters(text)), confidence)
        for n, text in enumerate(read_words)
    ]
    rows = ([w for w in words[n : n + 10] if w.chars] for n in range(0, len(words), 10))
    lines = tuple(Line(tuple(row)) for row in rows if row)
    page = replace(Page("", 1, "ok", lines), regions=regions_around(lines))
    given = [
        TextWord(tuple(Glyph(letter, 1, box_at(n)) for letter in text), box_at(n))
        for n, text in enumerate(given_words)
    ]
    return list(with_own_text(page, TextLayer(given, (), list)).words)


BROKEN_MAPS = {
    "legacy": lambda word: "".join(chr(97 + ord(letter) % 26) for letter in word),
    "in visual order": script.to_visual,
    "one letter for another": lambda word: word.replace("श", "ि"),
    "two letters exchanged": lambda word: word.replace("स", "म"),
    "no half forms": lambda word: word.replace("स्", "\0").replace("ल्", "\0"),
    "one conjunct": lambda word: word.replace("द्य", "ध"),
}


@pytest.mark.parametrize("fault", BROKEN_MAPS)
def test_a_broken_map_changes_no_word(fault):
    words = PROSE.split()
    assert [word.text for word in merged(words, map(BROKEN_MAPS[fault], words))] == words


@pytest.mark.parametrize("seed", range(10))
def test_a_right_font_mends_unsure_words_and_supplies_missed_ones(seed):
    words, chance = PROSE.split(), random.Random(seed)
    wrong, missed = chance.sample(range(len(words)), 2)
    reading = [*words]
    reading[wrong], reading[missed] = words[wrong] + "ठ", ""
    result = merged(reading, words, confidence=0.6)
    assert [(word.text, word.origin) for word in result] == [(word, "pdf") for word in words]


@needs_shared
def test_the_reported_invoice_comes_out_exact():
    path = SHARED / "data/reported/pdf_good_text_replaced.pdf"
    assert next(digitize.read(path)).text == path.with_suffix(".gt.txt").read_text("utf-8")


@needs_shared
@pytest.mark.parametrize("kind", ["broken_layer", "legacy_font", "preeti_font"])
def test_no_devanagari_is_taken_from_real_broken_layers(kind):
    path = max((SHARED / "data/printed/unlabelled").glob(f"*{kind}.pdf"))
    page = next(digitize.read(path))
    assert script.has_letters(page.text)
    assert not any(letter.isalpha() for letter in "".join(taken(page)))
