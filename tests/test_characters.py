import pickle
import random
import subprocess
import sys
from itertools import product

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import skimage.feature
from helpers import EXAMPLES, SHARED, cer, cli, needs_shaping, needs_shared, needs_torch
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from specimens.canvas import FONTS, font_of
from specimens.pens import cropped, traced

import digitize
from digitize import script
from digitize.api.catalogue import shipped_names
from digitize.classifiers import METHODS, GridNet, HogKNN, HogSVM
from digitize.classifiers.eigenspace import spline
from digitize.classifiers.glyph import normalize
from digitize.classifiers.gridnet import IDEAL_NUMERALS
from digitize.classifiers.hog import hog
from digitize.classifiers.storage import load_classifiers, save_classifiers
from digitize.networks.modelfile import SHIPPED, ModelFile
from digitize.training.printed import character_image

EVERY_METHOD = [pytest.param(name, marks=[needs_torch] * (name == "hog-hand")) for name in METHODS]


def shapes(count, seed, labels="ELX"):
    """Roughly drawn letters of many sizes and pens."""
    rng, images = random.Random(seed), []
    strokes = {
        "E": [(9, 0), (0, 0), (0, 5), (7, 5), (0, 5), (0, 9), (9, 9)],
        "L": [(0, 0), (0, 9), (7, 9)],
        "X": [(0, 0), (9, 9), (5, 5), (9, 0), (0, 9)],
    }
    for label in labels * count:
        scale = rng.randint(4, 9)
        points = [
            (scale * (x + 3 + rng.gauss(0, 0.25)), scale * (y + 3 + rng.gauss(0, 0.25)))
            for x, y in strokes[label]
        ]
        images.append(
            cv2.polylines(
                np.full((15 * scale,) * 2, 230, np.uint8),
                [np.array(points, np.int32)],
                False,
                30,
                scale,
            )
        )
    return images, list(labels * count)


@pytest.mark.parametrize("cell", [2, 4, 8])
def test_hog_agrees_with_scikit_image(cell):
    glyphs = np.random.default_rng(0).random((20, 32, 32), np.float32)
    expected = [skimage.feature.hog(glyph, 9, (cell, cell), (2, 2)) for glyph in glyphs]
    assert hog(glyphs, cell, 9, smooth=False) == pytest.approx(np.array(expected), abs=1e-4)


def test_normalization_ignores_polarity_margin_and_depth():
    for image in shapes(3, 0)[0]:
        others = [255 - image, np.pad(image, ((40, 0), (5, 90)), constant_values=230), image / 255]
        assert abs(normalize(others) - normalize([image])).mean() < 0.005


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_each_method_learns_and_survives_a_model_file(method, tmp_path, monkeypatch):
    if method == "hog-hand":
        monkeypatch.setattr("digitize.classifiers.hand_network.LEAST_STEPS", 120)
        monkeypatch.setattr("digitize.classifiers.hand_network.BATCH", 32)
    classifier, (images, labels) = METHODS[method]().fit(*shapes(8, 0)), shapes(10, 1)
    assert classifier.score(images, labels) > 0.9
    assert classifier.predict_proba(images).sum(axis=1) == pytest.approx(1, abs=1e-4)
    save_classifiers(tmp_path / "m", {"whole": classifier})
    loaded = load_classifiers(ModelFile(tmp_path / "m"))["whole"]
    assert np.mean(loaded.predict(images) == labels) > 0.9
    assert pickle.loads(pickle.dumps(classifier)).score(images, labels) > 0.9


@needs_torch
def test_hog_hand_learns_aksharas_with_a_second_network_for_bare_letters(monkeypatch):
    monkeypatch.setattr("digitize.classifiers.hand_network.LEAST_STEPS", 120)
    monkeypatch.setattr("digitize.classifiers.hand_network.BATCH", 32)

    def marked(seed):
        images, labels = [], []
        for image, letter in zip(*shapes(6, seed, "EX"), strict=True):
            dot, text = image[: len(image) // 4] // 8, {"E": "क", "X": "म"}[letter]
            images += image, np.vstack([dot, image]), np.vstack([image, dot])
            labels += text, text + "े", text + "ु"
        return images, labels

    classifier = METHODS["hog-hand"]().fit(*marked(0))
    assert classifier.classes_[classifier.bare_].tolist() == ["क", "म"]
    assert classifier.score(*marked(1)) > 0.9


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"hog-hand"}))
def test_two_classes_of_two_examples(method):
    assert METHODS[method]().fit(*shapes(2, 0, "LX")).score(*shapes(10, 1, "LX")) > 0.9


def test_the_svm_decides_as_libsvm_does():
    images, labels = shapes(12, 0)
    ours = HogSVM(dimensions=None, sharpness=1).fit(images, labels)
    theirs = SVC(C=10, gamma=float(ours.gamma_), decision_function_shape="ovo").fit(
        hog(normalize(images)), labels
    )
    unseen = shapes(5, 1)[0]
    margins = theirs.decision_function(hog(normalize(unseen)))
    assert ours.match(unseen)[0][:, 0] == pytest.approx(4 * margins[:, :2].min(axis=1), abs=1e-2)


