"""`hog-line`: a small network that splits and classifies a whole line in one step."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from digitize import script
from digitize.arrays import Array, running_sum
from digitize.networks.modelfile import ModelFile
from digitize.networks.runtime import open_network
from digitize.ocr import strip
from digitize.ocr.recognize.decode import SPACE, decode
from digitize.ocr.recognize.language import LanguageModel
from digitize.ocr.recognize.lattice import Labels
from digitize.ocr.recognize.line_batch import LineBatch, batches
from digitize.ocr.recognize.readings import Akshara, Reading, ReadWord
from digitize.ocr.recognize.strips import Strip

#: Columns decoded together, and columns given to the network at once, which fit a core's cache.
RIBBON_LENGTH, CHUNK_LENGTH = 24_000, 800
#: A gap this many cores wide parts two words, whatever the network says.
SURE_SPACE = 1.1
#: What each label costs its word in nats, as a polynomial in the mean doubt of its line.
LINE_DOUBT = (12.0, 0.2, 0.0015)


class LineModel:
    def __init__(self, file: ModelFile, language: LanguageModel | None) -> None:
        if file.settings.get("alphabet") != script.ALPHABET:
            raise file.damaged("its alphabet is not this recognizer's")
        self._session = open_network(file["network"])
        self._language = language

    def read(self, strips: Sequence[Strip]) -> list[Reading]:
        ribbons = map(LineBatch, batches(strips, RIBBON_LENGTH))
        return [
            reading
            for ribbon in ribbons
            for reading in _words(ribbon, decode(self._probabilities(ribbon), self._language))
        ]

    def _probabilities(self, ribbon: LineBatch) -> Iterator[Array]:
        _, firsts = np.unique(ribbon.starts[:-1] // CHUNK_LENGTH, return_index=True)
        for chunk in np.split(cv2.transpose(ribbon.image), ribbon.starts[firsts[1:]]):
            yield self._run(chunk)

    def _run(self, columns: Array) -> Array:
        return self._session.run(None, {"image": columns.astype(np.float32)[None, None]})[0]


def _line_doubts(chances: Array, bounds: Array) -> Array:
    """What each label of a line costs its word, since the network is too sure in a hard line."""
    doubts = np.diff(running_sum(1 - chances)[bounds]) / np.maximum(np.diff(bounds), 1)
    return np.polyval(LINE_DOUBT, np.maximum(doubts, 0))


def _words(ribbon: LineBatch, decoded: Labels) -> list[Reading]:
    """Gather labels into aksharas, box them, and part them into words."""
    columns = decoded.steps * strip.STEP
    labels = "".join([script.ALPHABET[label] for label in decoded.labels.tolist()])
    bounds = columns.searchsorted(ribbon.starts).tolist()
    found = [
        (text, start + first, start + end, line)
        for line, (start, stop) in enumerate(pairwise(bounds))
        for text, first, end in script.from_visual(labels[start:stop])
        if text != " "
    ]
    readings = [Reading(piece, []) for piece in ribbon.strips]
    if not found:
        return readings
    texts, *spans = zip(*found, strict=True)
    firsts, ends, lines = map(np.array, spans)
    boxes = ribbon.cut(columns[firsts], columns[ends - 1], lines)
    running = running_sum(np.log(np.clip(decoded.chances, 1e-6, 1), dtype=float))
    chances = np.exp(running[ends] - running[firsts])
    aksharas = list(map(Akshara, texts, chances.tolist(), *ribbon.on_sheet(boxes).T.tolist()))
    spaces = running_sum(decoded.labels == SPACE)
    parted = (
        (np.diff(spaces[firsts]) > 0)
        | (np.diff(lines) > 0)
        | (boxes[1:, 0] - boxes[:-1, 2] > SURE_SPACE * strip.CORE)
    )
    opens = np.concatenate([[0], np.flatnonzero(parted) + 1, [len(aksharas)]])
    starts, stops, word_lines = firsts[opens[:-1]], ends[opens[1:] - 1], lines[opens[:-1]]
    doubts = (stops - starts) * _line_doubts(decoded.chances, np.array(bounds))[word_lines]
    confidences = np.exp(running[stops] - running[starts] - doubts)
    for (first, end), line, confidence in zip(
        pairwise(opens.tolist()), word_lines.tolist(), confidences.tolist(), strict=True
    ):
        readings[line].words.append(ReadWord(aksharas[first:end], confidence))
    return readings
