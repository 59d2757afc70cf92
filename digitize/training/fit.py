"""Resumable CTC training of the line network, on a CPU or a GPU."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from digitize import script
from digitize.atomic import replacing
from digitize.errors import DigitizeError
from digitize.networks.trainer import Trainer, schedule
from digitize.ocr import strip
from digitize.training import wear
from digitize.training.network import LineNetwork
from digitize.training.samples import Sample, Shard

#: A batch is this many columns long, and is full once this many samples have not fitted.
RIBBON_LENGTH, MOST_MISFITS = 12288, 3
#: The share of samples from each kind of shard, which is the first word of its name.
SHARES = {"rendered": 0.60, "pages": 0.26, "words": 0.14}
PEAK_RATE = 2e-3
CHECKPOINT, SAVE_EVERY = "checkpoint.pt", 250
_LABELS = {label: index for index, label in enumerate(script.ALPHABET)}

Draw = Callable[[random.Random], Sample]


@dataclass(frozen=True)
class Batch:
    """Samples laid end to end, as lines are when a page is read."""

    ribbon: Tensor
    starts: list[int]
    texts: list[str]


def mixture(folder: Path) -> Draw:
    """Draw from the shards now in the folder, with a new variation of each real sample."""
    shards = {kind: [Shard(p) for p in sorted(folder.glob(f"{kind}-*.arrow"))] for kind in SHARES}
    kinds = [kind for kind in SHARES if shards[kind]]
    if not kinds:
        raise DigitizeError(f"no training strips in {folder}")

    def draw(rng: random.Random) -> Sample:
        kind = rng.choices(kinds, [SHARES[kind] for kind in kinds])[0]
        shard = rng.choices(shards[kind], [len(shard) for shard in shards[kind]])[0]
        sample = shard[rng.randrange(len(shard))]
        return sample if kind == "rendered" else Sample(wear.vary(rng, sample.image), sample.text)

    return draw


def make_batch(rng: random.Random, draw: Draw, length: int = RIBBON_LENGTH) -> Batch:
    ribbon = np.zeros((length, strip.HEIGHT), np.uint8)
    starts, texts, misfits = [0], [], 0
    while misfits < MOST_MISFITS:
        sample = draw(rng)
        start, width = starts[-1] * strip.STEP, sample.image.shape[1]
        end = start + width + (rng.randint(0, 8) if rng.random() < 0.6 else rng.randint(8, 48))
        if end >= length:
            misfits += 1
            continue
        ribbon[start : start + width] = sample.image.T
        starts.append(-(-end // strip.STEP))
        texts.append(sample.text)
    return Batch(torch.from_numpy(ribbon)[None, None].float(), starts, texts)


def ctc_loss(logits: Tensor, batch: Batch) -> Tensor:
    """The loss for each label. Each sample ends in a space, since a gap follows it."""
    targets = [[_LABELS[c] for c in script.to_visual(t) + " " * bool(t)] for t in batch.texts]
    steps = logits.float().log_softmax(-1)[: batch.starts[-1]].split(np.diff(batch.starts).tolist())
    losses = [
        functional.ctc_loss(
            step,
            torch.tensor(target, dtype=torch.long, device=logits.device),
            (len(step),),
            (len(target),),
            reduction="sum",
            zero_infinity=True,
        )
        for step, target in zip(steps, targets, strict=True)
    ]
    return torch.stack(losses).sum() / max(1, sum(map(len, targets)))


def learn(trainer: Trainer, batch: Batch, rate: float) -> float:
    return trainer.learn(ctc_loss(trainer.run(batch.ribbon), batch), rate)


def train(folder: Path, steps: int) -> Iterator[tuple[int, float]]:
    """Train on the folder's shards, from its checkpoint if it has one. Yields step and loss.

    The folder is listed again after each save, so shards may be added as training goes on.
    """
    trainer, checkpoint, done = Trainer(LineNetwork()), folder / CHECKPOINT, 0
    if checkpoint.exists():
        state = torch.load(checkpoint, trainer.device)
        trainer.network.load_state_dict(state["network"])
        for optimizer, saved in zip(trainer.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        done = state["step"]
    while done < steps:
        rng, draw, until = random.Random(done), mixture(folder), min(done + SAVE_EVERY, steps)
        losses = [
            learn(trainer, make_batch(rng, draw), PEAK_RATE * schedule(step, steps))
            for step in range(done, until)
        ]
        done = until
        state = {
            "network": trainer.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in trainer.optimizers],
            "step": done,
        }
        with replacing(checkpoint) as temporary:
            torch.save(state, temporary)
        yield done, float(np.mean(losses))
