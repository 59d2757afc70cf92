"""Draw training strips from shards, lay them end to end, and score a network on them."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from digitize import script
from digitize.errors import DigitizeError
from digitize.ocr import strip
from digitize.ocr.recognize.alphabet import to_labels
from digitize.training import wear
from digitize.training.lines.network import LineNetwork
from digitize.training.samples import Sample, Shard

#: A batch is this many columns long.
BATCH_LENGTH = 12288
#: It is full once this many samples have not fitted.
MOST_MISFITS = 3
#: The weight, beside the labels' loss, of telling handwriting from print.
SPOTTING_WEIGHT = 0.15
#: A network that spots handwriting leaves it to another, and reads it with only this weight.
UNREAD_WEIGHT = 0.15
#: This share of printed Devanagari is made to look like old type.
BATTERED_SHARE = 0.14

Draw = Callable[[random.Random], Sample]
#: A shard's kind is the first word of its name. Rendered: `printed` and `written`. Real:
#: `pages`, `words` and `penned`.
HANDWRITTEN = ("written", "penned")
_VARIED = {"printed": wear.nudge, "written": wear.nudge, "penned": wear.vary_hand}


@dataclass(frozen=True)
class Batch:
    """Samples laid end to end, as lines are when a page is read."""

    columns: Tensor
    #: The first step of each, and then the end of the last.
    starts: list[int]
    samples: list[Sample]


def shards_of(folder: Path, kind: str) -> list[Path]:
    return sorted(folder.glob(f"{kind}-*.arrow"))


def mixture(folder: Path, shares: Mapping[str, float]) -> Draw:
    """Draw from the shards now in the folder, with a new variation of each sample."""
    shards = {kind: list(map(Shard, shards_of(folder, kind))) for kind in shares}
    kinds = [kind for kind in shares if shards[kind]]
    if not kinds:
        raise DigitizeError(f"no training strips in {folder}")
    sizes = {kind: list(map(len, shards[kind])) for kind in kinds}

    def draw(rng: random.Random) -> Sample:
        kind = rng.choices(kinds, [shares[kind] for kind in kinds])[0]
        shard = rng.choices(shards[kind], sizes[kind])[0]
        sample = shard[rng.randrange(len(shard))]
        image, written = _VARIED.get(kind, wear.vary)(rng, sample.image), kind in HANDWRITTEN
        if not written and script.has_letters(sample.text) and rng.random() < BATTERED_SHARE:
            image = wear.batter(rng, image)
        return Sample(image, sample.text, written)

    return draw


def make_batch(rng: random.Random, draw: Draw, squeeze: float, length: int = BATCH_LENGTH) -> Batch:
    columns = np.zeros((length, strip.HEIGHT), np.uint8)
    starts, samples, misfits = [0], [], 0
    while misfits < MOST_MISFITS:
        sample = draw(rng)
        image = strip.rescaled(sample.image, squeeze)
        start, width = starts[-1] * strip.STEP, image.shape[1]
        end = start + width + (rng.randint(0, 8) if rng.random() < 0.6 else rng.randint(8, 48))
        if end >= length:
            misfits += 1
            continue
        columns[start : start + width] = image.T
        starts.append(-(-end // strip.STEP))
        samples.append(sample)
    return Batch(torch.from_numpy(columns)[None, None].float(), starts, samples)


def loss_of(network: LineNetwork, logits: Tensor, batch: Batch) -> Tensor:
    """CTC's loss for each label."""
    labels, lengths = len(network.alphabet), np.diff(batch.starts).tolist()
    spots, index = network.outputs > labels, {c: n for n, c in enumerate(network.alphabet)}
    spelling, written = logits[: batch.starts[-1]].float().split([labels, int(spots)], -1)
    total, count = logits.new_zeros((), dtype=torch.float), 0
    for steps, sample in zip(spelling.log_softmax(-1).split(lengths), batch.samples, strict=True):
        # Each sample ends in a space, since a gap follows it.
        target = [index[c] for c in to_labels(sample.text) + " " * bool(sample.text)]
        wanted = torch.tensor(target, dtype=torch.long, device=logits.device)
        loss = functional.ctc_loss(
            steps, wanted, (len(steps),), (len(target),), reduction="sum", zero_infinity=True
        )
        total = total + loss * (UNREAD_WEIGHT if spots and sample.handwritten else 1)
        count += len(target)
    total = total / max(1, count)
    if spots:
        truth = torch.tensor(np.repeat([float(s.handwritten) for s in batch.samples], lengths))
        entropy = functional.binary_cross_entropy_with_logits(written[:, 0], truth.to(written))
        total = total + SPOTTING_WEIGHT * entropy
    return total
