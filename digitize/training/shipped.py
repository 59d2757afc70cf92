"""The recipes for the shipped character classifiers. docs/models.md describes DATA."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from digitize import script
from digitize.classifiers import METHODS, GlyphClassifier
from digitize.classifiers.gridnet import IDEAL_NUMERALS
from digitize.classifiers.storage import save_classifiers
from digitize.networks.modelfile import SHIPPED
from digitize.training.characters import DEVANAGARI, LATIN, by_class, subset, zone_classifier
from digitize.training.corpus import sentences
from digitize.training.examples import Examples, load_examples
from digitize.training.fonts import KIND_WEIGHTS, Face, devanagari_faces
from digitize.training.printed import face_examples, font_examples, pen_drawn
from digitize.training.zones import zone_examples

COLLECTIONS = {"DHCD": "dhcd_train.npz", "NHCD": "nhcd_all.parquet", "Dongre": "dongre_all.parquet"}
#: Free stand-ins for Century, Courier, Times and Arial.
FOUR_FONTS = (
    "C059-Roman.otf",
    "NimbusMonoPS-Regular.otf",
    "LiberationSerif-Regular.ttf",
    "LiberationSans-Regular.ttf",
)
#: Examples of each class from each collection. It sets the size of the models that keep them.
EACH = {"hog-svm": 110, "hog-knn": 55, "laplacian": 55, "hog-mlp": 500}
ZONE_EXAMPLES = 30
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
        plain, " ".join(sentences(data / "text", "hin")).split()[::3], ZONE_EXAMPLES
    )
    for method in methods:
        whole = METHODS[method]()
        if method == "grid-net":
            whole.fit(IDEAL_NUMERALS, list(script.DIGITS))
        elif method == "eigenspace":
            latin = font_examples(find_fonts(system_fonts, FOUR_FONTS), LATIN, sizes=(UNHINTED,))
            whole.fit(*joined([latin, face_examples(plain, DEVANAGARI, variants=False)]))
        elif method == "hog-hand":
            traced = pen_drawn(sources[-1])
            whole.fit(*joined([*sources, traced, *[numerals(traced)] * TRACED_NUMERALS]))
        else:
            whole.fit(*joined(at_most(EACH[method], source) for source in sources))
        parts: dict[str, GlyphClassifier] = {"whole": whole}
        if method not in ("grid-net", "hog-hand"):
            smaller = {"dimensions": 96} if method == "hog-svm" else {}
            parts |= {z: zone_classifier(whole).set_params(**smaller).fit(*zones[z]) for z in zones}
        save_classifiers(SHIPPED / f"{method}.model", parts)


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
