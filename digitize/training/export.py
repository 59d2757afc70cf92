"""Turn a trained line network into a model file: 8-bit ONNX, and its weights for `adapt`."""

import random
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from digitize import modelfile, script
from digitize.arrays import Array
from digitize.recognize import runtime  # noqa: F401
from digitize.recognize.catalogue import LINE_METHOD
from digitize.training.fit import CHECKPOINT, Draw, make_batch, mixture
from digitize.training.network import LineNetwork, padded_for_export

# isort: split
# After `runtime`, which turns ONNX Runtime's telemetry off.
from onnxruntime import quantization

CALIBRATION_BATCHES = 12


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, samples: list[torch.Tensor]) -> None:
        self._feeds = ({"image": sample.numpy()} for sample in samples)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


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


def to_onnx(network: torch.nn.Module, samples: list[torch.Tensor], free_axis: int) -> Array:
    """The bytes of a graph that is 8-bit everywhere but in HOG."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        graph = Path(folder) / "network.onnx"
        torch.onnx.export(
            padded_for_export(network),
            (samples[0],),
            graph,
            input_names=["image"],
            dynamic_axes={"image": {free_axis: "length"}},
            opset_version=17,
            dynamo=False,
        )
        quantization.quant_pre_process(graph, graph, skip_symbolic_shape=True)
        quantization.quantize_static(
            graph,
            graph,
            _Calibration(samples),
            op_types_to_quantize=["Conv", "Add", "Relu"],
            nodes_to_exclude=[n.name for n in onnx.load(graph).graph.node if "/hog/" in n.name],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # Processors without VNNI overflow on full 8-bit weights.
            reduce_range=True,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.2},
        )
        return np.frombuffer(graph.read_bytes(), np.uint8)


def restore(file: modelfile.ModelFile) -> LineNetwork:
    network = LineNetwork()
    for name, value in _weights(network).items():
        value.copy_(torch.from_numpy(file[name]))
    return network


def _weights(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {
        name: value for name, value in network.state_dict().items() if value.is_floating_point()
    }
