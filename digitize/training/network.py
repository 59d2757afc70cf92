"""The line network: HOG cells, two strided convolutions, and residual blocks along the line."""

import torch
from torch import Tensor, nn

from digitize import script
from digitize.networks.layers import CHANNELS, Conv, Hog
from digitize.ocr import strip

WIDTH = 192
BLOCKS = 6


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.along = Conv(WIDTH, WIDTH, (7, 1), padding=(3, 0), groups=WIDTH)
        self.widen = Conv(WIDTH, 2 * WIDTH)
        self.narrow = Conv(2 * WIDTH, WIDTH)
        nn.init.constant_(self.narrow.norm.weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.narrow(self.widen(self.along(x)).relu())


class LineNetwork(nn.Module):
    """Takes a ribbon of strips (1, 1, length, HEIGHT); gives logits (length / STEP, labels).

    The line runs down the tensor, where depthwise convolutions train many times faster.
    """

    def __init__(self) -> None:
        super().__init__()
        self.hog = Hog()
        self.body = nn.Sequential(
            Conv(CHANNELS, 32, (3, 4), (1, 2), (1, 1)),
            nn.ReLU(),
            Conv(32, 64, (4, 4), (2, 2), (1, 1)),
            nn.ReLU(),
            Conv(64, WIDTH, (1, strip.HEIGHT // 8)),
            *(Block() for _ in range(BLOCKS)),
        )
        self.head = nn.Conv2d(WIDTH, len(script.ALPHABET) * strip.FRAME // strip.STEP, 1)

    def forward(self, ribbon: Tensor) -> Tensor:
        cells = self.hog(ribbon).contiguous(memory_format=torch.channels_last)
        return self.head(self.body(cells)).permute(0, 2, 3, 1).reshape(-1, len(script.ALPHABET))
