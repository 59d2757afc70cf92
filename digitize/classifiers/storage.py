"""Fitted classifiers in a model file: one for whole characters, and perhaps one for each zone."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from digitize.classifiers.base import GlyphClassifier
from digitize.classifiers.eigenspace import Eigenspace
from digitize.classifiers.gridnet import GridNet
from digitize.classifiers.hand import HogHand
from digitize.classifiers.periodic import PeriodicEigenspace
from digitize.classifiers.shallow import HogKNN, HogMLP, Laplacian
from digitize.classifiers.svm import HogSVM
from digitize.networks import modelfile

_METHODS: dict[str, type[GlyphClassifier]] = {
    kind.method: kind
    for kind in (
        HogSVM,
        HogKNN,
        HogMLP,
        HogHand,
        GridNet,
        Laplacian,
        Eigenspace,
        PeriodicEigenspace,
    )
}


def save_classifiers(path: Path, parts: Mapping[str, GlyphClassifier]) -> None:
    arrays, described = {}, {}
    for part, classifier in parts.items():
        own = {name: value for name, value in vars(classifier).items() if name[0] != "_"}
        learnt = {name: np.asarray(value) for name, value in own.items() if name[-1] == "_"}
        parameters = {name: value for name, value in own.items() if name not in learnt}
        learnt["classes_"] = learnt["classes_"].astype(str)
        described[part] = {"parameters": parameters, "arrays": list(learnt)}
        for name, array in learnt.items():
            arrays[f"{part}.{name}"] = (
                array.astype(np.float16) if array.dtype.kind == "f" else array
            )
    modelfile.save(path, parts["whole"].method, arrays, parts=described)


def load_classifiers(file: modelfile.ModelFile) -> Mapping[str, GlyphClassifier]:
    with _blaming(file):
        parts = _Parts(file)
        parts["whole"].predict([np.eye(32, dtype=np.uint8) * 255])
    return parts


class _Parts(Mapping[str, GlyphClassifier]):
    """Each is loaded when it is first used, since only a printed page needs the zones'."""

    def __init__(self, file: modelfile.ModelFile) -> None:
        self._file, self._described = file, dict(file.settings["parts"])
        self._loaded: dict[str, GlyphClassifier] = {}

    def __getitem__(self, part: str) -> GlyphClassifier:
        if part not in self._loaded:
            self._loaded[part] = _load(self._file, part, self._described[part])
        return self._loaded[part]

    def __iter__(self) -> Iterator[str]:
        return iter(self._described)

    def __len__(self) -> int:
        return len(self._described)


def _load(file: modelfile.ModelFile, part: str, described: Mapping[str, Any]) -> GlyphClassifier:
    with _blaming(file):
        classifier = _METHODS[file.method](**described["parameters"])
        for name in described["arrays"]:
            if name.startswith("_") or not name.endswith("_"):
                raise ValueError(f"{name} is not something that is learnt")
            array = file[f"{part}.{name}"]
            setattr(classifier, name, array.astype("f4") if array.dtype.kind == "f" else array)
    return classifier


@contextmanager
def _blaming(file: modelfile.ModelFile) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise file.damaged(repr(error)) from error
