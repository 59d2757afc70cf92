"""The detector's network: a small U-Net of plain convolutions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from digitize.arrays import Array
from digitize.ocr.detect import channels

#: Channels at strides 4 to 64.
WIDTHS = (32, 48, 80, 112, 128)


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def _layer(before: int, after: int, kernel: tuple[int, int] = (3, 3), stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(
        before, after, kernel, stride, (kernel[0] // 2, kernel[1] // 2), bias=False
    )
    # Batches are small, so their statistics are averaged over many.
    return nn.Sequential(convolution, nn.BatchNorm2d(after, momentum=0.01), nn.ReLU(True))


def _cross(width: int, tall: int, wide: int) -> Residual:
    """A long look down, for gutters, and then along, for lines."""
    return Residual(_layer(width, width, (tall, 1)), _layer(width, width, (1, wide)))


def _doubled(cells: Tensor, size: Sequence[int]) -> Tensor:
    """As `interpolate`, but ONNX Runtime then copies whole cells, and a side may be odd."""
    rows, columns = (torch.arange(n, device=cells.device) // 2 for n in size)
    last = cells.permute(0, 2, 3, 1)
    return last.index_select(2, columns).index_select(1, rows).permute(0, 3, 1, 2)


class DetectorNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        a, b, c, d, e = WIDTHS
        self.down = nn.ModuleList([
            nn.Sequential(_layer(channels.CELL**2, a), _layer(a, a)),
            nn.Sequential(_layer(a, b, stride=2), Residual(_layer(b, b))),
            nn.Sequential(_layer(b, c, stride=2), Residual(_layer(c, c)), _cross(c, 5, 5)),
            nn.Sequential(_layer(c, d, stride=2), _cross(d, 5, 7)),
            nn.Sequential(_layer(d, e, stride=2), _cross(e, 5, 7)),
        ])  # fmt: skip
        self.narrow = nn.ModuleList(_layer(*x, (1, 1)) for x in ((e, d), (d, c), (c, b), (b, a)))
        along = nn.Sequential(_layer(b, b), Residual(_layer(b, b, (1, 5))))
        self.up = nn.ModuleList([_layer(d, d), _layer(c, c), along, _layer(a, a)])
        self.head = nn.Conv2d(a, channels.CHANNELS, 1)
        with torch.no_grad():  # Most of a page is none of these.
            self.head.bias[channels.BAND], self.head.bias[channels.PICTURE :] = -2, -3

    def forward(self, cells: Tensor, size: Sequence[int] | None = None) -> Tensor:
        """An exported graph is told the `size`, since asking a layer for it costs a copy."""
        skips, size = [], size or cells.shape[2:]
        for stage in self.down:
            skips.append((cells := stage(cells), size))
            size = [(n + 1) // 2 for n in size]
        for narrow, up, (skip, size) in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            cells = up(_doubled(narrow(cells), size) + skip)
        return self.head(cells)

    def weights(self) -> dict[str, Array]:
        """In 16 bits, as a model file keeps them to be trained on."""
        most = torch.finfo(torch.float16).max
        return {
            name: value.clamp(-most, most).half().cpu().numpy()
            for name, value in self.state_dict().items()
            if value.is_floating_point()
        }

    def load(self, model: Path) -> None:
        with np.load(model) as arrays:
            state = {name: torch.from_numpy(arrays[name]) for name in self.weights()}
        self.load_state_dict(self.state_dict() | state)
