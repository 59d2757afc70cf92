"""What is done for speed alone changes no result: cropping, squeezing, and one word's measure."""

import random

import numpy as np
import pytest
from helpers import needs_shaping
from PIL import Image
from specimens.canvas import DEVANAGARI, FONTS, line_image

import digitize
from digitize.api.engines import engine_for
from digitize.ocr.detect.sizes import with_shared_sizes
from digitize.ocr.detect.track import Track
from digitize.ocr.one_word import is_sure, read_one_word
from digitize.ocr.prepare.frame import Pyramid, moved, turning
from digitize.settings import Settings

pytestmark = needs_shaping
LINE = "सभी पुस्तकें समय पर लौटा दें"


def read(image):
    return next(digitize.read(image))


def ink_of(image):
    return image.point(lambda tone: 255 * (tone < 128)).getbbox()


def by_header_line(image):
    word = read_one_word(Pyramid(np.asarray(image)), engine_for(Settings()).recognizer)
    return word.readings[0].text if word and is_sure(word) else None


def test_most_words_need_no_detector_and_none_is_misread_for_that():
    rng = random.Random(0)
    words = rng.choices([word for word in DEVANAGARI if not {"ः", "।"} & set(word)], k=30)
    texts = [by_header_line(line_image(w, rng.choice(FONTS), rng.randint(28, 44))) for w in words]
    assert all(text in (word, None) for word, text in zip(words, texts, strict=True))
    assert texts.count(None) < 10


def test_a_second_line_in_a_small_image_is_not_lost():
    first, second = line_image("पुस्तकालय", size=36), line_image("नगर", size=36)
    image = Image.new("L", (first.width, first.height + second.height), 255)
    image.paste(first), image.paste(second, (0, first.height))
    assert read(image).text.split() == ["पुस्तकालय", "नगर"]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_boxes_are_on_the_ink_of_a_page_with_wide_margins(turn):
    page, line = Image.new("L", (1100, 1100), 255), line_image(LINE, size=34)
    for row in range(4):
        page.paste(line, (560, 520 + line.height * row))
    page = page.rotate(turn, expand=True)
    found = read(page)
    assert found.text.splitlines() == [LINE] * 4
    boxes = np.array([word.box for word in found.words])
    assert np.allclose([*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)], ink_of(page), atol=5)


def test_a_pale_line_alone_in_a_margin_is_read():
    page, line = Image.new("L", (900, 1000), 255), line_image(LINE, size=34)
    for row in range(4):
        page.paste(line, (100, 100 + line.height * row))
    page.paste(line.point(lambda tone: 190 + tone * 65 // 255), (100, 880))
    assert read(page).text.splitlines() == [LINE] * 5


def test_words_keep_their_places_across_wide_spaces():
    words = [line_image(word, size=36) for word in LINE.split()]
    lefts = np.cumsum([20] + [word.width - 10 for word in words]).tolist()
    image = Image.new("L", (lefts[-1] + 30, 100), 255)
    for word, left in zip(words, lefts, strict=False):
        image.paste(word, (left, 10), word.point(lambda tone: 255 - tone))
    starts = np.add(lefts[:-1], [ink_of(word)[0] for word in words])
    assert np.allclose([word.box.left for word in read(image).words], starts, atol=4)


@pytest.mark.parametrize("seed", range(5))
def test_lines_of_one_size_get_one_core_and_footnotes_keep_theirs(seed):
    rng, true = random.Random(seed), [12.0] * 30 + [9.0] * 6 + [20.0]
    ends = np.array([0.0, 400.0])
    tracks = [Track(0, 400, ends, np.zeros(2), core * rng.gauss(1, 0.02)) for core in true]
    shared = with_shared_sizes(tracks)
    cores = np.array([track.core for track in shared])
    assert np.allclose(cores, true, rtol=0.05)
    assert cores[:30].std() < 0.01
    assert np.allclose([t.middle for t in shared], [t.middle for t in tracks])


@pytest.mark.parametrize("seed", range(10))
def test_a_moved_box_is_the_one_round_its_moved_corners(seed):
    rng = np.random.default_rng(seed)
    matrix = np.column_stack([turning(rng.uniform(0, 360)) * rng.uniform(0.2, 3, 2), [5, -7]])
    (left, right), (top, bottom) = np.sort(rng.uniform(0, 99, (2, 2)))
    corners = matrix @ [[left, left, right, right], [top, bottom, top, bottom], [1] * 4]
    box = moved(np.array([[left, top, right, bottom]]), matrix)[0]
    assert np.allclose(box, [*corners.min(axis=1), *corners.max(axis=1)])