def test_they_work_in_pipelines_and_searches():
    grid = {"hogknn__cell": [4, 8], "hogknn__thin": [False, True], "hogknn__smooth": [False]}
    assert GridSearchCV(make_pipeline(HogKNN()), grid, cv=2).fit(*shapes(6, 0)).best_score_ > 0.9


def test_grid_net_under_noise():
    net, grids = GridNet().fit(IDEAL_NUMERALS, range(10)), np.tile(IDEAL_NUMERALS, (100, 1, 1))
    assert net.score(IDEAL_NUMERALS, range(10)) == 1
    assert (
        net.score(grids + np.random.default_rng(0).normal(0, 0.25, grids.shape), [*range(10)] * 100)
        >= 0.99
    )


def test_the_shipped_models_are_all_there_and_small():
    assert set(shipped_names()) == {"hog-line", *METHODS}
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*.model")) < 60e6


@needs_shaping
@pytest.mark.parametrize("name", sorted({"hog-line", *METHODS}))
def test_each_name_classifies_and_reads(name, scans, slips):
    Image.fromarray(
        character_image(font_of(FONTS[2], 60), "०" if name == "grid-net" else "क")
    ).save(scans / "a\tb.png")
    only = ("--only", "०१२कखग") if name != "hog-line" else ()
    path, text, confidence, angle = cli(
        "classify", scans, "--recognizer", name, *only
    ).stdout.split("\t")
    assert (path[-8:], text) == ("a\\tb.png", "०" if name == "grid-net" else "क")
    assert 0 < float(confidence) <= 1 and min(float(angle), 360 - float(angle)) < 5
    assert next(digitize.read(slips[0][0], recognizer=name)).status == "ok"


@pytest.mark.parametrize(
    ("name", "limit"),
    [("hog-svm", 3), ("hog-knn", 10), ("hog-mlp", 10), ("laplacian", 10), ("eigenspace", 10)],
)
def test_the_splitter_reads_clean_hindi(name, limit, notice):
    (page,) = digitize.read(notice.crop((0, 0, 1240, 740)), recognizer=name)
    truth = (EXAMPLES / "notice.gt.txt").read_text("utf-8").splitlines()[: len(page.lines)]
    assert len(truth) >= 8
    assert cer("\n".join(truth), page.text) < limit
    assert all(script.is_well_formed(word.text) for word in page.words)


@needs_shaping
@pytest.mark.parametrize("name", ["eigenspace", "eigenspace-periodic"])
def test_scattered_characters_and_their_angles(name):
    rng, sheet, placed = random.Random(0), np.full((500, 1100), 255, np.uint8), {}
    for n, text in enumerate("कहजठRAk4"):
        placed[text] = angle = rng.uniform(0, 360)
        image, top = character_image(font_of(FONTS[2], 56), text, angle), rng.randrange(350)
        sheet[top : top + len(image), 10 + 130 * n :][:, : len(image)] = image
    (page,) = digitize.read(sheet, layout="scattered", recognizer=name, only="कखगहजठभRABk45")
    read = {word.text: word.chars[0].angle for word in page.words}
    assert read.keys() == placed.keys()
    assert all(abs((read[text] - angle + 180) % 360 - 180) < 8 for text, angle in placed.items())


@needs_shaping
@pytest.mark.parametrize("tilt", [0, 3])
def test_a_form_with_a_grid_and_three_kinds_of_comb(tilt):
    form = Image.new("L", (1200, 900), 250)
    draw, font = ImageDraw.Draw(form), font_of(FONTS[1], 46)
    draw.rectangle((20, 20, 1180, 880), outline=0, width=3)
    draw.text((60, 50), "खाता संख्या और राशि", 0, font)

    def cells(top, texts, pitch=70, ticks=False):
        for n, text in enumerate(texts):
            x = 200 + pitch * n
            if ticks:
                draw.line(
                    [(x, top + 50), (x, top + 70), (x + 70, top + 70), (x + 70, top + 50)], 0, 2
                )
            else:
                draw.rectangle((x, top, x + 70, top + 70), outline=0, width=2)
            draw.text((x + 35, top + 38), text, 40, font, "mm")

    cells(150, "  ४२०७ ३")
    cells(280, "१२३४", pitch=84)
    cells(410, "७०६२", ticks=True)
    cells(560, "क ग४")
    cells(630, " म२३")
    (page,) = digitize.read(
        form.rotate(tilt, Image.Resampling.BICUBIC, True, fillcolor=250), layout="boxes"
    )
    assert [(word.text, word.row, word.column) for word in page.words] == [
        *[("४२०७", 1, 3), ("३", 1, 8), ("१२३४", 1, 1), ("७०६२", 1, 1)],
        *[("क", 1, 1), ("ग", 1, 3), ("४", 1, 4), ("म", 2, 2), ("२", 2, 3), ("३", 2, 4)],
    ]


