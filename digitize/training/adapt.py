"""`digitize adapt`: tune the line model to one book, from a few corrected pages."""

import math
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import torch

from digitize.api.catalogue import LINE_METHOD, load_recognizer, model_file
from digitize.atomic import write_bytes
from digitize.errors import DigitizeError
from digitize.networks.trainer import Trainer, schedule
from digitize.training import wear
from digitize.training.evaluation import Score
from digitize.training.export import export, restore
from digitize.training.fit import learn, make_batch
from digitize.training.match import match
from digitize.training.real import page_lines
from digitize.training.samples import Sample
from digitize.training.truth import labelled_in

#: One line in this many is held back, to measure by.
HELD_BACK, LEAST_LINES = 6, 12
STEPS, RIBBON_LENGTH, RATE = 250, 4096, 1.2e-4
#: A few pages make the network forget the letters that they lack, so it goes only this share of
#: the way to the tuned weights: further only if that leaves this share of the errors.
SHARES, CLEARLY = (0.2, 0.5, 1.0), 0.75


class Outcome(NamedTuple):
    learnt_from: int
    held_back: int
    #: Character error rates on the held-back lines, in percent.
    before: float
    after: float


def adapt(folder: Path, target: Path, base: str) -> Outcome:
    file = model_file(base)
    if file.method != LINE_METHOD:
        raise DigitizeError(
            f"only {LINE_METHOD} models can be adapted; `digitize train` makes the others"
        )
    lines = list(page_lines(labelled_in(folder), load_recognizer(base)))
    held = lines[HELD_BACK // 2 :: HELD_BACK]
    samples = [
        s for n, line in enumerate(lines) if n % HELD_BACK != HELD_BACK // 2 for s in match(*line)
    ]
    samples = [sample for sample in samples if sample.image.shape[1] < RIBBON_LENGTH / 2]
    if len(lines) < LEAST_LINES or not samples:
        raise DigitizeError(
            f"only {len(lines)} lines matched their ground truth; at least {LEAST_LINES} are needed"
        )

    def draw(rng: random.Random) -> Sample:
        image, text = rng.choice(samples)
        return Sample(wear.vary(rng, image), text)

    trainer, rng = Trainer(restore(file)), random.Random(0)
    # The statistics of many books are kept: one book's few lines would skew them.
    trainer.network.eval()
    for step in range(STEPS):
        learn(trainer, make_batch(rng, draw, RIBBON_LENGTH), RATE * schedule(step, STEPS))
    strips, truths = [reading.strip for reading, _ in held], [truth for _, truth in held]

    def error_of(name: str) -> float:
        texts = (reading.text for reading in load_recognizer(name).read(strips))
        return Score.of(zip(truths, texts, strict=True)).cer

    before, after = error_of(base), math.inf
    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, "trial.model")
        for share in SHARES:
            export(_blend(restore(file), trainer.network, share), draw, trial)
            if (error := error_of(str(trial))) < CLEARLY * after:
                after = error
                write_bytes(target, trial.read_bytes())
    return Outcome(len(lines) - len(held), len(held), before, after)


def _blend(base: torch.nn.Module, tuned: torch.nn.Module, share: float) -> torch.nn.Module:
    with torch.no_grad():
        for weight, other in zip(base.parameters(), tuned.parameters(), strict=True):
            weight.lerp_(other.cpu(), share)
    return base
