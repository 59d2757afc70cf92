"""Train the gauge, which finds a line's header and core from its profile, on rendered lines."""

import random
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from digitize.arrays import Array
from digitize.networks import modelfile
from digitize.ocr import strip
from digitize.ocr.detect.linking import find_chains
from digitize.ocr.detect.marks import sort_ink
from digitize.ocr.detect.profiles import profiles_of
from digitize.ocr.prepare.sheet import Pyramid, prepare
from digitize.training.render import Renderer

EXAMPLES, STEPS, BATCH, RATE = 26_000, 15_000, 128, 3e-3


def train_gauge(renderer: Renderer, path: Path) -> None:
    examples = list(islice(_examples(renderer, random.Random(0)), EXAMPLES))
    features, targets = (
        torch.tensor(np.array(part)).float() for part in zip(*examples, strict=True)
    )
    torch.manual_seed(0)
    layers = [nn.Linear(features.shape[1], 160), nn.Linear(160, 64), nn.Linear(64, 2)]
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03)
    for step in range(STEPS):
        batch = torch.randint(len(features), (BATCH,))
        optimizer.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
        optimizer.zero_grad()
        (network(features[batch]) - targets[batch]).abs().mean().backward()
        optimizer.step()
    arrays = {
        f"layer{n}": torch.vstack([layer.weight.T, layer.bias]).detach().numpy()
        for n, layer in enumerate(layers)
    }
    modelfile.save(path, "gauge", arrays, layers=list(arrays))


def _examples(
    renderer: Renderer, rng: random.Random
) -> Iterator[tuple[Array, tuple[float, float]]]:
    """Profiles of lines that went through the real stages, with their true header and core."""
    others = deque((renderer.true_strip(rng, one_word=False) for _ in range(8)), maxlen=200)
    while True:
        line = renderer.true_strip(rng, one_word := rng.random() < 0.5)
        if not one_word:
            others.append(line)
        # Among other lines it is part of a page, and with a low margin an image of its own.
        alone = rng.random() < (0.55 if one_word else 0.2)
        above = rng.choice((8, 200)) if alone else 200
        ink = np.pad(
            line, ((above, 8 if alone else 80), (8, 8)), constant_values=np.percentile(line, 30)
        )
        for side in () if alone else rng.choice(((-1, 1), (-1, 1), (-1,), (1,))):
            other, top = rng.choice(others), above + side * round(rng.uniform(1.75, 3) * strip.CORE)
            other = other[:, np.arange(ink.shape[1]) % other.shape[1]] * (
                line.max() / max(other.max(), 1)
            )
            ink[top + 3 : top + strip.HEIGHT - 3] = np.maximum(
                ink[top + 3 : top + strip.HEIGHT - 3], other[3:-3]
            )
        zoom = round(len(ink) * rng.uniform(0.6, 1.7)) / len(ink)
        sheet = prepare(Pyramid(255 - cv2.resize(ink, None, fx=zoom, fy=zoom)))
        scale = sheet.to_scan[0, 0]
        header, core = (above + strip.HEADER) * zoom / scale, strip.CORE * zoom / scale
        chains = find_chains(sort_ink(sheet), sheet.core) if scale in (1, 2) else []
        for chain in [c for c in chains if abs(c.curve[0] - header - core / 2) < core / 2][:1]:
            (profile,) = profiles_of(sheet.ink, [chain])
            yield profile.features, ((header - profile.ys.mean()) / chain.size, core / chain.size)
