import random
from dataclasses import replace

import numpy as np
import pytest
from forms import Tally
from helpers import EXAMPLES, SHARED, needs_shaping, needs_shared
from PIL import Image
from specimens.canvas import numeral
from specimens.forms import TUNING, Form, filled_form, scanned
from specimens.pens import traced_hand

import digitize
from digitize.api.engines import engine_for
from digitize.ingest.documents import load_scan
from digitize.ingest.images import scan_of
from digitize.ocr.forms.combs import in_context
from digitize.page.fields import fields_of
from digitize.settings import Settings

pytestmark = needs_shaping


@pytest.fixture(scope="module")
def hand():
    return traced_hand()


def small_form(hand, **style):
    form = Form(random.Random(1), hand, 700)
    form.size, form.cell, form.square, form.colon = 30, 54, 27, ":"
    vars(form).update(style)
    form.put(110, 80, "कृपया सभी जानकारी साफ़ अक्षरों में भरें और प्रपत्र कार्यालय में जमा करें।")
    return form


def ask(form, y, kind, label, right=1000):
    form.answer(kind, label, form.label(110, y, label), right, y)


def read(image):
    return next(digitize.read(image))


def as_print(scan):
    return replace(engine_for(Settings()), classifier=None).read(scan, "", 1)


@pytest.mark.parametrize("turn", [0, 90])
def test_the_example(turn):
    page = read(Image.open(EXAMPLES / "form.png").rotate(turn, expand=True))
    rows = (EXAMPLES / "form.fields.tsv").read_text("utf-8").splitlines()[1:]
    pairs = zip(fields_of(page), rows, strict=True)
    assert np.mean([f"{field.label}\t{field.value}" == row for field, row in pairs]) >= 0.75
    assert page.lines[0].text == "आवेदन पत्र" and "ः\t" not in page.text
    assert [region.number for region in page.regions] == sorted({n.region for n in page.lines})


@pytest.mark.parametrize("layout", TUNING)
def test_scanned_forms(layout, hand):
    tally = Tally()
    image, truths = filled_form(layout, TUNING.index(layout), hand, 10)
    pixels, matrix = scanned(image, 0)
    tally.add(read(pixels), truths, matrix)
    _, paired, invented, digits, ticks, errors = tally.figures()
    assert paired > 90 and invented <= 1 and digits > 90 and ticks > 60 and errors < 30


@pytest.mark.parametrize(
    ("line", "comb"), [("dots", "ticks"), ("solid", "apart"), ("box", "joined")]
)
def test_each_kind_of_blank_with_latin_digits(line, comb):
    form, tally = small_form(traced_hand(digits="0123456789"), line=line, comb=comb), Tally()
    for y, kind, label in ((200, "line", "नाम"), (310, "comb", "पिन कोड"), (420, "choice", "लिंग")):
        ask(form, y, kind, label)
    tally.add(read(form.filled()), form.truths, np.eye(2, 3))
    assert not tally.faults and not tally.counts["invented"]


def test_an_address_on_two_lines_is_one_value_and_an_empty_blank_is_empty(hand):
    form = small_form(hand, line="dots")
    form.hand = replace(hand, words=hand.words[:1] * 3)
    form.rng.choice = lambda options: 1
    ask(form, 200, "line", "पता")
    form.answer("line", "पता", 110, 1000, 280)
    form.rng.choice = lambda options: 0
    ask(form, 370, "line", "राज्य")
    address, state = fields_of(read(form.filled()))
    assert (address.label, len(address.value.split())) == ("पता", 2)
    assert state[:2] == ("राज्य", "")


def test_a_column_of_choices_under_its_question(hand):
    form = small_form(hand)
    for y, question, names in (
        (190, "माध्यम", ["हिंदी", "मराठी"]),
        (420, "क्षेत्र", ["शहरी", "ग्रामीण"]),
    ):
        form.label(110, y, question)
        for n, name in enumerate(names, 1):
            form.put(form.box(140, y + 55 * n, ticked=n == 2) + 14, y + 55 * n, name)
    assert [f[:2] for f in fields_of(read(form.filled()))] == [
        ("माध्यम", "मराठी"),
        ("क्षेत्र", "ग्रामीण"),
    ]


def test_tinted_blanks(hand):
    form = small_form(hand)
    for y, label, (_, image) in zip(
        (200, 300, 400), ("नाम", "थर", "गाँव"), hand.words, strict=False
    ):
        form.label(110, y, label)
        form.draw.rectangle((300, y - 45, 1200, y + 20), 240)
        form.write(form.scaled(image, 40), 340, y - 35)
    fields = fields_of(read(form.filled()))
    assert [field.label for field in fields] == ["नाम", "थर", "गाँव"]
    assert all(field.value for field in fields)


