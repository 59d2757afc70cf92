"""The detector's recipe, from pages to a model file, at the smallest size."""

import random
from pathlib import Path

import numpy as np
import pytest
from helpers import needs_shaping
from specimens.canvas import Canvas, line_image

from digitize.api.engines import engine_for
from digitize.ocr.detect.learned import SHIPPED_DETECTOR, LineDetector
from digitize.ocr.prepare.frame import Pyramid
from digitize.settings import Settings
from digitize.training.detector import font
from digitize.training.detector.labels import CORE_UNIT, SIDE, Y_UNIT
from digitize.training.detector.pages import training_page
from digitize.training.detector.real_pages import label_page, label_word, piece_of
from digitize.training.detector.stock import KINDS, Stock

pytestmark = needs_shaping


@pytest.fixture(scope="module")
def printed():
    canvas = Canvas(random.Random(0), 900, 500)
    return canvas.paragraph((60, 840), 50, 450), np.array(canvas.image)


@pytest.fixture(scope="module")
def stock(printed):
    words = [np.zeros((font.HEIGHT, width), np.uint8) for width in (12, 40, 70, 110)]
    for word in words:
        word[font.HEADER - 2 : font.HEADER + 2] = word[font.HEADER :][: font.CORE, ::11] = 255
    types = {kind: [font.Type(words, words[:2], words[:1])] for kind in KINDS}
    photo = np.random.default_rng(0).integers(0, 255, (60, 80), np.uint8)
    engine = engine_for(Settings())
    word = label_word(np.array(line_image("परिस्थिति"))[34:86, 32:-32], engine)
    return Stock(types, words, [photo], [label_page(printed[1], engine)], [word])


def test_every_seed_gives_a_page_and_always_the_same(stock):
    for seed in range(100):
        grey, labels = training_page(stock, seed)
        assert (grey.shape, labels.shape) == ((SIDE, SIDE), (3, SIDE // 2, SIDE // 2))
    again = training_page(stock, seed)
    assert (again[0] == grey).all()
    assert (again[1] == labels).all()


def test_a_real_page_is_labelled_along_its_header_lines(stock, printed):
    assert len(stock.pages[0].lines) == len(printed[0])
    grey, (headers, cores, _) = piece_of(random.Random(0), stock.pages[0])
    at = np.nonzero(cores)
    on, under = (
        grey[((headers[at] / Y_UNIT) + depth * cores[at] / CORE_UNIT).astype(int), 2 * at[1]].mean()
        for depth in (0, 0.25)
    )
    assert on < under - 30


def test_training_resumes_exactly_and_exports(stock, printed, tmp_path: Path, monkeypatch):
    pytest.importorskip("torch")
    from digitize.training.detector import export, fit

    monkeypatch.setattr(fit, "SAVE_EVERY", 2)
    monkeypatch.setattr(export, "CALIBRATION_BATCHES", 2)
    plan = fit.Plan(steps=4, batch=2, crop=128, rate=1e-5)
    for name in ("whole", "stopped"):
        stock.save(tmp_path / name)
    *_, whole = fit.train(tmp_path / "whole", plan, SHIPPED_DETECTOR)
    assert next(fit.train(tmp_path / "stopped", plan, SHIPPED_DETECTOR))[0] == 2
    ((step, losses),) = fit.train(tmp_path / "stopped", plan, None)
    assert (step, losses) == (4, pytest.approx(whole[1], rel=1e-3))
    export.export_checkpoint(tmp_path / "stopped", tmp_path / "new.model")
    found = LineDetector(tmp_path / "new.model").detect(Pyramid(printed[1]))
    assert len(found.tracks) == len(printed[0])
