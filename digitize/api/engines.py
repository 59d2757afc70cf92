"""Settings made ready to read with: the recognizer loaded, and the layout chosen."""

from functools import cache, lru_cache
from pathlib import Path
from typing import ClassVar, Protocol

from digitize.api.catalogue import load_recognizer, model_file
from digitize.ingest.scan import Scan
from digitize.ocr.forms.combs import Classifier
from digitize.ocr.recognize.readings import Recognizer
from digitize.page import Page
from digitize.settings import DEFAULT_RECOGNIZERS, Settings


class PageReader(Protocol):
    #: Whether a PDF's own text is preferred, where the reading bears it out.
    takes_own_text: ClassVar[bool]

    @property
    def recognizer(self) -> Recognizer: ...

    def read(self, scan: Scan, source: str, number: int) -> Page: ...


def engine_for(settings: Settings) -> PageReader:
    recognizer = _loaded(settings.model, _last_changed(settings.model))
    if settings.layout == "page":
        from digitize.ocr.detect import default_detector
        from digitize.ocr.engine import Engine

        return Engine(default_detector(), recognizer, _comb_classifier)
    from digitize.classifiers.engine import CharacterEngine

    # Another classifier may have another alphabet, which the line recognizer cannot help with.
    helped = settings.model == DEFAULT_RECOGNIZERS["boxes"]
    lines = (lambda: engine_for(Settings()).recognizer) if helped else None
    return CharacterEngine(recognizer, settings.layout == "boxes", settings.only, lines)


@cache
def _comb_classifier() -> Classifier:
    from digitize.classifiers.storage import load_classifiers

    return load_classifiers(model_file(DEFAULT_RECOGNIZERS["boxes"]))["whole"]


def _last_changed(name: str) -> int:
    """So that a model file which is trained again is loaded again."""
    return Path(name).stat().st_mtime_ns if Path(name).is_file() else 0


@lru_cache(maxsize=2)
def _loaded(name: str, _changed: int) -> Recognizer:
    return load_recognizer(name)
