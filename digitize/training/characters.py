"""`digitize train`: a character classifier from labelled images or from fonts."""

import string
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics import confusion_matrix

from digitize import script
from digitize.arrays import Array
from digitize.classifiers import METHODS, Eigenspace
from digitize.classifiers.estimators import Estimator
from digitize.classifiers.storage import save_classifiers
from digitize.errors import DigitizeError
from digitize.training.confusion import draw_confusion
from digitize.training.examples import Examples, load_examples

#: One image in this many of each class is held back, and at least one.
HELD_BACK = 5
#: A class needs this many.
LEAST_IMAGES = 3
FONT_ENDINGS = (".ttf", ".otf")
DEVANAGARI = (*script.DIGITS, *script.PRIMER)
LATIN = tuple(string.ascii_letters + string.digits)


class Outcome(NamedTuple):
    classes: int
    held_back: int
    accuracy: float
    picture: Path


def train_classifier(
    method: str, data: Path, target: Path, only: str, parameters: Mapping[str, Any]
) -> Outcome:
    """Measure on images that are held back, then learn from them all."""
    if method not in METHODS:
        raise DigitizeError(f"no method {method}: choose from {', '.join(METHODS)}")
    try:
        classifier = METHODS[method]().set_params(**parameters)
    except ValueError as error:
        raise DigitizeError(str(error)) from error
    images, labels = _examples(data, script.clusters(script.tidy(only).replace(" ", "")))
    counts = Counter(labels)
    if len(counts) < 2:
        raise DigitizeError(f"{data} has {len(counts)} classes; at least two are needed")
    if few := [f"{label} ({count})" for label, count in counts.items() if count < LEAST_IMAGES]:
        raise DigitizeError(
            f"each class needs {LEAST_IMAGES} images, and these have fewer: {', '.join(few)}"
        )
    held = np.zeros(len(labels), bool)
    for members in by_class(labels):
        held[members[: max(1, len(members) // HELD_BACK)]] = True
    test, truth = subset((images, labels), np.flatnonzero(held))
    guessed = clone(classifier).fit(*subset((images, labels), np.flatnonzero(~held))).predict(test)
    save_classifiers(target, {"whole": classifier.fit(images, labels)})
    picture = target.with_name(f"{target.name}.confusion.png")
    classes = classifier.classes_.tolist()
    specimens = [images[labels.index(label)] for label in classes]
    draw_confusion(confusion_matrix(truth, guessed, labels=classes), specimens).save(picture)
    return Outcome(len(classes), len(truth), float(np.mean(guessed == np.array(truth))), picture)


def by_class(labels: Sequence[str]) -> list[Array]:
    """The indices of each class's examples, shuffled."""
    array, rng = np.array(labels), np.random.default_rng(0)
    return [rng.permutation(np.flatnonzero(array == label)) for label in np.unique(array)]


def subset(examples: Examples, indices: Array) -> Examples:
    return [examples[0][n] for n in indices], [examples[1][n] for n in indices]


def zone_classifier(like: Estimator) -> Estimator:
    """The same method, set for the splitter's pieces, which are framed and upright already."""
    upright = {"angles": 1, "curves": 3000, "dimensions": 48, "shared": 80, "blur": 1.2}
    return clone(like).set_params(
        framing="none", **(upright if isinstance(like, Eigenspace) else {})
    )


def _examples(data: Path, only: list[str]) -> Examples:
    files = sorted(data.rglob("*")) if data.is_dir() else [data]
    if fonts := [path for path in files if path.suffix.lower() in FONT_ENDINGS]:
        from digitize.training.printed import font_examples

        return font_examples(fonts, only or (*DEVANAGARI, *LATIN), sizes=(28, 40, 64))
    examples = load_examples(data)
    return subset(examples, np.flatnonzero(np.isin(examples[1], only))) if only else examples
