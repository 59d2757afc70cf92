"""Recognizers by name or path."""

from pathlib import Path

from digitize.errors import DigitizeError
from digitize.networks.modelfile import SHIPPED, ModelFile
from digitize.ocr.recognize.readings import Recognizer
from digitize.ocr.recognize.spec import LINE_METHOD

#: These methods learn the same arrays as another, and so ship as its file.
_SHARING = {"eigenspace-periodic": "eigenspace"}


def shipped_names() -> list[str]:
    return sorted([path.stem for path in SHIPPED.glob("*.model")] + list(_SHARING))


def model_file(name: str) -> ModelFile:
    if name in shipped_names():
        file = ModelFile(SHIPPED / f"{_SHARING.get(name, name)}.model")
        file.method = name
        return file
    if not Path(name).is_file():
        raise DigitizeError(
            f"no recognizer {name}: give a model file, or one of {', '.join(shipped_names())}"
        )
    return ModelFile(Path(name))


def load_recognizer(name: str) -> Recognizer:
    file = model_file(name)
    if file.method == LINE_METHOD:
        from digitize.ocr.recognize.line_model import LineModel

        return LineModel(file)
    from digitize.classifiers.split_model import SplitModel
    from digitize.classifiers.storage import load_classifiers

    return SplitModel(load_classifiers(file))
