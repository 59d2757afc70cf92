"""A line network as a model file, and back: 8-bit ONNX, and its weights for further training."""

import random
from pathlib import Path

import torch

from digitize.networks import modelfile
from digitize.networks.quantize import CALIBRATION_BATCHES, to_onnx
from digitize.ocr.recognize.spec import LINE_METHOD, LineSpec
from digitize.training.lines.batches import Draw, make_batch
from digitize.training.lines.network import LineNetwork, Probabilities, Size

_GRAPH = "network"


def export(network: LineNetwork, spec: LineSpec, draw: Draw, path: Path) -> None:
    """`draw` gives the strips that set the range of each 8-bit layer."""
    rng = random.Random(0)
    samples = [
        make_batch(rng, draw, spec.geometry.squeeze, 4096).columns
        for _ in range(CALIBRATION_BATCHES)
    ]
    arrays = {name: value.cpu().half().numpy() for name, value in network.weights().items()}
    arrays[_GRAPH] = to_onnx(Probabilities(network), samples, 2)
    modelfile.save(path, LINE_METHOD, arrays, **spec.settings())


def weights_in(file: modelfile.ModelFile) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(file[name]) for name in file.names() if name != _GRAPH}


def restore(file: modelfile.ModelFile) -> LineNetwork:
    spec = LineSpec.of(file)
    size = Size(*spec.training.get("size", ()))
    network = LineNetwork(spec.alphabet, size, bool(spec.handwriting))
    network.start_from(weights_in(file), spec.alphabet)
    return network
