"""Nothing is dropped, nothing is invented, and what is not read is reported."""

import random
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from detection import SPOILS, fate, spoil
from helpers import SHARED, cer, needs_shaping, needs_shared
from PIL import Image
from specimens.canvas import ENGLISH, Canvas, line_image

import digitize
from digitize.api.engines import engine_for
from digitize.ocr.detect import channels
from digitize.ocr.detect.bands import follow_bands
from digitize.ocr.detect.pieces import cut_at_rules, join_pieces
from digitize.ocr.detect.track import Track
from digitize.ocr.orientation import Lines, right_way_up
from digitize.ocr.prepare.frame import Pyramid
from digitize.ocr.recognize.faded import follow_faded
from digitize.ocr.recognize.readings import read_tracks
from digitize.settings import Settings

pytestmark = needs_shaping


def read(image):
    return next(digitize.read(image))


def small_page(seed=0):
    canvas = Canvas(random.Random(seed), 900, 620)
    return canvas, canvas.paragraph((60, 840), 50, 560)


def unread_boxes(page):
    return [region.box for region in page.regions if region.role == "unread"]


def test_a_clean_page_has_nothing_unread():
    canvas, lines = small_page()
    page = read(canvas.image)
    assert cer("\n".join(lines), page.text) < 1
    assert (page.unread, unread_boxes(page)) == (0, [])


@pytest.mark.parametrize("kind", SPOILS)
def test_spoiled_lines_are_read_or_reported(kind):
    pixels, rng = np.array(small_page()[0].image), random.Random(1)
    chosen = read(pixels).lines[1::3]
    for left, top, right, bottom in (line.box for line in chosen):
        spoil(rng, pixels[top:bottom, left:right], kind)
    page = read(pixels)
    fates = [fate(line, page) for line in chosen]
    assert "lost" not in fates
    assert "reported" not in fates or page.unread > 0.04


@pytest.mark.parametrize("blur", [4, 5, 6])
def test_a_page_too_blurred_to_read_is_unread_and_not_blank(blur):
    page = read(cv2.GaussianBlur(np.array(small_page()[0].image), (0, 0), blur))
    assert page.status != "blank"
    assert page.unread > 0.5


