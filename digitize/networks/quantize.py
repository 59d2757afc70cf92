"""A trained network as an 8-bit ONNX graph."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from digitize.arrays import Array
from digitize.networks import runtime  # noqa: F401
from digitize.networks.layers import Hog, padded_for_export

# isort: split
# After `runtime`, which turns ONNX Runtime's telemetry off.
from onnxruntime import quantization

CALIBRATION_BATCHES = 12


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, samples: list[torch.Tensor]) -> None:
        self._feeds = ({"image": sample.numpy()} for sample in samples)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def to_onnx(
    network: torch.nn.Module,
    samples: list[torch.Tensor],
    free_axis: int | tuple[int, ...],
    also: tuple[str, ...] = (),
) -> Array:
    """The bytes of a graph that is 8-bit everywhere but in HOG. `also` names more operators."""
    free = free_axis if isinstance(free_axis, tuple) else (free_axis,)
    has_hog = any(isinstance(module, Hog) for module in network.modules())
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        graph = Path(folder) / "network.onnx"
        torch.onnx.export(
            padded_for_export(network) if has_hog else network,
            (samples[0],),
            graph,
            input_names=["image"],
            dynamic_axes={"image": {axis: f"length_{axis}" for axis in free}},
            opset_version=17,
            dynamo=False,
        )
        quantization.quant_pre_process(graph, graph, skip_symbolic_shape=True)
        quantization.quantize_static(
            graph,
            graph,
            _Calibration(samples),
            op_types_to_quantize=["Conv", "Add", "Relu", *also],
            nodes_to_exclude=[n.name for n in onnx.load(graph).graph.node if "/hog/" in n.name],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # Processors without VNNI overflow on full 8-bit weights.
            reduce_range=True,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.2},
        )
        return np.frombuffer(graph.read_bytes(), np.uint8)
