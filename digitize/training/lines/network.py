"""The line network: HOG cells, two strided convolutions, and residual blocks along the line."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from digitize.networks.layers import CHANNELS, Conv, Hog
from digitize.ocr import strip

WIDTH, PATCH_WIDTH = 192, 64
_STEPS_A_FRAME = strip.FRAME // strip.STEP
#: The logit with which an output that is new to a network starts.
UNLIKELY = -8.0


class Size(NamedTuple):
    #: Residual pairs that look across the line as well as along it.
    patches: int = 0
    blocks: int = 6


class Patch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = Conv(PATCH_WIDTH, PATCH_WIDTH, (3, 3), padding=(1, 1))
        self.second = Conv(PATCH_WIDTH, PATCH_WIDTH, (3, 3), padding=(1, 1))
        nn.init.zeros_(self.second.norm.weight)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(self.first(x).relu())


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.along = Conv(WIDTH, WIDTH, (7, 1), padding=(3, 0), groups=WIDTH)
        self.widen = Conv(WIDTH, 2 * WIDTH)
        self.narrow = Conv(2 * WIDTH, WIDTH)
        # It starts by changing nothing, so that it can be added to a trained network.
        nn.init.zeros_(self.narrow.norm.weight)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.narrow(self.widen(self.along(x)).relu())


class LineNetwork(nn.Module):
    """Takes strips end to end (1, 1, length, HEIGHT); gives logits (length / STEP, outputs).

    The outputs are the alphabet's labels and then, if it `spots_handwriting`, one for that.
    The line runs down the tensor, where depthwise convolutions train many times faster.
    """

    def __init__(self, alphabet: str, size: Size, spots_handwriting: bool) -> None:
        super().__init__()
        self.alphabet, self.size, self.outputs = alphabet, size, len(alphabet) + spots_handwriting
        self.hog = Hog()
        self.body = nn.Sequential(
            Conv(CHANNELS, 32, (3, 4), (1, 2), (1, 1)),
            nn.ReLU(inplace=True),
            Conv(32, PATCH_WIDTH, (4, 4), (2, 2), (1, 1)),
            nn.Sequential(nn.ReLU(inplace=True), *(Patch() for _ in range(size.patches))),
            Conv(PATCH_WIDTH, WIDTH, (1, strip.HEIGHT // 8)),
            *(Block() for _ in range(size.blocks)),
        )
        self.head = nn.Conv2d(WIDTH, self.outputs * _STEPS_A_FRAME, 1)

    def forward(self, columns: Tensor) -> Tensor:
        cells = self.hog(columns).contiguous(memory_format=torch.channels_last)
        return self.head(self.body(cells)).permute(0, 2, 3, 1).reshape(-1, self.outputs)

    def weights(self) -> dict[str, Tensor]:
        return {
            name: value for name, value in self.state_dict().items() if value.is_floating_point()
        }

    def start_from(self, weights: Mapping[str, Tensor], alphabet: str) -> None:
        """Take what a network of this size or smaller has learnt, of the labels that both have."""
        for name, value in self.weights().items():
            if name.startswith("head"):
                theirs = weights[name].view(_STEPS_A_FRAME, -1, value[0].numel())
                ours = value.view(_STEPS_A_FRAME, self.outputs, -1)
                ours.fill_(UNLIKELY * name.endswith("bias"))
                for n, label in enumerate(self.alphabet):
                    if label in alphabet:
                        ours[:, n] = theirs[:, alphabet.index(label)]
                if self.outputs > len(self.alphabet):
                    ours[:, -1] = theirs[:, -1] if theirs.shape[1] > len(alphabet) else 0
            elif name in weights:
                value.copy_(weights[name])


class Probabilities(nn.Module):
    """A network as it is exported."""

    def __init__(self, network: LineNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, columns: Tensor) -> Tensor:
        logits, labels = self.network(columns), len(self.network.alphabet)
        if self.network.outputs == labels:
            return logits.softmax(-1)
        spelling, written = logits.split([labels, 1], -1)
        return torch.cat([spelling.softmax(-1), written.sigmoid()], -1)