@needs_shaping
def test_boxes_reads_whole_aksharas_and_nothing_outside_the_cells():
    rng, texts = random.Random(0), ["कि", "ता", "बें", "सु", "री", "मौ", "ग", "हं"]
    sheet = Image.new("L", (1000, 700), 255)
    draw = ImageDraw.Draw(sheet)
    for n, font in enumerate(FONTS):
        draw.text((40, 10 + 130 * n), "विषय बम ८००० BOOK 880", 0, font_of(font, 90))
    for n, text in enumerate(texts):
        x, y = 100 + n % 4 * 120, 430 + n // 4 * 120
        ink = cv2.resize(cropped(traced(text, rng)[1]), (66, 76), interpolation=cv2.INTER_AREA)
        sheet.paste(Image.fromarray(255 - ink), (x + 25, y + 22))
        draw.rectangle((x, y, x + 121, y + 121), outline=0, width=2)
    (page,) = digitize.read(sheet, layout="boxes")
    assert [(word.row, word.column) for word in page.words] == [*product((1, 2), (1, 2, 3, 4))]
    assert sum(word.text == text for word, text in zip(page.words, texts, strict=True)) >= 7


@needs_shared
@pytest.mark.parametrize(("name", "text"), [("grid_bhu.png", "भु"), ("grid_mi.png", "मि")])
def test_every_cell_of_a_real_sheet(name, text):
    (page,) = digitize.read(SHARED / "data/handwritten/sheets" / name, layout="boxes")
    assert [(word.row, word.column) for word in page.words] == [*product(range(1, 14), range(1, 9))]
    assert np.mean([word.text == text for word in page.words]) > 0.85


def test_reading_characters_imports_neither_scikit_learn_nor_scipy():
    code = """if True:
        import sys, numpy, digitize
        from digitize.api.catalogue import shipped_names
        for name in shipped_names():
            for layout in ("boxes", "scattered"):
                next(digitize.read(numpy.eye(40) < 1, recognizer=name, layout=layout))
        assert not {"sklearn", "scipy"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("knots", [2, 3, 36])
def test_the_closed_spline_agrees_with_scipy(knots):
    closed = np.eye(knots)[np.arange(knots + 1) % knots]
    theirs = CubicSpline(np.linspace(0, 1, knots + 1), closed, bc_type="periodic")
    assert spline(knots, 50) == pytest.approx(theirs(np.arange(50) / 50), abs=1e-5)


def test_train_from_folders_and_parquet(scans, tmp_path):
    images, labels = shapes(5, 0)
    for n, (image, label) in enumerate(zip(images, labels, strict=True)):
        (scans / label).mkdir(exist_ok=True)
        cv2.imwrite(str(scans / label / f"{n}.png"), image)
    blobs = [cv2.imencode(".png", image)[1].tobytes() for image in images]
    pq.write_table(pa.table({"image": blobs, "label": labels}), tmp_path / "data.parquet")
    for data in (scans, tmp_path / "data.parquet"):
        assert (
            "100.00% right of 3"
            in cli("train", "hog-svm", data, tmp_path / "m", "--parameters", '{"cell": 8}').stdout
        )
    assert Image.open(tmp_path / "m.confusion.png").size == (128, 128)
    assert cli("classify", scans / "X", "--recognizer", tmp_path / "m").stdout.split("\t")[1] == "X"
    assert (
        "not a digitize model"
        in cli("train", "hog-svm", scans, tmp_path / "data.parquet", status=2).stderr
    )
    (scans / "rare").mkdir()
    cv2.imwrite(str(scans / "rare/a.png"), images[0])
    assert "rare (1)" in cli("train", "hog-svm", scans, tmp_path / "m", status=2).stderr


@needs_shaping
def test_train_from_fonts(tmp_path):
    assert (
        "3 classes; 100.00%"
        in cli("train", "eigenspace", FONTS[0].parent, tmp_path / "m", "--only", "कखR").stdout
    )


def test_a_damaged_model_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    whole = (SHIPPED / "hog-mlp.model").read_bytes()
    np.savez(tmp_path / "object.npz", header=np.array(Trap(), object))
    (tmp_path / "pickle").write_bytes(pickle.dumps(Trap()))
    (tmp_path / "cut").write_bytes(whole[:5000])
    (tmp_path / "flipped").write_bytes(whole[:90_000] + bytes(99) + whole[90_099:])
    for name in ("object.npz", "pickle", "cut", "flipped"):
        with pytest.raises(digitize.DigitizeError, match="damaged"):
            next(digitize.read(EXAMPLES / "notice.png", recognizer=tmp_path / name))
    assert not (tmp_path / "ran").exists()
