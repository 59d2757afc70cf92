"""Fitted classifiers in a model file: one for whole characters, and perhaps one for each zone."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from digitize.classifiers import METHODS, GlyphClassifier
from digitize.networks import modelfile


def save_classifiers(path: Path, parts: Mapping[str, GlyphClassifier]) -> None:
    method = next(name for name, kind in METHODS.items() if kind is type(parts["whole"]))
    arrays, described = {}, {}
    for part, classifier in parts.items():
        learnt = {k: np.asarray(v) for k, v in vars(classifier).items() if k.endswith("_")}
        learnt["classes_"] = learnt["classes_"].astype(str)
        described[part] = {"parameters": classifier.get_params(), "arrays": list(learnt)}
        for name, array in learnt.items():
            arrays[f"{part}.{name}"] = (
                array.astype(np.float16) if array.dtype.kind == "f" else array
            )
    modelfile.save(path, method, arrays, parts=described)


def load_classifiers(file: modelfile.ModelFile) -> dict[str, GlyphClassifier]:
    parts = {}
    try:
        for part, described in file.settings["parts"].items():
            classifier = parts[part] = METHODS[file.method](**described["parameters"])
            for name in described["arrays"]:
                if name.startswith("_") or not name.endswith("_"):
                    raise ValueError(f"{name} is not something that is learnt")
                array = file[f"{part}.{name}"]
                setattr(
                    classifier, name, array.astype(np.float32) if array.dtype.kind == "f" else array
                )
        parts["whole"].predict([np.eye(32, dtype=np.uint8) * 255])
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise file.damaged(repr(error)) from error
    return parts
