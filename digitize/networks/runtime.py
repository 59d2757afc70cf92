"""ONNX Runtime, on one thread and with its telemetry off."""

import os

# Its builds report usage to Microsoft unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from onnxruntime import InferenceSession

from digitize.arrays import Array
from digitize.errors import DigitizeError


def open_network(graph: Array) -> InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # Every input has another length.
    options.log_severity_level = 4

    try:
        return InferenceSession(graph.tobytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors have no common base.
        raise DigitizeError(f"the model's network is damaged: {error}") from error
