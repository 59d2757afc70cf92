"""The speed of each recognizer and layout, and of training, from the command line."""

import random
import sys
from pathlib import Path

from measure import DIGITIZE, cost_of, heading, row, scans_in, tesseract
from PIL import Image
from specimens.canvas import FONTS, Canvas
from specimens.layouts import specimen

from digitize import script
from digitize.api.catalogue import shipped_names
from digitize.classifiers import METHODS
from digitize.training.examples import load_examples
from digitize.training.printed import character_image
from digitize.training.typeface import open_font

SEED, PAGES, CHARACTERS = 300, 5, 4600
#: What somebody would write in place of `train`: the same trial and final fit, from the libraries.
BASELINE = """
import pathlib, sys
from skimage.feature import hog
from skimage.io import imread
from sklearn.svm import SVC
files = sorted(pathlib.Path(sys.argv[1]).glob("*/*"))
x, y = [hog(imread(f), 9, (4, 4), (2, 2)) for f in files], [f.parent.name for f in files]
SVC().fit(*([v for n, v in enumerate(c) if n % 5] for c in (x, y))).score(x[::5], y[::5])
SVC().fit(x, y)
"""


def recognizers(data: Path, scratch: Path) -> None:
    pages = [scratch / f"{number}.png" for number in range(PAGES)]
    for number, path in enumerate(pages):
        specimen("plain", SEED + number)[0].save(path)
    classes = _class_folders(data, scratch / "classes")
    characters = scans_in(*sorted(classes.iterdir()))
    heading(
        "CPU s",
        f"`read`, {PAGES} pages",
        "`classify`, 1 image",
        f"{CHARACTERS:,} images",
        f"`train`, {CHARACTERS:,} images",
    )
    peers = (
        tesseract(pages),
        *(tesseract(files, mode=10) for files in (characters[:1], characters)),
    )
    baseline = cost_of(sys.executable, "-c", BASELINE, classes).cpu
    row("Tesseract; for `train`, scikit-learn", *(cost.cpu for _, cost in peers), baseline)
    for name in shipped_names():
        commands = ("read", *pages), ("classify", characters[0]), ("classify", classes)
        costs = [cost_of(DIGITIZE, *command, "--recognizer", name).cpu for command in commands]
        train = DIGITIZE, "train", name, classes, scratch / f"{name}.model"
        row(f"`{name}`", *costs, cost_of(*train).cpu if name in METHODS else "")
    _layouts(data, scratch)


def _layouts(data: Path, scratch: Path) -> None:
    rng = random.Random(SEED)
    chart = Canvas(rng, 2000, 2000).image
    for x, y in ((x, y) for x in range(0, 1900, 130) for y in range(0, 1900, 130)):
        font = open_font(rng.choice(FONTS), 48)
        mark = character_image(font, rng.choice(script.CONSONANTS), rng.uniform(0, 360))
        chart.paste(Image.fromarray(mark), (x, y))
    chart.save(scratch / "chart.png")
    heading("CPU s", "1 page", "Tesseract's", f"{PAGES} pages", "Tesseract's")
    for layout, path, mode in (
        ("boxes", data / "handwritten/sheets/grid_mi.png", 6),
        ("scattered", scratch / "chart.png", 11),
    ):
        costs = (
            (cost_of(DIGITIZE, "read", *files, "--layout", layout), tesseract(files, mode=mode)[1])
            for files in ([path], [path] * PAGES)
        )
        row(f"`read --layout {layout}`", *(cost.cpu for pair in costs for cost in pair))


def _class_folders(data: Path, folder: Path) -> Path:
    examples = list(zip(*load_examples(data / "handwritten/dhcd_train.npz"), strict=True))
    for number, (image, label) in enumerate(random.Random(SEED).sample(examples, CHARACTERS)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / label / f"{number}.png")
    return folder
