"""HOG as a layer, and a convolution that Muon can train."""

import copy
import math

import torch
from torch import Tensor, nn
from torch.nn import functional

ORIENTATIONS = 8
CHANNELS = ORIENTATIONS + 1
#: ONNX Runtime is fastest if HOG is worked out for a whole block of this many channels.
FLOAT_BLOCK = 16
#: Its 8-bit convolution is, if it is then given a multiple of four.
BYTE_BLOCK = 12
#: Keeps block normalization from raising paper grain to the strength of ink.
GRADIENT_FLOOR = 0.03


class Hog(nn.Module):
    """Eight signed orientation bins and mean ink, in cells of 2 x 2, normalized by block."""

    filters: Tensor

    def __init__(self) -> None:
        super().__init__()
        across = torch.tensor([[-1.0, 0, 1], [-4, 0, 4], [-1, 0, 1]]) / 6
        angles = [2 * math.pi * i / ORIENTATIONS for i in range(ORIENTATIONS)]
        filters = [math.cos(a) * across + math.sin(a) * across.T for a in angles]
        ink = functional.pad(torch.ones(1, 1), (1, 1, 1, 1))
        self.register_buffer("filters", torch.stack([*filters, ink])[:, None] / 255)

    def forward(self, image: Tensor) -> Tensor:
        votes = functional.conv2d(image, self.filters, padding=1).relu()
        cells = functional.avg_pool2d(votes.contiguous(memory_format=torch.channels_last), 2)
        cells = cells[:, :BYTE_BLOCK]
        # The mean over the channels, as a product: ONNX Runtime's own mean is four times as slow.
        means = torch.full_like(
            self.filters[None, :BYTE_BLOCK, 0, 0, 0], 1 / CHANNELS
        ) @ cells.flatten(2)
        energy = functional.avg_pool2d(means.view_as(cells[:, :1]), 5, 1, 2)
        return cells * (energy + GRADIENT_FLOOR).reciprocal()


class Conv(nn.Module):
    """A convolution and its batch norm. The weight is kept as a matrix, which Muon needs."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: tuple[int, int] = (1, 1),
        stride: tuple[int, int] = (1, 1),
        padding: tuple[int, int] = (0, 0),
        groups: int = 1,
    ) -> None:
        super().__init__()
        self.shape = (outputs, inputs // groups, *kernel)
        self.stride, self.padding, self.groups = stride, padding, groups
        fan_in = math.prod(self.shape[1:])
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) / math.sqrt(fan_in))
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight.view(self.shape)
        return self.norm(
            functional.conv2d(x, weight, None, self.stride, self.padding, 1, self.groups)
        )


def padded_for_export(network: nn.Module) -> nn.Module:
    """A copy whose HOG gives empty channels too, which its first convolution passes over."""
    network = copy.deepcopy(network).cpu().eval()
    hog, first = (next(m for m in network.modules() if isinstance(m, kind)) for kind in (Hog, Conv))
    hog.filters = functional.pad(hog.filters, (0, 0, 0, 0, 0, 0, 0, FLOAT_BLOCK - CHANNELS))
    weight = functional.pad(first.weight.view(first.shape), (0, 0, 0, 0, 0, BYTE_BLOCK - CHANNELS))
    first.weight, first.shape = nn.Parameter(weight.flatten(1)), weight.shape
    return network
