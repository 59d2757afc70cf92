"""`hog-line`: a small network that splits and classifies a whole line in one step."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, pairwise

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.networks.modelfile import ModelFile, shipped_part
from digitize.networks.runtime import open_network
from digitize.ocr import strip
from digitize.ocr.recognize.alphabet import BLANK
from digitize.ocr.recognize.decode import Decoder
from digitize.ocr.recognize.language import shipped_language
from digitize.ocr.recognize.lattice import Marks, marks_in
from digitize.ocr.recognize.line_batch import LineBatch, batches
from digitize.ocr.recognize.readings import Reading
from digitize.ocr.recognize.spec import Geometry, LineSpec
from digitize.ocr.recognize.strips import Strip
from digitize.ocr.recognize.words import words_of

#: Columns that are decoded together.
BATCH_LENGTH = 24_000
#: Columns given to the network at once, which fit a core's cache.
CHUNK_LENGTH = 800
#: Paper is no darker than this.
BARE = 30
#: This many frames of it are as plainly a space as any more would be.
SPACE_FRAMES = 3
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
        columns, starts = _fitted(batch, self.spec.geometry)
        marks, written = self._marks(columns, starts), [False] * len(batch.strips)
        if self.spec.handwriting:
            marks, written = _print_in(marks, starts // self.spec.geometry.step)
        words = words_of(batch, *self._decoder.decode(marks), self.spec)
        return list(map(Reading, batch.strips, words, written))

    def _marks(self, columns: Array, starts: Array) -> Marks:
        """What the network sees in the columns."""
        frames = columns.reshape(-1, strip.FRAME * columns.shape[1])
        # A pen leaves wide gaps within words too, so only a network that hands it on skips any.
        shown = _near_ink(frames, starts) if self.spec.handwriting else np.arange(len(frames))
        groups = groupby(shown.searchsorted(starts[:-1] // strip.FRAME).tolist(), _chunk_of)
        bounds = pairwise([*(next(group) for _, group in groups), len(shown)])
        chunks = (frames[shown[first:end]].reshape(-1, columns.shape[1]) for first, end in bounds)
        steps, rows = marks_in(map(self._run, chunks), self.spec.decoding.least_chance)
        frame, within = np.divmod(steps, each := strip.FRAME // self.spec.geometry.step)
        return Marks(shown[frame] * each + within, rows)

    def _run(self, columns: Array) -> Array:
        return self._session.run(None, {"image": columns.astype(np.float32)[None, None]})[0]


def _near_ink(frames: Array, starts: Array) -> Array:
    """All the frames but the middles of wide spaces, which are a tenth of a page's."""
    reach = np.ones((1, SPACE_FRAMES + 1), np.uint8)
    near = cv2.dilate(frames.max(axis=1)[None], reach)[0] > BARE
    near[starts[:-1] // strip.FRAME] = True
    return near.nonzero()[0]


def _chunk_of(frame: int) -> int:
    return frame * strip.FRAME // CHUNK_LENGTH


def _print_in(marks: Marks, starts: Array) -> tuple[Marks, list[bool]]:
    """The labels' marks in the strips that are printed, and which strips are handwritten."""
    steps, rows = marks
    inked, strips = 1 - rows[:, BLANK], starts.searchsorted(steps, "right") - 1
    penned, whole = (np.bincount(strips, x, len(starts) - 1) for x in (inked * rows[:, -1], inked))
    written = penned > HANDWRITTEN_SHARE * np.maximum(whole, 1)
    if written.any():
        steps, rows = steps[~written[strips]], rows[~written[strips]]
    # A row that stays whole is faster to search than one with that output cut off.
    rows[:, -1] = 0
    return Marks(steps, rows), written.tolist()


def _fitted(batch: LineBatch, geometry: Geometry) -> tuple[Array, Array]:
    """The batch's columns as the network expects them, and where each strip starts among them."""
    down = geometry.core / strip.CORE
    starts = np.ceil(batch.starts * geometry.across / strip.FRAME).astype(int) * strip.FRAME
    image = strip.rescaled(batch.image, geometry.across, down)
    top = round(strip.HEADER * down) - geometry.header
    rows = image[max(top, 0) : top + geometry.height]
    columns = np.zeros((starts[-1], geometry.height), np.uint8)
    columns[: rows.shape[1], max(-top, 0) :][:, : len(rows)] = cv2.transpose(rows)
    return columns, starts
