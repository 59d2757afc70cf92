import random
import re

import numpy as np
import pytest
from helpers import SHARED, SYSTEM_FONTS, cer, cli, needs_shaping, needs_shared, needs_torch
from specimens.canvas import FONTS, Canvas

import digitize
from digitize import script
from digitize.api.catalogue import load_recognizer
from digitize.networks.modelfile import ModelFile
from digitize.ocr import strip
from digitize.ocr.recognize.language import LanguageModel
from digitize.training import language, samples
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
    for sample in matched[1]:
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
    model, known = (
        LanguageModel(ModelFile(tmp_path / "m")),
        [script.ALPHABET.index(c) for c in "कखग "],
    )
    for context in (rng.choices(known, k=5) for _ in range(30)):
        total = sum(np.exp(-model.costs(np.array([*context, label]))[-1]) for label in known)
        assert total == pytest.approx(1, abs=0.12)


@needs_torch
def test_training_resumes_and_exports(matched, tmp_path):
    from digitize.training.export import export_checkpoint
    from digitize.training.fit import train

    samples.save(tmp_path / "pages-a.arrow", matched[1])
    ((step, first),), ((last_step, last),) = list(train(tmp_path, 4)), list(train(tmp_path, 12))
    assert (step, last_step) == (4, 12)
    assert last < first
    export_checkpoint(tmp_path, tmp_path / "m")
    assert load_recognizer(str(tmp_path / "m")).read([]) == []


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


@needs_shared
@needs_shaping
def test_rendered_strips_have_readable_labels():
    from digitize.training.render import Renderer

    if not list(SYSTEM_FONTS.rglob("C059*")):
        pytest.skip("needs fonts-urw-base35")
    renderer, rng = (
        Renderer(SHARED / "data/fonts", SHARED / "data/text", SYSTEM_FONTS),
        random.Random(0),
    )
    made = [renderer.sample(rng) for _ in range(300)]
    assert all(len(image) == strip.HEIGHT and script.is_readable(text) for image, text in made)
    assert 0 < sum(not text for _, text in made) < 30
