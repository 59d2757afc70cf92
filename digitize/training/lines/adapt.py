"""`digitize adapt`: tune a line model to one book, from a few corrected pages."""

import random
import tempfile
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch

from digitize.api.catalogue import load_recognizer, model_file
from digitize.atomic import write_bytes
from digitize.errors import DigitizeError
from digitize.networks.modelfile import ModelFile, shipped_part
from digitize.networks.trainer import Trainer, schedule
from digitize.ocr.recognize.alphabet import to_labels
from digitize.ocr.recognize.readings import Reading
from digitize.ocr.recognize.spec import LINE_METHOD, LineSpec
from digitize.training import wear
from digitize.training.evaluation import Score
from digitize.training.lines.batches import Draw, make_batch
from digitize.training.lines.export import export, restore
from digitize.training.lines.fit import learn
from digitize.training.match import match
from digitize.training.real import page_lines
from digitize.training.samples import Sample
from digitize.training.truth import labelled_in

#: One line in this many is held back, to measure by.
HELD_BACK = 6
#: With fewer lines, those held back would show nothing.
LEAST_LINES = 12
#: Of training.
STEPS = 500
#: Columns of strips in each step.
BATCH_LENGTH = 4096
#: The highest learning rate.
RATE = 3e-4
#: A few pages make the network forget the letters that they lack, so it goes only one of these
#: shares of the way to the tuned weights.
SHARES = (0.7, 1.0)
#: It goes further only if that leaves no more than this share of the errors.
CLEARLY = 0.75
#: It has helped if it leaves under this share of the errors. Less may be only a typist's habits.
HELPS = 0.85
#: A book with more than this share of handwritten lines adapts the model for handwriting.
MANUSCRIPT = 0.5

Lines = list[tuple[Reading, str]]


class Outcome(NamedTuple):
    learnt_from: int
    held_back: int
    #: Character error rates on the held-back lines, in percent.
    before: float
    after: float

    @property
    def helped(self) -> bool:
        return self.after < HELPS * self.before


def adapt(folder: Path, target: Path, base: str) -> Outcome:
    """If it does not help, a `target` that exists stays as it is, and a new one is `base`."""
    file = model_file(base)
    if file.method != LINE_METHOD:
        raise DigitizeError(
            f"only {LINE_METHOD} models can be adapted; `digitize train` makes the others"
        )
    lines = list(page_lines(labelled_in(folder), load_recognizer(base)))
    if len(lines) < LEAST_LINES:
        raise DigitizeError(
            f"only {len(lines)} lines matched their ground truth; at least {LEAST_LINES} are needed"
        )
    held = lines[HELD_BACK // 2 :: HELD_BACK]
    del lines[HELD_BACK // 2 :: HELD_BACK]
    written = fmean(reading.handwritten for reading, _ in lines) > MANUSCRIPT
    start = shipped_part(LineSpec.of(file).handwriting or "") if written else file
    before, (after, model) = _error(base, held), _tuned(start, _drawing(lines, start), held)
    outcome = Outcome(len(lines), len(held), before, after)
    if outcome.helped:
        write_bytes(target, model)
    elif not target.exists():
        write_bytes(target, file.path.read_bytes())
    return outcome


def _drawing(lines: Lines, file: ModelFile) -> Draw:
    alphabet = set(LineSpec.of(file).alphabet)
    samples = [
        sample
        for line in lines
        for sample in match(*line)
        if sample.image.shape[1] < BATCH_LENGTH / 2 and alphabet >= set(to_labels(sample.text))
    ]
    if not samples:
        raise DigitizeError("no line was near enough to its ground truth to learn from")

    def draw(rng: random.Random) -> Sample:
        sample = rng.choice(samples)
        return sample._replace(image=wear.vary(rng, sample.image))

    return draw


def _tuned(file: ModelFile, draw: Draw, held: Lines) -> tuple[float, bytes]:
    """The best model that training gives, and its error on the held-back lines."""
    trainer, rng, spec = Trainer(restore(file)), random.Random(0), LineSpec.of(file)
    # The statistics of many books are kept: one book's few lines would skew them.
    trainer.network.eval()
    for step in range(STEPS):
        learn(
            trainer,
            make_batch(rng, draw, spec.geometry.squeeze, BATCH_LENGTH),
            RATE * schedule(step, STEPS),
        )
    tried: list[tuple[float, bytes]] = []
    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, "trial.model")
        for share in SHARES:
            network = restore(file)
            with torch.no_grad():
                for weight, tuned in zip(
                    network.parameters(), trainer.network.parameters(), strict=True
                ):
                    weight.lerp_(tuned.cpu(), share)
            export(network, spec, draw, trial)
            error = _error(str(trial), held)
            if not tried or error < CLEARLY * tried[-1][0]:
                tried.append((error, trial.read_bytes()))
    return tried[-1]


def _error(model: str, lines: Lines) -> float:
    readings = load_recognizer(model).read([reading.strip for reading, _ in lines])
    return Score.of((truth, new.text) for (_, truth), new in zip(lines, readings, strict=True)).cer
