"""`hog-line`: a small network that splits and classifies a whole line in one step."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import cv2
import numpy as np

from digitize.arrays import Array, running_sum
from digitize.networks.modelfile import ModelFile, shipped_part
from digitize.networks.runtime import open_network
from digitize.ocr import strip
from digitize.ocr.recognize.alphabet import BLANK
from digitize.ocr.recognize.decode import Decoder
from digitize.ocr.recognize.language import shipped_language
from digitize.ocr.recognize.line_batch import LineBatch, batches
from digitize.ocr.recognize.readings import Reading
from digitize.ocr.recognize.spec import Geometry, LineSpec
from digitize.ocr.recognize.strips import Strip
from digitize.ocr.recognize.words import words_of

#: Columns that are decoded together.
BATCH_LENGTH = 24_000
#: Columns given to the network at once, which fit a core's cache.
CHUNK_LENGTH = 800
#: A line goes to the model for handwriting if this share of it looks handwritten.
HANDWRITTEN_SHARE = 0.3


class LineModel:
    def __init__(self, file: ModelFile, spec: LineSpec | None = None) -> None:
        """A `spec` takes the place of the file's own, for measuring and tuning."""
        self.spec = spec = spec or LineSpec.of(file)
        self._session = open_network(file["network"])
        language = shipped_language(spec.language) if spec.language else None
        self._decoder = Decoder(spec.alphabet, spec.decoding, language)
        try:
            outputs = self._run(np.zeros((strip.FRAME * 2, spec.geometry.height))).shape[1]
        except Exception as error:  # ONNX Runtime's errors have no common base.
            raise file.damaged("its network does not fit its geometry") from error
        if outputs != len(spec.alphabet) + bool(spec.handwriting):
            raise file.damaged("its network does not fit its alphabet")

    @cached_property
    def _for_handwriting(self) -> "LineModel":
        return LineModel(shipped_part(self.spec.handwriting or ""))

    def read(self, strips: Sequence[Strip]) -> list[Reading]:
        readings = [
            r for some in batches(strips, BATCH_LENGTH) for r in self._read(LineBatch(some))
        ]
        if written := [n for n, reading in enumerate(readings) if reading.handwritten]:
            again = self._for_handwriting.read([strips[n] for n in written])
            for n, reading in zip(written, again, strict=True):
                readings[n] = Reading(reading.strip, reading.words, handwritten=True)
        return readings

    def _read(self, batch: LineBatch) -> list[Reading]:
        penned: list[Array] = []
        decoded, rivals = self._decoder.decode(self._probabilities(batch, penned))
        words = words_of(batch, decoded, rivals, self.spec)
        written = self._are_handwritten(batch, penned) if penned else [False] * len(words)
        return list(map(Reading, batch.strips, words, written))

    def _probabilities(self, batch: LineBatch, penned: list[Array]) -> Iterator[Array]:
        """Each chunk's labels. The chances of a blank and of handwriting go to `penned`."""
        columns, starts = _fitted(batch, self.spec.geometry)
        _, firsts = np.unique(starts[:-1] // CHUNK_LENGTH, return_index=True)
        for chunk in map(self._run, np.split(columns, starts[firsts[1:]])):
            if self.spec.handwriting:
                penned.append(chunk[:, [BLANK, -1]])
            yield chunk[:, : len(self.spec.alphabet)]

    def _run(self, columns: Array) -> Array:
        return self._session.run(None, {"image": columns.astype(np.float32)[None, None]})[0]

    def _are_handwritten(self, batch: LineBatch, penned: list[Array]) -> list[bool]:
        blank, written = np.concatenate(penned).T
        bounds = batch.starts * len(blank) // batch.starts[-1]
        part, whole = (np.diff(running_sum(x)[bounds]) for x in ((1 - blank) * written, 1 - blank))
        return (part > HANDWRITTEN_SHARE * np.maximum(whole, 1)).tolist()


def _fitted(batch: LineBatch, geometry: Geometry) -> tuple[Array, Array]:
    """The batch's columns as the network expects them, and where each strip starts among them."""
    if (geometry.height, geometry.header, geometry.core) == (
        strip.HEIGHT,
        strip.HEADER,
        strip.CORE,
    ):
        return cv2.transpose(batch.image), batch.starts
    scale = geometry.core / strip.CORE
    starts = np.round(batch.starts * scale / strip.FRAME).astype(int) * strip.FRAME
    size = int(starts[-1]), round(strip.HEIGHT * scale)
    rows = np.pad(cv2.resize(batch.image, size), ((geometry.height,) * 2, (0, 0)))
    top = geometry.height + round(strip.HEADER * scale) - geometry.header
    return cv2.transpose(rows[top : top + geometry.height]), starts