def test_writing_that_reads_as_nothing_is_flagged(hand):
    form, engine = small_form(hand, line="dots"), engine_for(Settings())
    form.rng.choice = lambda options: 1
    for y, label in ((200, "नाम"), (300, "गाँव")):
        ask(form, y, "line", label)

    class PrintOnly:
        def read(self, strips):
            tall = [strip.track.score == 1 for strip in strips]  # Not from the detector.
            readings = engine.recognizer.read(strips)
            return [replace(r, words=[]) if t else r for r, t in zip(readings, tall, strict=True)]

    page = replace(engine, recognizer=PrintOnly()).read(scan_of(form.filled()), "", 1)
    assert [field[1:3] for field in fields_of(page)] == [("\ufffd", 0)] * 2


def test_a_table_with_a_column_of_handwriting(hand):
    form, engine = small_form(hand), engine_for(Settings())
    for n, label in enumerate(("नाम", "गाँव", "राज्य")):
        y = 200 + 80 * n
        for left, right, text in (
            (110, 200, numeral(n + 1) + "."),
            (200, 500, label),
            (500, 1000, "भारत"),
        ):
            form.draw.rectangle((left, y - 55, right, y + 25), None, 0, 2)
            form.put(left + 25, y, text)
    scan = scan_of(form.filled())
    assert fields_of(engine.read(scan, "", 1)) == []

    class Flagging:
        def read(self, strips):
            return [
                replace(r, handwritten=r.text == "भारत") for r in engine.recognizer.read(strips)
            ]

    page = replace(engine, recognizer=Flagging()).read(scan, "", 1)
    assert [f[:2] for f in fields_of(page)] == [(n, "भारत") for n in ("नाम", "गाँव", "राज्य")]


def contents(form):
    for n in range(5):
        y = 180 + 90 * n
        for x in range(round(form.label(110, y, form.words(2))), 1200, 9):
            form.draw.rectangle((x, y - 2, x + 2, y), 0)
        form.put(1215, y, numeral(7 * n + 3))


def figures(form):
    for row, column in np.ndindex(5, 8):
        x, y = 300 + 60 * column, 150 + 60 * row
        form.draw.rectangle((x, y, x + 60, y + 60), None, 0, 2)
        form.put(x + 30, y + 30, numeral((row * column) % 10), anchor="mm")
        form.put(110, y + 40, "मास:")


def numbered(form):
    for n in range(5):
        form.draw.rectangle((110, 150 + 90 * n, 148, 188 + 90 * n), None, 0, 2)
        form.put(129, 171 + 90 * n, numeral(n + 2), anchor="mm")
        form.put(175, 180 + 90 * n, form.words(4))


def underlined(form):
    for n in range(5):
        y, text = 180 + 90 * n, form.words(4)
        x = form.label(110, y, "विषय")
        form.put(x, y, text)
        form.draw.line((x, y + 8, x + form.width(text), y + 8), 0, 2)


@pytest.mark.parametrize("draw", [contents, figures, numbered, underlined])
def test_print_is_not_taken_for_a_form(draw, hand):
    draw(form := small_form(hand))
    scan, engine = scan_of(form.filled()), engine_for(Settings())
    assert replace(engine, classifier=pytest.fail).read(scan, "", 1) == as_print(scan)


def test_an_ordinary_page_is_not_searched(monkeypatch):
    monkeypatch.setattr("digitize.ocr.forms.reader.FormReader.read", pytest.fail)
    assert next(digitize.read(EXAMPLES / "booklet.pdf")).status == "ok"


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "reported/voter_boxes.png",
        "printed/unlabelled/mar_newspaper_article_1.jpg",
        "printed/train/san_grahalaghava/page-256.webp",
    ],
)
def test_real_print_with_boxes_and_fractions_has_no_fields(name):
    assert fields_of(engine_for(Settings()).read(load_scan(SHARED / "data" / name), "", 1)) == []


def test_a_comb_settles_what_one_cell_cannot():
    classes = np.array(["१", "४", "9", "4", "क"])
    torn, devanagari, latin, letter = np.array([[0.5, 0, 0.5, 0, 0], *np.eye(5)[[1, 3, 4]]]) + 1e-6
    for comb, expected in (
        ([torn, devanagari], "१४"),
        ([torn, latin], "94"),
        ([letter, devanagari], "क४"),
    ):
        (chances,) = in_context([np.array(comb)], classes, ~np.isin(classes, ["9", "4"]))
        assert "".join(classes[chances.argmax(axis=1)]) == expected
        assert chances.max(axis=1).min() > 0.95
