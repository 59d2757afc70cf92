"""The character recognizers, beside their papers' figures."""

import random
from pathlib import Path
from statistics import median

import numpy as np
from measure import heading, row, scans_in, truth_of
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from specimens import prose
from specimens.canvas import FONTS, line_image

import digitize
from digitize import script
from digitize.api.catalogue import model_file
from digitize.classifiers import (
    METHODS,
    Eigenspace,
    GlyphClassifier,
    HogHand,
    HogSVM,
    Laplacian,
    PeriodicEigenspace,
)
from digitize.classifiers.glyph import normalize
from digitize.classifiers.gridnet import IDEAL_NUMERALS
from digitize.classifiers.hog import hog
from digitize.classifiers.storage import load_classifiers
from digitize.training import shipped
from digitize.training.characters import DEVANAGARI, LATIN, by_class, subset
from digitize.training.evaluation import Score
from digitize.training.examples import Examples, load_examples
from digitize.training.fonts import devanagari_faces
from digitize.training.printed import character_image, face_examples, font_examples, pen_drawn
from digitize.training.typeface import open_font

SYSTEM_FONTS = Path("/usr/share/fonts")
OTHER_FONTS = ("DejaVuSans.ttf", "DejaVuSerif.ttf", "P052-Roman.otf")
#: Shapes that size and rotation make alike.
_ALIKE = ["0Oo", "1lI", "Cc", "Ss", "Vv", "WwM", "Xx", "ZzN", "69", "bq", "dpP", "nuU"]
TWINS = {c: group[0] for group in _ALIKE for c in group}
PICTURES = Path(__file__).parents[1] / "docs" / "images"
SHEET_CELLS = 104
SPLITTERS = ("hog-svm", "hog-knn", "hog-mlp", "laplacian", "eigenspace")


def characters(data: Path, _scratch: Path) -> None:
    collections = {
        name: load_examples(data / "handwritten" / file)
        for name, file in shipped.COLLECTIONS.items()
    }
    test = load_examples(data / "handwritten/dhcd_test.npz")
    heading("Method", "Trial", "Result", "Paper")
    _protocol(collections["DHCD"])
    row("`hog-svm`", "DHCD, whole split", _percent(HogSVM().fit(*collections["DHCD"]), test), "")
    for name in ("hog-hand", "hog-svm", "hog-knn", "hog-mlp", "laplacian"):
        row(
            f"`{name}`",
            "As shipped, on DHCD's test split and its 46 classes",
            _percent(_shipped(name), test),
            "",
        )
    _strangers(collections, data)
    _sheets(data)
    _grid_net(collections["Dongre"])
    _rotated(data)
    _pages(data)


def _shipped(name: str) -> GlyphClassifier:
    return load_classifiers(model_file(name))["whole"]


def _percent(classifier: GlyphClassifier, examples: Examples) -> str:
    """Accuracy, choosing among the classes that the examples have."""
    scores = np.where(
        np.isin(classifier.classes_, examples[1]), classifier.match(examples[0])[0], -np.inf
    )
    return f"{np.mean(classifier.classes_[scores.argmax(axis=1)] == examples[1]):.2%}"


def _protocol(dhcd: Examples) -> None:
    """160 images a class to train, 10 set aside as the paper's validation, and 50 to test."""
    shuffled = np.array([members[:220] for members in by_class(dhcd[1])])
    train, test = subset(dhcd, shuffled[:, :160].ravel()), subset(dhcd, shuffled[:, 170:].ravel())
    for name in ("hog-svm", "hog-knn", "hog-mlp"):
        published = (
            METHODS[name]().set_params(
                cell=cell, bins=9, smooth=False, dimensions=None if cell > 2 else 400
            )
            for cell in (2, 4, 8)
        )
        results = " / ".join(_percent(classifier.fit(*train), test) for classifier in published)
        row(
            f"`{name}`",
            "The paper's protocol and HOG on DHCD, cells 2 / 4 / 8",
            results,
            "87.38% at best" * (name == "hog-svm"),
        )
        row(
            f"`{name}`",
            "The paper's protocol, defaults",
            _percent(METHODS[name]().fit(*train), test),
            "",
        )
    for each in (5, 160):
        few = subset(dhcd, shuffled[:, :each].ravel())
        features, unseen = hog(normalize(few[0])), hog(normalize(test[0]))
        rivals = [
            make_pipeline(projection, KNeighborsClassifier(1))
            .fit(features, few[1])
            .score(unseen, test[1])
            for projection in ("passthrough", PCA(45), LinearDiscriminantAnalysis())
        ]
        results = " / ".join(
            [_percent(Laplacian(neighbours=1).fit(*few), test), *(f"{r:.2%}" for r in rivals)]
        )
        row("`laplacian` / k-NN / PCA / LDA", f"DHCD, {each} a class, one neighbour", results, "")


def _strangers(collections: dict[str, Examples], data: Path) -> None:
    printed = face_examples(devanagari_faces(data / "fonts"), script.DIGITS)
    traced = [pen_drawn(printed)] * (1 + shipped.TRACED_NUMERALS)
    for left_out in collections:
        others = [
            shipped.numerals(examples) for name, examples in collections.items() if name != left_out
        ]
        classifier = HogHand().fit(*shipped.joined([*others, printed, *traced]))
        row(
            "`hog-hand`",
            f"Numerals of {left_out}, trained on the other numerals",
            _percent(classifier, shipped.numerals(collections[left_out])),
            "",
        )


