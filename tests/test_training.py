import random
import re
import shutil

import numpy as np
import pytest
from helpers import SHARED, SYSTEM_FONTS, cer, cli, needs_shaping, needs_shared, needs_torch
from specimens.canvas import FONTS, Canvas

import digitize
from digitize.api.catalogue import load_recognizer, model_file
from digitize.networks.modelfile import ModelFile
from digitize.ocr import strip
from digitize.ocr.recognize.alphabet import can_spell
from digitize.ocr.recognize.language import LanguageModel
from digitize.training import samples
from digitize.training.lines import language
from digitize.training.lines.calibrate import as_line, calibrate
from digitize.training.match import match
from digitize.training.real import page_lines
from digitize.training.truth import Labelled


@pytest.fixture(scope="module")
def matched(tmp_path_factory, notice):
    notice.save(path := tmp_path_factory.mktemp("page") / "a.png")
    truth = next(digitize.read(notice)).text.replace("किनारे", "किनारा").replace("व्यापारी ", "")
    lines = list(page_lines([Labelled(path, truth)], load_recognizer("hog-line")))
    return {
        doubt: [sample for line in lines for sample in match(*line, doubt)] for doubt in (1, 0.5)
    }


def test_matching_keeps_the_truth_and_drops_what_it_cannot_pair(matched):
    trusting, doubting = (" ".join(sample.text for sample in matched[doubt]) for doubt in (1, 0.5))
    assert "किनारा" in trusting and "किनारा" not in doubting
    assert "व्यापारी" not in trusting
    assert len(doubting) > 400
    for sample in matched[1][::4]:
        assert (
            cer(
                sample.text,
                next(digitize.read(np.pad(255 - sample.image, 12, constant_values=255))).text,
            )
            < 35
        )


def test_the_language_model_is_a_distribution(tmp_path):
    rng = random.Random(0)
    language.build(["".join(rng.choices("कखग ", (9, 3, 1, 2), k=4000))], tmp_path / "m")
    model = LanguageModel(ModelFile(tmp_path / "m"))
    for context in ("".join(rng.choices("कखग ", k=5)) for _ in range(30)):
        total = sum(np.exp(-model.costs(model.symbols(context + label))[-1]) for label in "कखग ")
        assert total == pytest.approx(1, abs=0.12)


@needs_torch
def test_training_resumes_and_its_export_reads_a_real_strip(matched, tmp_path):
    from digitize.training.lines.fit import RECIPES, export_checkpoint, train

    samples.save(tmp_path / "pages-a.arrow", matched[0.5])
    recipe, start = RECIPES["handwriting"], model_file("hog-line")
    steps = [step for total in (2, 4) for step, _ in train(tmp_path, recipe, total, 0, start)]
    assert steps == [2, 4]
    export_checkpoint(tmp_path, recipe, tmp_path / "m")
    strips, truths = zip(*map(as_line, matched[0.5]), strict=True)
    readings = load_recognizer(str(tmp_path / "m")).read(strips)
    assert cer(" ".join(truths), " ".join(reading.text for reading in readings)) < 10


@needs_torch
def test_one_seed_gives_one_network(matched, tmp_path):
    from digitize.training.lines.fit import RECIPES, train

    losses = []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        samples.save(tmp_path / name / "pages-a.arrow", matched[1])
        losses += [loss for _, loss in train(tmp_path / name, RECIPES["print"], 2, seed)]
    assert losses[0] == losses[1] != losses[2]


def test_calibration_learns_how_often_words_are_wrong(matched, tmp_path):
    """The image cannot show that a third of these truths are nonsense."""
    lines = [as_line(sample) for sample in matched[0.5]]
    lines += [(strip, "x") for strip, _ in lines[::2]]
    shutil.copy(model_file("hog-line").path, path := tmp_path / "m")
    calibrate(path, lines)
    readings = load_recognizer(str(path)).read([strip for strip, _ in lines])
    confidences = [word.confidence for reading in readings for word in reading.words]
    assert np.mean(confidences) == pytest.approx(2 / 3, abs=0.1)


@needs_torch
@needs_shaping
def test_adapt_learns_a_books_own_letter(scans, tmp_path):
    """In this book, the glyph of ब stands for व."""
    rng = random.Random(0)
    for number in range(2):
        page = Canvas(rng, 1100, 1100)
        page.font = FONTS[2]
        lines = page.paragraph(
            (80, 1020), 60, 1040, vocabulary=["बन", "बात", "सब", "कब", "नाम", "मन", "बस"]
        )
        page.image.save(scans / f"{number}.png")
        (scans / f"{number}.gt.txt").write_text("\n".join(lines).replace("ब", "व"), "utf-8")
    before, after = map(float, re.findall(r"([\d.]+)%", cli("adapt", scans, tmp_path / "m").stdout))
    assert before > 10 and after < before / 3


@needs_torch
def test_adapt_never_writes_over_a_model_with_a_worse_one(notice, scans, tmp_path, monkeypatch):
    from digitize.training.lines import adapt

    notice.save(scans / "a.png")
    (scans / "a.gt.txt").write_text(next(digitize.read(notice)).text, "utf-8")
    shutil.copy(shipped := model_file("hog-line").path, model := tmp_path / "book.model")
    monkeypatch.setattr(adapt, "STEPS", 4)
    monkeypatch.setattr(adapt, "RATE", 0.05)
    outcome = adapt.adapt(scans, model, str(model))
    assert outcome.after > outcome.before
    assert model.read_bytes() == shipped.read_bytes()


@needs_shared
@needs_shaping
def test_rendered_strips_have_labels_that_the_network_can_give(tmp_path):
    from digitize.training.lines.render import Renderer

    if not list(SYSTEM_FONTS.rglob("C059*")):
        pytest.skip("needs fonts-urw-base35")
    for name in ("text", "handwritten"):
        (tmp_path / name).symlink_to(SHARED / "data" / name)
    shutil.copytree(FONTS[0].parent, tmp_path / "unseen-fonts")
    renderer, rng = Renderer(tmp_path, SYSTEM_FONTS, held_out=True), random.Random(0)
    made = [make(rng) for make in (renderer.printed, renderer.handwritten) for _ in range(200)]
    assert all(len(one.image) == strip.HEIGHT and can_spell(one.text) for one in made)
    assert 0 < sum(not one.text for one in made) < 30
