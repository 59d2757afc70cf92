import random
import re
import subprocess
import sys
import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from helpers import EXAMPLES, SHARED, cer, cli, needs_shaping, needs_shared
from PIL import Image
from specimens.canvas import FONTS, line_image

import digitize
from digitize import script
from digitize.training.evaluation import Score

NOTICE = (EXAMPLES / "notice.gt.txt").read_text("utf-8")
FAULTS_OF_OTHER_ENGINES = {
    "visarga": "अतः दुःख और प्रातःकाल",
    "colon": "समय : सुबह 10:30 बजे",
    "double danda": "धर्मो रक्षति रक्षितः ॥ १२ ॥",
    "single danda": "वह घर गया। फिर लौटा।",
    "nukta": "ज़रा बड़ी क़लम से पढ़ो",
    "avagraha": "सोऽहम् इति शिवोऽहम्",
    "reph": "कार्य पूर्ण वर्षों कीर्ति आशीर्वाद",
    "short i": "स्थिति शक्ति मन्दिर प्रिय",
    "o against ii": "मोती मीठी रोटी होली चीनी",
    "eyelash ra": "दुसऱ्या वाऱ्यावर कुऱ्हाड",
    "rare letters": "ऐनक औरत झरना शाळा ऋषि ॠकार",
    "devanagari digits": "सन १९४७ में २३५६८० लोग",
    "latin digits": "सन 1947 में 235680 लोग",
    "english": "हमारे विद्यालय में Computer Science की नई किताब आई",
    "short words": "न व च ए तो आ ही जा",
    "candra vowels": "डॉक्टर बँक ऑफिस हूँ",
    "signs": "ॐ मूल्य ₹ ५०० है",
}


@needs_shaping
@pytest.mark.parametrize("font", FONTS, ids=lambda font: font.stem)
@pytest.mark.parametrize("fault", FAULTS_OF_OTHER_ENGINES)
def test_exact_code_points(fault, font):
    text = script.tidy(FAULTS_OF_OTHER_ENGINES[fault])
    read = next(digitize.read(line_image(text, font))).text
    if (fault, font.stem) == ("english", "lohit") and read == text.replace(" S", " s") + "\n":
        pytest.xfail("this face's S is read as s")
    assert read == text + "\n"


def test_the_examples(notice):
    (page,) = digitize.read(EXAMPLES / "notice.png")
    assert cer(NOTICE, page.text) < 0.5
    assert page.text.count("\t") == NOTICE.count("\t")
    assert (
        page.text
        == next(digitize.read(notice)).text
        == next(digitize.read(np.asarray(notice))).text
    )
    pages = list(digitize.read(EXAMPLES / "booklet.pdf"))
    assert [page.number for page in pages] == [1, 2, 3]
    assert (
        cer((EXAMPLES / "booklet.gt.txt").read_text("utf-8"), "".join(page.text for page in pages))
        < 0.5
    )


@pytest.mark.parametrize("degrees", [0, 6, 90, 180, 267])
def test_boxes_lie_on_the_ink_however_the_page_is_turned(notice, degrees):
    image = notice.crop((0, 0, 1240, 560)).rotate(
        degrees, Image.Resampling.BICUBIC, True, fillcolor=240
    )
    (page,) = digitize.read(image)
    assert abs(page.rotation + page.skew - degrees) < 1.2
    ink, covered = np.asarray(image) < 110, np.zeros(image.size[::-1], bool)
    for char in (char for word in page.words for char in word.chars):
        left, top, right, bottom = char.box
        assert ink[top:bottom, left:right].any()
        covered[max(0, top - 2) : bottom + 2, max(0, left - 2) : right + 2] = True
    assert (ink & covered).sum() > 0.97 * ink.sum()
    assert covered.sum() < 7 * ink.sum()


