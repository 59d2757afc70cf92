"""Train `hog-hand`'s network, varying each glyph as pens and hands do."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from digitize.arrays import Array
from digitize.classifiers.glyph import SIZE
from digitize.networks.layers import CHANNELS, Conv, Hog
from digitize.networks.quantize import CALIBRATION_BATCHES, to_onnx
from digitize.networks.trainer import Trainer, schedule

#: Glyphs a step.
BATCH = 128
#: A few examples still get this many steps.
LEAST_STEPS = 400
#: The highest learning rate.
RATE = 4e-3
#: The width of the last hidden layer.
FEATURES = 192


class HandNetwork(nn.Module):
    """A class's score is the sum of its parts', so aksharas share what their signs teach."""

    parts: Tensor

    def __init__(self, parts: Array) -> None:
        super().__init__()
        self.hog = Hog()
        layers = [(CHANNELS, 32, 1), (32, 64, 2), (64, 64, 1), (64, 128, 2), (128, 96, 1)]
        convolutions = [Conv(a, b, (3, 3), (stride, stride), (1, 1)) for a, b, stride in layers]
        convolutions.append(Conv(96, FEATURES, (SIZE // 8, SIZE // 8)))
        self.body = nn.Sequential(*(part for conv in convolutions for part in (conv, nn.ReLU())))
        self.head = nn.Conv2d(FEATURES, parts.shape[1], 1)
        self.register_buffer("parts", torch.from_numpy(parts).float())

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.body(self.hog(images))).flatten(1) @ self.parts.T


def train_hand(network: HandNetwork, glyphs: Array, labels: Array, epochs: float) -> Array:
    """The trained network, as the bytes of an ONNX graph."""
    images, targets = torch.from_numpy(glyphs)[:, None], torch.from_numpy(labels)
    letters = network.parts.argmax(dim=1)[targets]
    trainer, steps = Trainer(network), max(LEAST_STEPS, round(epochs * len(labels) / BATCH))
    # Rare letters are drawn more often than their share, though not equally.
    weights = torch.bincount(letters)[letters] ** -0.5
    batches = torch.multinomial(weights, steps * BATCH, True).view(steps, BATCH)
    for step, batch in enumerate(batches):
        # The variation fades at the end, so that the last steps see glyphs as they are.
        logits = trainer.run(_vary(images[batch], min(1, 0.3 + 2 * (1 - step / steps))) * 255)
        loss = functional.cross_entropy(
            logits.float(), targets[batch].to(logits.device), label_smoothing=0.03
        )
        trainer.learn(loss, RATE * schedule(step, steps))
    samples = (images[torch.randint(len(images), (BATCH,))] for _ in range(CALIBRATION_BATCHES))
    return to_onnx(network, [_vary(sample) * 255 for sample in samples], free_axis=0)


def new_network(parts: Array) -> HandNetwork:
    torch.manual_seed(0)
    return HandNetwork(parts)


def _vary(images: Tensor, most: float = 1) -> Tensor:
    count = len(images)
    strength = 1.15 * most * torch.rand(count, 1, 1, 1).sqrt()
    affine = torch.eye(2, 3) + strength[:, 0] * torch.randn(count, 2, 3) * torch.tensor(
        [[0.09, 0.17, 0.05], [0.11, 0.09, 0.05]]
    )
    bends = functional.interpolate(
        torch.randn(count, 2, 5, 5), SIZE, mode="bilinear", align_corners=True
    )
    grid = functional.affine_grid(affine, list(images.shape), False)
    grid += 0.075 * strength * bends.permute(0, 2, 3, 1)
    images = functional.grid_sample(images, grid, align_corners=False)
    # A blur and a new threshold give a finer or a broader pen.
    soft = functional.conv2d(images, torch.full((1, 1, 3, 3), 1 / 9), padding=1)
    soft = soft / soft.amax((2, 3), keepdim=True).clamp(min=0.1)
    level = 0.15 + 0.5 * torch.rand(count, 1, 1, 1)
    repenned = ((soft - level) * math.e + 0.4).clamp(0, 1) * (soft > 0.02)
    return torch.where(torch.rand(count, 1, 1, 1) > most / 2, images, repenned)
