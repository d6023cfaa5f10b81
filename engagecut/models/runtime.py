"""What runs a network: a batch of arrays in, arrays out. OpenVINO does it on the CPU."""

import hashlib
import io
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from queue import SimpleQueue
from threading import Lock
from types import ModuleType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.versions import refuse_newer

VERSION_KEY = "engagecut_version"
"""In the metadata of the ONNX files that we write. One without it has version 1."""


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

    def __init__(self, cache_dir: Path, threads: int = 1) -> None:
        self._core, self._cache_dir, self._threads = _core(), cache_dir, threads

    def load(self, file: NetworkFile) -> Network:
        """A compiled network is kept on disk, since reading it back takes a fifth of the time."""
        config = {
            "NUM_STREAMS": self._threads,
            "INFERENCE_NUM_THREADS": self._threads,
            "ENABLE_CPU_PINNING": False,
            **({"INFERENCE_PRECISION_HINT": "f32"} if file.needs_f32 else {}),
        }
        cpu = [
            self._core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
        ]
        key = hashlib.sha256(
            file.tflite + repr((file, "f32 input", cpu, import_openvino().__version__)).encode()
        )
        path = self._cache_dir / "compiled" / f"{file.name}-{key.hexdigest()[:16]}.blob"
        try:
            compiled = self._core.import_model(io.BytesIO(path.read_bytes()), "CPU", config)
        except (OSError, RuntimeError):
            compiled = self._core.compile_model(self._read(file), "CPU", config)
            with suppress(EngagecutError), output_file(path) as scratch:  # The cache may be read-only.
                scratch.write_bytes(compiled.export_model().getvalue())
        return _Requests(compiled, file, self._threads)

    def _read(self, file: NetworkFile) -> Any:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Path(folder, "network.tflite")  # This format cannot be read from memory.
            path.write_bytes(file.tflite)
            model = self._core.read_model(path)
        # A fixed batch lets OpenVINO fuse the residual additions, which saves a quarter of the time.
        model.reshape([1, *file.shape])
        return model


class Graph:
    """A small ONNX graph in f32. A call takes about a millisecond, so threads simply take turns."""

    def __init__(self, onnx: bytes) -> None:
        self._model = _core().read_model(onnx)
        config = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": "f32"}
        self._request = _core().compile_model(self._model, "CPU", config).create_infer_request()
        self._lock = Lock()

    def metadata(self, key: str) -> str:
        """Empty where the file has none under this key."""
        place = ["framework", key]
        return str(self._model.get_rt_info(place).astype(str)) if self._model.has_rt_info(place) else ""

    def __call__(self, *inputs: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        with self._lock:
            return list(self._request.infer(list(inputs)).values())


def load_onnx(path: Path) -> Network:
    """A graph with one float32 input and a dynamic batch. It is loaded once a process."""
    graph = _graph(path, path.stat().st_mtime_ns)
    return lambda batch: [
        each.reshape(len(batch), -1) for each in graph(np.ascontiguousarray(batch, np.float32))
    ]


@lru_cache(maxsize=16)
def _graph(path: Path, changed_ns: int) -> Graph:
    graph = Graph(path.read_bytes())
    version = graph.metadata(VERSION_KEY)
    refuse_newer(int(version) if version.isdecimal() else 1, path)
    return graph


def import_openvino() -> ModuleType:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # Or the import phones home.
    import openvino

    return openvino


@cache
def _core() -> Any:
    return import_openvino().Core()


class _Requests:
    def __init__(self, compiled: Any, file: NetworkFile, count: int) -> None:
        self._range = file.pixel_range
        self._idle: SimpleQueue[Any] = SimpleQueue()
        for _ in range(count):
            self._idle.put(compiled.create_infer_request())

    def __call__(self, batch: NDArray[Any]) -> list[NDArray[np.float32]]:
        request, rows = self._idle.get(), []
        try:
            for item in batch:
                self._fill(request.get_input_tensor().data[0], item)
                request.infer(share_outputs=True)
                rows.append([tensor.data.flatten() for tensor in request.output_tensors])
        finally:
            self._idle.put(request)
        return [np.array(output) for output in zip(*rows, strict=True)]

    def _fill(self, tensor: NDArray[np.float32], item: NDArray[Any]) -> None:
        """Given bytes, OpenVINO would reorder them twice, which takes an eighth of a network's time."""
        tensor[:] = item
        if self._range:
            low, high = self._range
            tensor *= (high - low) / 255
            if low:
                tensor += low