def test_blank_paper_and_a_picture_differ():
    rng = np.random.default_rng(0)
    paper = rng.normal(225, 5, (1400, 1000)) * np.linspace(0.7, 1, 1000)
    assert next(digitize.read(paper.astype(np.uint8))).status == "blank"
    clouds = Image.fromarray(rng.integers(0, 255, (30, 30), np.uint8)).resize(
        (600, 600), Image.Resampling.BICUBIC
    )
    paper[300:900, 200:800] = clouds
    assert next(digitize.read(paper.astype(np.uint8))).status == "no_text"


def test_any_pixels_give_a_page_and_no_confident_text():
    rng, words = random.Random(0), []
    for seed in range(60):
        size = rng.choice([1, 2, 7, 40, 300]), rng.choice([1, 3, 33, 200, 900])
        grain = np.random.default_rng(seed).integers(
            0, 256, [max(1, side // rng.choice([1, 4, 9])) for side in size], np.uint8
        )
        (page,) = digitize.read(Image.fromarray(grain).resize(size[::-1], Image.Resampling.BICUBIC))
        assert page.status != "failed"
        words += page.words
    assert not [word.text for word in words if word.confidence > 0.9 and len(word.chars) > 1]


def test_a_page_shows_itself():
    (page,) = digitize.read(EXAMPLES / "notice.png")
    assert page._repr_png_().startswith(b"\x89PNG")
    assert page.to_arrow()["text"].to_pylist() == page.text.split()


def test_read_prints_text_and_goes_on_after_a_bad_file(tmp_path):
    done = cli(
        "read",
        tmp_path / "absent.png",
        EXAMPLES / "notice.png",
        "--overlay",
        tmp_path / "o.png",
        status=1,
    )
    assert cer(NOTICE, done.stdout) < 0.5
    assert "absent.png" in done.stderr
    assert Image.open(tmp_path / "o-2.png").size == (1240, 1754)


def test_reading_loads_neither_prefect_nor_torch():
    code = "import digitize, sys; list(digitize.read(sys.argv[1])); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code, EXAMPLES / "notice.png"],
        capture_output=True,
        text=True,
        check=True,
    ).stdout.split()
    assert "onnxruntime" in loaded
    assert not {"prefect", "torch", "sklearn", "pyarrow"} & set(loaded)


def test_evaluate_takes_truth_as_people_save_it(scans):
    (scans / "a.png").write_bytes((EXAMPLES / "notice.png").read_bytes())
    wrong = NOTICE.replace("नदी", "नली")
    (scans / "a.gt.txt").write_text(wrong, "utf-8")
    clean = cli("evaluate", scans).stdout
    assert '"ल" read as "द"' in clean
    (scans / "a.gt.txt").write_text(
        unicodedata.normalize("NFD", wrong).replace("\n", "\n\n"), "utf-8-sig", newline="\r\n"
    )
    assert cli("evaluate", scans).stdout == clean
    (scans / "a.gt.txt").write_text(wrong, "utf-16")
    assert "not UTF-8" in cli("evaluate", scans, status=2).stderr
    for truth in scans.glob("*.gt.txt"):
        truth.write_bytes(b"")
    assert "is empty" in cli("evaluate", scans, status=2).stderr


@needs_shared
def test_error_rates_agree_with_the_reference_scorer(monkeypatch):
    monkeypatch.syspath_prepend(SHARED / "tools")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    from score import error_rates

    truths = [
        path.read_text("utf-8") for path in sorted(SHARED.glob("data/printed/*/*_*/*.gt.txt"))[::9]
    ]
    # The reference parts a word at each Latin diacritic, and we do not.
    pairs = list(pairwise(t for t in truths if not re.search(f"[{script.ACCENTED}]", t)))
    score = Score.of(pairs)
    assert (score.cer, score.wer) == pytest.approx(error_rates(pairs))


@needs_shared
def test_real_pages_are_read_well():
    scans = sorted(SHARED.glob("data/printed/dev/mar_textbook/*.jpeg"))
    score = Score.of(
        (scan.with_suffix(".gt.txt").read_text("utf-8"), next(digitize.read(scan)).text)
        for scan in scans
    )
    assert score.cer < 2.5
