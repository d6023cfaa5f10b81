"""What runs a network: a batch of arrays in, arrays out. OpenVINO does it on the CPU."""

import sys
import tempfile
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class NetworkFile:
    name: str
    tflite: bytes = field(repr=False)
    shape: tuple[int, ...]
    """Of one input, without the batch axis."""
    pixel_range: tuple[float, float] | None = None
    """Callers give uint8 pixels, which the runtime maps to this range. None: float32, as given."""
    needs_f32: bool = False


class Network(Protocol):
    def __call__(self, batch: NDArray[Any]) -> list[NDArray[np.float32]]:
        """Each of the file's outputs, shaped (batch, values). Any thread may call; the GIL is released."""


class Runtime(Protocol):
    def load(self, file: NetworkFile) -> Network: ...


class OpenVino:
    """Runs up to `threads` inputs at once, each on one core: that costs the least CPU time."""

    def __init__(self, threads: int = 1) -> None:
        self._core, self._threads = _core(), threads

    def load(self, file: NetworkFile) -> Network:
        from openvino import Type, preprocess

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Path(folder, "network.tflite")  # This format cannot be read from memory.
            path.write_bytes(file.tflite)
            model = self._core.read_model(path)
        # A fixed batch lets OpenVINO fuse the residual additions, which saves a quarter of the time.
        model.reshape([1, *file.shape])
        if file.pixel_range:
            low, high = file.pixel_range
            steps = preprocess.PrePostProcessor(model)
            steps.input().tensor().set_element_type(Type.u8)
            steps.input().preprocess().convert_element_type(Type.f32).scale(255 / (high - low)).mean(-low)
            model = steps.build()
        config = {
            "NUM_STREAMS": self._threads,
            "INFERENCE_NUM_THREADS": self._threads,
            "ENABLE_CPU_PINNING": False,
            **({"INFERENCE_PRECISION_HINT": "f32"} if file.needs_f32 else {}),
        }
        return _Requests(self._core.compile_model(model, "CPU", config), self._threads)


def load_onnx(path: Path) -> Network:
    """A network with one float32 input and a dynamic batch, on the CPU. It is loaded once a process."""
    return _load_onnx(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _load_onnx(path: Path, changed_ns: int) -> Network:
    config = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": "f32"}
    compiled = _core().compile_model(path, "CPU", config)

    def run(batch: NDArray[Any]) -> list[NDArray[np.float32]]:
        outputs = compiled.create_infer_request().infer([np.ascontiguousarray(batch, np.float32)])
        return [output.reshape(len(batch), -1) for output in outputs.to_tuple()]

    return run


def import_openvino() -> ModuleType:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # Or the import phones home.
    import openvino

    return openvino


@cache
def _core() -> Any:
    return import_openvino().Core()


class _Requests:
    def __init__(self, compiled: Any, count: int) -> None:
        self._idle: SimpleQueue[Any] = SimpleQueue()
        for _ in range(count):
            self._idle.put(compiled.create_infer_request())

    def __call__(self, batch: NDArray[Any]) -> list[NDArray[np.float32]]:
        request = self._idle.get()
        try:
            rows = []
            for item in batch:
                request.get_input_tensor().data[0] = item
                request.infer(share_outputs=True)
                rows.append([tensor.data.flatten() for tensor in request.output_tensors])
        finally:
            self._idle.put(request)
        return [np.array(output) for output in zip(*rows, strict=True)]
