"""Write a trained detector as a model file: 8-bit ONNX, and the weights to train on from."""

from pathlib import Path

import torch
from torch import Tensor

from digitize.networks import modelfile
from digitize.networks.quantize import to_onnx
from digitize.training.detector.fit import CHECKPOINT
from digitize.training.detector.network import DetectorNetwork
from digitize.training.detector.pages import training_page
from digitize.training.detector.stock import Stock
from digitize.training.detector.targets import examples

#: Outputs are cut off here, so that 8 bits are fine enough for the offset and the core.
LIMIT = 10.0
CALIBRATION_BATCHES, CALIBRATION_BATCH, CALIBRATION_CROP = 12, 3, 384


class _ChannelsLast(torch.nn.Module):
    """ONNX Runtime's 8-bit convolutions work so, and would transpose at both ends."""

    def __init__(self, network: DetectorNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, cells: Tensor) -> Tensor:
        maps = self.network(cells.permute(0, 3, 1, 2), cells.shape[1:3])
        return maps.clamp(-LIMIT, LIMIT).permute(0, 2, 3, 1)


def export_checkpoint(work: Path, model: Path) -> None:
    network, stock, samples = DetectorNetwork(), Stock.load(work), []
    network.load_state_dict(torch.load(work / CHECKPOINT, "cpu")[1])
    torch.manual_seed(0)
    for first in range(0, CALIBRATION_BATCHES * CALIBRATION_BATCH, CALIBRATION_BATCH):
        made = [training_page(stock, first + n) for n in range(CALIBRATION_BATCH)]
        pages, labels = (torch.stack(list(map(torch.tensor, x))) for x in zip(*made, strict=True))
        cells, _ = examples(pages, labels, CALIBRATION_CROP)
        samples.append(cells.permute(0, 2, 3, 1).flatten(0, 1)[None].contiguous())
    graph = to_onnx(_ChannelsLast(network).eval(), samples, (1, 2), ("Clip", "Gather", "Transpose"))
    modelfile.save(model, "detector", {"network": graph, **network.weights()})
