"""Fit a model's confidence, on type and hands that did not train it."""

import random
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from digitize.arrays import Array
from digitize.networks import modelfile
from digitize.ocr import strip
from digitize.ocr.detect.track import Track
from digitize.ocr.recognize.alphabet import FOREIGN, to_labels, to_text
from digitize.ocr.recognize.line_model import LineModel
from digitize.ocr.recognize.readings import Recognizer
from digitize.ocr.recognize.spec import Calibration, LineSpec
from digitize.ocr.recognize.strips import Strip
from digitize.training.evaluation import judge_words
from digitize.training.lines.render import Renderer
from digitize.training.lines.sources import HANDWRITING, handwriting
from digitize.training.real import word_lines
from digitize.training.samples import Sample

#: Strips of each kind that are rendered for it.
RENDERED = 3000
#: No weight is fitted lower than this, so that no word is ever certain.
LEAST_WEIGHT = 1e-4

Line = tuple[Strip, str]


def unseen_print(renderer: Renderer, seed: int, count: int = RENDERED) -> list[Line]:
    rng = random.Random(seed)
    return [as_line(renderer.printed(rng)) for _ in range(count)]


def unseen_handwriting(data: Path, renderer: Renderer, model: Recognizer, seed: int) -> list[Line]:
    rng = random.Random(seed)
    real = word_lines(*handwriting(data, HANDWRITING[0], held_out=True), model)
    lines = [(reading.strip, truth) for reading, truth in real]
    return lines + [as_line(renderer.handwritten(rng)) for _ in lines]


def as_line(sample: Sample) -> Line:
    """A rendered sample as a strip, and the text that it should read as."""
    xs = np.arange(sample.image.shape[1], dtype=np.float32)
    track = Track(0, len(xs), xs[:1], xs[:1], strip.CORE, False)
    return Strip(sample.image, track, xs, 0 * xs), to_text(to_labels(sample.text))


def calibrate(path: Path, lines: Sequence[Line]) -> Calibration:
    """Find the weights under which the right and wrong words are likeliest, and store them."""
    file = modelfile.ModelFile(path)
    spec, (strips, truths) = LineSpec.of(file), zip(*lines, strict=True)
    costs, right = [], np.zeros(0, bool)
    # A word's cost is a weighted sum, so each part shows when it alone has any weight.
    for weights in np.eye(len(astuple(spec.calibration))):
        readings = LineModel(file, replace(spec, calibration=Calibration(*weights))).read(strips)
        judged = np.array(
            [
                (word.confidence, verdict)
                for reading, truth in zip(readings, truths, strict=True)
                for word, verdict in zip(
                    reading.words, judge_words([w.text for w in reading.words], truth), strict=True
                )
                if verdict is not None and FOREIGN not in reading.text and not reading.handwritten
            ]
        )
        costs.append(-np.log(judged[:, 0] + np.finfo(float).tiny))
        right = judged[:, 1] > 0
    fitted = Calibration(*_likeliest(np.column_stack(costs), right).round(4).tolist())
    arrays = {name: file[name] for name in file.names()}
    modelfile.save(path, file.method, arrays, **replace(spec, calibration=fitted).settings())
    return fitted


def _likeliest(costs: Array, right: Array) -> Array:
    def surprise(weights: Array) -> float:
        cost = costs @ weights
        return float(np.where(right, cost, -np.log(-np.expm1(-cost))).mean())

    start = astuple(Calibration())
    return minimize(surprise, start, bounds=[(LEAST_WEIGHT, None)] * len(start)).x