def _sheets(data: Path) -> None:
    for name, text in (("grid_bhu.png", "भु"), ("grid_mi.png", "मि")):
        (page,) = digitize.read(data / "handwritten/sheets" / name, layout="boxes")
        right = sum(word.text == text for word in page.words)
        row("`boxes`", f"The {SHEET_CELLS} cells of `{name}`", f"{right / SHEET_CELLS:.1%}", "")


def _grid_net(handwritten: Examples) -> None:
    net, rng, spreads = _shipped("grid-net"), np.random.default_rng(0), np.linspace(0, 1, 21)
    grids, labels = np.tile(IDEAL_NUMERALS, (500, 1, 1)), list(script.DIGITS) * 500
    noisy = (grids + rng.normal(0, spread, grids.shape) for spread in spreads)
    right = [np.mean(net.predict(own) == labels) for own in noisy]
    row(
        "`grid-net`",
        "Ideal numerals / noise 0.25 / noise 0.5",
        " / ".join(f"{right[n]:.2%}" for n in (0, 5, 10)),
        "100% / almost 100%",
    )
    row(
        "`grid-net`",
        "Dongre's handwritten numerals",
        _percent(net, shipped.numerals(handwritten)),
        "",
    )
    _plot(
        "grid-net.png", [(spreads, 100 - 100 * np.array(right))], "Spread of the noise", "Error, %"
    )


def _rotated(data: Path) -> None:
    four, others = (
        shipped.find_fonts(SYSTEM_FONTS, names) for names in (shipped.FOUR_FONTS, OTHER_FONTS)
    )
    faces = [
        f
        for f in shipped.plain_faces(devanagari_faces(data / "fonts"))
        if "Noto" not in str(f.font.path) and "Lohit" not in str(f.font.path)
    ]
    latin, devanagari = (
        font_examples(four, LATIN, (shipped.UNHINTED,)),
        face_examples(faces, DEVANAGARI, variants=False),
    )
    for name, kind, paper in (
        ("eigenspace", Eigenspace, "70-90%"),
        ("eigenspace-periodic", PeriodicEigenspace, "over 95% at best"),
    ):
        fitted = kind().fit(*latin)
        row(
            f"`{name}`",
            "62 Latin characters, the four fonts",
            _at_random_angles(fitted, four, 8),
            paper,
        )
        row(f"`{name}`", "Three other fonts", _at_random_angles(fitted, others, 8), "")
        row(
            f"`{name}`",
            "Devanagari, three other fonts",
            _at_random_angles(kind().fit(*devanagari), FONTS, 5),
            "",
        )
    published = Eigenspace(dimensions=3, curves=1, blur=0, residual=False).fit(*latin)
    row(
        "`eigenspace`",
        "As published, 3 dimensions, the four fonts",
        _at_random_angles(published, four, 4),
        "70-90%",
    )
    curves = np.split(Eigenspace().fit(*font_examples(four, "RS", (64,))).knots_, 2)[0]
    _plot(
        "curve.png",
        [np.vstack([c, c[:1]]).T[:2] for c in curves],
        "R in four fonts: first dimension",
        "Second dimension",
    )


def _at_random_angles(classifier: GlyphClassifier, fonts: list[Path], times: int) -> str:
    rng = random.Random(0)
    trials = [
        (open_font(path, rng.randint(48, 80)), text, rng.uniform(0, 360))
        for path in fonts
        for text in classifier.classes_.tolist() * times
    ]
    scores, angles = classifier.match([character_image(*trial) for trial in trials])
    read = [
        (str(classifier.classes_[n]), angle[n])
        for n, angle in zip(scores.argmax(axis=1), angles, strict=True)
    ]
    pairs = list(zip(trials, read, strict=True))
    errors = [
        abs((found - angle + 180) % 360 - 180)
        for (_, text, angle), (guess, found) in pairs
        if guess == text
    ]
    merged = np.mean(
        [TWINS.get(text, text) == TWINS.get(guess, guess) for (_, text, _), (guess, _) in pairs]
    )
    return (
        f"{len(errors) / len(trials):.1%}; twins merged {merged:.1%}; {median(errors):.2f}° median"
    )


def _pages(data: Path) -> None:
    lines = [
        (text, line_image(text, font, 44))
        for font in FONTS
        for text in prose.HINDI.strip().splitlines()
    ]
    sets = [scans_in(folder) for folder in sorted((data / "printed/dev").iterdir())]
    for name in SPLITTERS:
        clean = Score.of(
            (text, next(digitize.read(image, recognizer=name)).text) for text, image in lines
        )
        row(f"`{name}`", "CER on clean rendered Hindi", f"{clean.cer:.2f}%", "")
        scores = (
            Score.of(
                (truth_of(s), next(digitize.read(s, recognizer=name)).text) for s in scans[::4]
            )
            for scans in sets
        )
        row(
            f"`{name}`",
            "CER on every fourth file of each dev set, by name",
            " / ".join(f"{s.cer:.0f}%" for s in scores),
            "",
        )


def _plot(name: str, lines: list, across: str, down: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure((4.5, 3.2), layout="constrained")
    axes = figure.subplots()
    for xs, ys in lines:
        axes.plot(xs, ys, ".-")
    axes.set(xlabel=across, ylabel=down)
    figure.savefig(PICTURES / name)
