"""Resumable CTC training of a line network, on a CPU or a GPU."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from digitize.atomic import replacing
from digitize.networks.modelfile import ModelFile
from digitize.networks.trainer import Trainer, schedule
from digitize.ocr.recognize.alphabet import LABELS
from digitize.ocr.recognize.spec import Decoding, Geometry, LineSpec
from digitize.training.lines.batches import Batch, loss_of, make_batch, mixture, shards_of
from digitize.training.lines.export import export, weights_in
from digitize.training.lines.network import LineNetwork, Size
from digitize.training.samples import Shard

SAVE_EVERY = 250


@dataclass(frozen=True)
class Recipe:
    name: str
    size: Size
    #: The share of samples from each kind of shard.
    shares: dict[str, float]
    peak_rate: float
    decoding: Decoding
    #: The part that reads the lines which this network finds to be handwritten.
    handwriting: str | None = None
    squeeze: float = 1.0

    def network(self) -> LineNetwork:
        return LineNetwork(LABELS, self.size, bool(self.handwriting))

    def checkpoint(self, folder: Path) -> Path:
        return folder / f"{self.name}.pt"


_PRINT = {"printed": 0.52, "pages": 0.18, "words": 0.26, "written": 0.02, "penned": 0.02}
_HANDWRITING = {"written": 0.47, "penned": 0.27, "printed": 0.14, "pages": 0.04, "words": 0.08}
RECIPES = {
    "print": Recipe("print", Size(), _PRINT, 8e-4, Decoding(0.015), "handwriting", 0.9),
    "handwriting": Recipe(
        "handwriting", Size(1, 7), _HANDWRITING, 1.5e-3, Decoding(0.003, 0.5, 2.5)
    ),
}


def learn(trainer: Trainer, batch: Batch, rate: float) -> float:
    return trainer.learn(loss_of(trainer.network, trainer.run(batch.columns), batch), rate)


def train(
    folder: Path, recipe: Recipe, steps: int, seed: int = 0, start: ModelFile | None = None
) -> Iterator[tuple[int, float]]:
    """Train from the folder's checkpoint, or else `start`, or else nothing. Yields step and loss.

    The folder is listed again after each save, so shards may be added as training goes on.
    """
    torch.manual_seed(seed)
    network, checkpoint, done = recipe.network(), recipe.checkpoint(folder), 0
    if start:
        network.start_from(weights_in(start), LineSpec.of(start).alphabet)
    trainer = Trainer(network)
    if checkpoint.exists():
        state = torch.load(checkpoint, trainer.device)
        network.load_state_dict(state["network"])
        for optimizer, saved in zip(trainer.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        done = state["step"]
    while done < steps:
        rng, until = random.Random(f"{seed} {done}"), min(done + SAVE_EVERY, steps)
        draw = mixture(folder, recipe.shares)
        losses = [
            learn(
                trainer,
                make_batch(rng, draw, recipe.squeeze),
                recipe.peak_rate * schedule(step, steps),
            )
            for step in range(done, until)
        ]
        done, optimizers = until, [optimizer.state_dict() for optimizer in trainer.optimizers]
        state = {"network": network.state_dict(), "optimizers": optimizers}
        with replacing(checkpoint) as temporary:
            torch.save(state | {"step": done, "seed": seed}, temporary)
        yield done, float(np.mean(losses))


def export_checkpoint(folder: Path, recipe: Recipe, path: Path) -> None:
    state, network = torch.load(recipe.checkpoint(folder), "cpu"), recipe.network()
    network.load_state_dict(state["network"])
    counts = {kind: sum(map(len, map(Shard, shards_of(folder, kind)))) for kind in recipe.shares}
    record = {"size": recipe.size, "seed": state["seed"], "steps": state["step"], "strips": counts}
    spec = LineSpec(
        LABELS,
        Geometry(squeeze=recipe.squeeze),
        recipe.decoding,
        handwriting=recipe.handwriting,
        training=record,
    )
    export(network, spec, mixture(folder, recipe.shares), path)
