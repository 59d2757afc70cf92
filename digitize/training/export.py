"""Turn a trained line network into a model file: 8-bit ONNX, and its weights for `adapt`."""

import random
from pathlib import Path

import torch

from digitize import script
from digitize.api.catalogue import LINE_METHOD
from digitize.networks import modelfile
from digitize.networks.quantize import CALIBRATION_BATCHES, to_onnx
from digitize.training.fit import CHECKPOINT, Draw, make_batch, mixture
from digitize.training.network import LineNetwork


def export(network: torch.nn.Module, draw: Draw, path: Path) -> None:
    """Write a line model. `draw` gives the strips that set the range of each 8-bit layer."""
    rng = random.Random(0)
    ribbons = [make_batch(rng, draw, 4096).ribbon for _ in range(CALIBRATION_BATCHES)]
    arrays = {name: value.cpu().half().numpy() for name, value in _weights(network).items()}
    arrays["network"] = to_onnx(torch.nn.Sequential(network, torch.nn.Softmax(-1)), ribbons, 2)
    modelfile.save(path, LINE_METHOD, arrays, alphabet=script.ALPHABET)


def export_checkpoint(folder: Path, path: Path) -> None:
    network = LineNetwork()
    network.load_state_dict(torch.load(folder / CHECKPOINT, "cpu")["network"])
    export(network, mixture(folder), path)


def restore(file: modelfile.ModelFile) -> LineNetwork:
    network = LineNetwork()
    for name, value in _weights(network).items():
        value.copy_(torch.from_numpy(file[name]))
    return network


def _weights(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {
        name: value for name, value in network.state_dict().items() if value.is_floating_point()
    }