def test_show_through_gives_no_text():
    canvas, lines = small_page()
    back = 255 - cv2.GaussianBlur(np.array(small_page(1)[0].image)[:, ::-1], (0, 0), 1)
    assert not read(255 - back // 3).text
    front = np.vstack([np.array(canvas.image), np.full_like(back, 255)])
    page = read(np.minimum(front, 255 - np.tile(back, (2, 1)) // 5))
    assert cer("\n".join(lines), page.text) < 3


@pytest.mark.parametrize("turns", range(4))
def test_a_pale_page_is_read_any_way_up_and_its_back_gives_nothing(turns):
    canvas, lines = small_page(2)
    pale = np.rot90(255 - (255 - np.array(canvas.image)) // 3, turns)
    assert cer("\n".join(lines), read(pale.copy()).text) < 3
    assert not read(pale[:, ::-1].copy()).text


def test_faded_print_is_not_taken_for_show_through():
    canvas, lines = small_page()
    pixels = np.array(canvas.image)
    pixels[310:] = 255 - (255 - pixels[310:]) // 3
    assert cer("\n".join(lines), read(pixels).text) < 3


def test_light_print_on_a_dark_band_is_read():
    canvas = Canvas(random.Random(2), 900, 500)
    canvas.draw.rectangle((40, 30, 860, 150), 70)
    lines = canvas.put(80, 115, canvas.words(3), 1.8, ink=255)
    lines += canvas.paragraph((60, 840), 190, 450)
    assert cer("\n".join(lines), read(canvas.image).text) < 1


def test_small_print_under_large_is_read():
    canvas = Canvas(random.Random(3), 2000, 2600)
    lines = canvas.paragraph((100, 1900), 100, 700, scale=2)
    lines += canvas.paragraph((100, 1100), 2300, 2400, scale=0.7)
    page = read(canvas.image)
    assert len(page.lines) == len(lines)
    assert cer("\n".join(lines), page.text) < 2


def test_turned_words_have_true_boxes():
    canvas, _ = small_page()
    page = Image.new("L", (1100, 620), 255)
    page.paste(canvas.image, (0, 0))
    page.paste(line_image("विद्यालय पुस्तक", size=32).rotate(90, expand=True), (940, 150))
    turned = [word for word in read(page).words if word.chars[0].angle % 360 > 45]
    assert [word.text for word in turned] == ["विद्यालय", "पुस्तक"]
    rows, columns = np.nonzero(np.asarray(page)[:, 920:] < 128)
    ink = columns.min() + 920, rows.min(), columns.max() + 921, rows.max() + 1
    assert type(turned[0].box).around(word.box for word in turned) == pytest.approx(ink, abs=4)
    assert turned[0].box.top > turned[1].box.top


def test_english_on_its_head_is_turned():
    canvas = Canvas(random.Random(0), 1200, 900)
    lines = canvas.paragraph((60, 1100), 60, 220, vocabulary=ENGLISH)
    page = read(canvas.image.rotate(180))
    assert page.rotation == 180
    assert cer("\n".join(lines), page.text) < 2


@pytest.mark.parametrize("size", [16, 30, 60, 120])
@pytest.mark.parametrize("text", ["है", "७", "परिस्थिति", "छोटे-छोटे"])
def test_a_word_cut_close_is_read_at_any_size(text, size):
    pixels = np.array(line_image(text, size=size))
    rows, columns = np.nonzero(pixels < 200)
    tight = pixels[rows.min() - 2 : rows.max() + 3, columns.min() - 2 : columns.max() + 3]
    assert cer(text, read(tight).text) == 0


def level(left, right, y):
    return Track(left, right, np.array([left, right]), np.array([y, y]), 10)


def test_pieces_are_joined_whatever_their_order_and_cut_at_rules():
    rng = random.Random(0)
    for _ in range(30):
        pieces = [
            level(x, x + rng.uniform(46, 52), y + rng.uniform(-1, 1))
            for y in range(0, 200, 20)
            for x in range(0, 300, 50)
        ]
        lines = join_pieces(rng.sample(pieces, len(pieces)))
        assert sorted(round(line.ys[0] / 20) for line in lines) == list(range(10))
        assert all(line.left == 0 and (np.diff(line.xs) >= 0).all() for line in lines)
        x = rng.uniform(20, 270)
        cut = cut_at_rules(lines, np.array([[x - 1, -20, x + 1, 240]]))
        assert len(cut) == 20
        assert not any(piece.left < x < piece.right for piece in cut)


@needs_shared
@pytest.mark.parametrize(
    "name", ["small_line_dropped", "bold_tight_lines_lost", "dot_matrix", "vertical_headers"]
)
def test_reported_cases_of_dropped_lines(name):
    scan = SHARED / "data" / "reported" / f"{name}.png"
    assert cer(scan.with_suffix(".gt.txt").read_text("utf-8"), read(scan).text) < 2


def test_a_few_clear_lines_settle_which_way_up_a_smeared_page_is():
    pixels, engine = np.array(small_page()[0].image), engine_for(Settings())
    for n, line in enumerate(read(pixels).lines):
        left, top, right, bottom = line.box
        if n % 4:
            pixels[top:bottom, left:right] = cv2.blur(pixels[top:bottom, left:right], (40, 1))
    upside_down = Lines.of(engine.detector.detect(Pyramid(pixels), 180), engine.recognizer)
    assert right_way_up(upside_down, engine.detector, engine.recognizer).found.frame.rotation == 0


def test_a_scrap_that_reads_surely_does_not_turn_a_page_over():
    engine, pixels = engine_for(Settings()), np.array(small_page()[0].image)
    mirrored = Lines.of(
        engine.detector.detect(Pyramid(pixels[:, ::-1].copy()), 0), engine.recognizer
    )
    found = engine.detector.detect(Pyramid(pixels), 0)
    track = found.tracks[0]
    turned = replace(found.frame, rotation=180)
    scrap = replace(
        found, frame=turned, tracks=[track.between(track.left, track.left + 4 * track.core)]
    )
    detector = SimpleNamespace(detect=lambda *_: mirrored.found)
    first = Lines.of(scrap, engine.recognizer)
    assert first.merit() > mirrored.merit()
    assert right_way_up(first, detector, engine.recognizer).found.frame.rotation == 0


@pytest.mark.parametrize("beside", [0.2, 1])
def test_a_piece_of_a_faded_line_is_followed_to_its_ends_and_no_further(beside):
    engine, column = engine_for(Settings()), np.array(small_page()[0].image)
    pixels = np.hstack([column, column])
    line = read(column).lines[3]
    rows = pixels[line.box.top - 3 : line.box.bottom + 3]
    rows[:] = 255 - (255 - rows) * np.repeat([0.2, beside], column.shape[1])
    found = engine.detector.detect(Pyramid(np.hstack([column, column])))
    again = partial(read_tracks, engine.recognizer, replace(found.frame, pyramid=Pyramid(pixels)))
    readings = again(found.tracks)
    whole = min((r for r in readings if r.strip.contrast < 0.5), key=lambda r: r.track.left)
    third = (whole.track.right - whole.track.left) / 3
    piece = whole.track.between(whole.track.left + third, whole.track.right - third)
    seen = [r for r in readings if r is not whole] + again([replace(piece, score=0.6)])
    *others, followed = follow_faded(seen, again)
    assert [r.text for r in others] == [r.text for r in seen[:-1]]
    assert followed.text.replace(" ", "") == whole.text.replace(" ", "")


def test_lines_that_a_drop_capital_joins_are_parted_and_a_hole_parts_none():
    maps = np.zeros((40, 100, channels.CHANNELS), np.float32)
    band = maps[..., channels.BAND]
    band[:] = -5
    band[5, 10:90] = band[10, 10:60] = band[5:11, 9] = band[7:9, 3:10] = 5
    band[25:29, 10:90] = 5
    band[26:28, 40:46] = -5
    tracks = join_pieces(follow_bands(maps)[0])
    ends = sorted((round(t.middle / 4), round(t.right / 4)) for t in tracks if t.length > 5)
    assert [right for _, right in ends] == [90, 60, 90]
