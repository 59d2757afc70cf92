"""Read labelled scans, and pair each line with its truth."""

from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np

from digitize.arrays import Array
from digitize.ingest.documents import open_document
from digitize.ocr.detect.rule_based import default_detector
from digitize.ocr.orientation import View, upright_view
from digitize.ocr.prepare.polarity import positive
from digitize.ocr.prepare.sheet import Pyramid
from digitize.ocr.recognize.readings import Reading, Recognizer
from digitize.training.match import paired
from digitize.training.truth import Labelled


def page_lines(
    labelled: Iterable[Labelled], recognizer: Recognizer
) -> Iterator[tuple[Reading, str]]:
    for one in labelled:
        with closing(open_document(one.path)) as document:
            for index in one.indices(len(document)):
                view = upright_view(
                    Pyramid(positive(document.scan(index).pixels)), default_detector(), recognizer
                )
                yield from paired(view.read_all(), one.text)


def word_lines(
    images: Iterable[Array], labels: Iterable[str], recognizer: Recognizer
) -> Iterator[tuple[Reading, str]]:
    """From tight crops of single words."""
    for image, label in zip(images, labels, strict=True):
        padded = np.pad(image, len(image) // 3, constant_values=np.percentile(image, 85))
        yield from paired(
            View(default_detector().detect(Pyramid(padded), 0), recognizer).read_all()[:1], label
        )
