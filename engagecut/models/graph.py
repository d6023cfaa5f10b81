"""Runs a small ONNX graph with OpenVINO, on the calling thread."""

from threading import Lock

import numpy as np
from numpy.typing import NDArray

from engagecut.models.runtime import import_openvino


class Graph:
    """Shared by threads. A call takes about a millisecond, so they simply take turns."""

    def __init__(self, onnx: bytes) -> None:
        core = import_openvino().Core()
        self.model = core.read_model(onnx)
        config = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": "f32"}
        self._request = core.compile_model(self.model, "CPU", config).create_infer_request()
        self._lock = Lock()

    def __call__(self, *inputs: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        with self._lock:
            return list(self._request.infer(list(inputs)).values())
