"""The recipes for the shipped character classifiers. docs/models.md describes DATA."""

import random
import string
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from digitize import script
from digitize.classifiers import METHODS, GlyphClassifier
from digitize.classifiers.gridnet import IDEAL_NUMERALS
from digitize.classifiers.storage import save_classifiers
from digitize.networks.modelfile import SHIPPED
from digitize.training.aksharas import (
    BEARERS,
    ENDINGS,
    bare_letters,
    marked_letters,
    stroke_clouds,
    thinned,
)
from digitize.training.characters import DEVANAGARI, LATIN, by_class, subset, zone_classifier
from digitize.training.examples import Examples, load_examples
from digitize.training.fonts import KIND_WEIGHTS, Face, devanagari_faces
from digitize.training.printed import face_examples, font_examples, pen_drawn
from digitize.training.texts import running_text
from digitize.training.zones import zone_examples

COLLECTIONS = {"DHCD": "dhcd_train.npz", "NHCD": "nhcd_all.parquet", "Dongre": "dongre_all.parquet"}
STROKES, LATIN_DIGITS = "strokes.npz", "mnist.npz"
#: Signs are added to this many examples of each consonant from each collection.
THINNED = 110
#: Aksharas with signs, from each collection.
WRITTEN_AKSHARAS = 11_000
#: And from each font.
PRINTED_AKSHARAS = 30
#: Free stand-ins for Century, Courier, Times and Arial.
FOUR_FONTS = (
    "C059-Roman.otf",
    "NimbusMonoPS-Regular.otf",
    "LiberationSerif-Regular.ttf",
    "LiberationSans-Regular.ttf",
)
#: Examples of each class from each collection. It sets the size of the models that keep them.
EACH = {"hog-svm": 110, "hog-knn": 55, "laplacian": 55, "hog-mlp": 500}
#: The splitter's classifiers see this many examples of each piece.
ZONE_EXAMPLES = 30
#: The pieces are those of this many words of running text.
ZONE_WORDS = 100_000
#: Traced numerals are repeated, to stand for the regional forms that the collections lack.
TRACED_NUMERALS = 4
#: At this size hinting no longer bends the small differences between twins such as 6 and 9.
UNHINTED = 200


def build(methods: Iterable[str], data: Path, system_fonts: Path) -> None:
    faces = devanagari_faces(data / "fonts")
    sources = [load_examples(data / "handwritten" / name) for name in COLLECTIONS.values()]
    sources.append(face_examples(faces, DEVANAGARI))
    plain = plain_faces(faces)
    zones = zone_examples(
        plain, running_text(data / "text", "hin").split()[:ZONE_WORDS], ZONE_EXAMPLES
    )
    for method in methods:
        whole = METHODS[method]()
        if method == "grid-net":
            whole.fit(IDEAL_NUMERALS, list(script.DIGITS))
        elif method == "eigenspace":
            latin = font_examples(find_fonts(system_fonts, FOUR_FONTS), LATIN, sizes=(UNHINTED,))
            whole.fit(*joined([latin, face_examples(plain, DEVANAGARI, variants=False)]))
        elif method == "hog-hand":
            whole.fit(*joined(hand_sources(sources, faces, data / "handwritten")))
            whole.on_request_ = np.array(list(string.digits))
        else:
            whole.fit(*joined(at_most(EACH[method], source) for source in sources))
        parts: dict[str, GlyphClassifier] = {"whole": whole}
        if method not in ("grid-net", "hog-hand"):
            smaller = {"dimensions": 96} if method == "hog-svm" else {}
            parts |= {z: zone_classifier(whole).set_params(**smaller).fit(*zones[z]) for z in zones}
        save_classifiers(SHIPPED / f"{method}.model", parts)


def hand_sources(sources: list[Examples], faces: list[Face], folder: Path) -> list[Examples]:
    """The collections and the fonts, and what is made from them: tracings and whole aksharas."""
    rng, strokes, traced = random.Random(0), stroke_clouds(folder / STROKES), pen_drawn(sources[-1])
    consonants = (subset(s, np.flatnonzero(np.isin(s[1], BEARERS))) for s in sources[:-1])
    writers = [strokes, *(thinned(at_most(THINNED, examples)) for examples in consonants)]
    aksharas = [letter + ending for letter in BEARERS for ending in ENDINGS]
    printed = joined(
        face_examples([f], rng.sample(aksharas, PRINTED_AKSHARAS), False) for f in faces
    )
    latin = joined([load_examples(folder / LATIN_DIGITS), face_examples(faces, string.digits)])
    return [
        *sources,
        traced,
        *[numerals(traced)] * TRACED_NUMERALS,
        bare_letters(strokes, rng),
        *(marked_letters(letters, strokes, WRITTEN_AKSHARAS, rng) for letters in writers),
        printed,
        pen_drawn(printed),
        latin,
    ]


def plain_faces(faces: list[Face]) -> list[Face]:
    return [face for face in faces if face.weight in (KIND_WEIGHTS["book"], KIND_WEIGHTS["sans"])]


def find_fonts(folder: Path, names: Iterable[str]) -> list[Path]:
    return [next(folder.rglob(name)) for name in names]


def numerals(examples: Examples) -> Examples:
    return subset(examples, np.flatnonzero(np.isin(examples[1], list(script.DIGITS))))


def at_most(each: int, examples: Examples) -> Examples:
    return subset(examples, np.concatenate([members[:each] for members in by_class(examples[1])]))


def joined(sources: Iterable[Examples]) -> Examples:
    images, labels = zip(*sources, strict=True)
    return list(chain(*images)), list(chain(*labels))
