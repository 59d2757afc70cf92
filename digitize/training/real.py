"""Read labelled scans, and pair each line with its truth."""

from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np

from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest.documents import open_document
from digitize.ocr.detect import default_detector
from digitize.ocr.engine import Engine
from digitize.ocr.prepare.frame import Pyramid
from digitize.ocr.recognize.readings import Reading, Recognizer, read_tracks
from digitize.training.match import paired
from digitize.training.truth import Labelled


def page_lines(
    labelled: Iterable[Labelled], recognizer: Recognizer
) -> Iterator[tuple[Reading, str]]:
    engine = Engine(default_detector(), recognizer)
    for one in labelled:
        try:
            with closing(open_document(one.path)) as document:
                for index in one.indices(len(document)):
                    _, readings = engine.read_lines(Pyramid(document.scan(index).pixels))
                    yield from paired(readings, one.text)
        except UnreadableError as error:
            raise UnreadableError(f"{one.path}: {error}") from error


def word_lines(
    images: Iterable[Array], labels: Iterable[str], recognizer: Recognizer
) -> Iterator[tuple[Reading, str]]:
    """From tight crops of single words."""
    for image, label in zip(images, labels, strict=True):
        padded = np.pad(image, len(image) // 3, constant_values=np.percentile(image, 85))
        found = default_detector().detect(Pyramid(padded), rotation=0)
        widest = sorted(found.tracks, key=lambda track: track.left - track.right)[:1]
        yield from paired(read_tracks(recognizer, found.frame, widest), label)
