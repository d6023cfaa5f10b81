"""The TensorRT runtime, through NVIDIA's Polygraphy, which builds the engines and owns the buffers."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from polygraphy import config
from polygraphy.logger import G_LOGGER

from engagecut.files import output_file
from engagecut.models.gpu.batching import MAX_BATCH, Batcher
from engagecut.models.gpu.convert import convert, onnx_path
from engagecut.models.runtime import Network, NetworkFile

_USUAL_BATCH = 16


class TensorRt:
    def __init__(self, cache_dir: Path, gpu: str) -> None:
        self._cache_dir, self._gpu = cache_dir, gpu
        self._loaded: dict[NetworkFile, Network] = {}

    def load(self, file: NetworkFile) -> Network:
        if file not in self._loaded:
            backend, _ = _backend()
            runner = backend.TrtRunner(backend.engine_from_bytes(self.engine_path(file).read_bytes()))
            runner.activate()
            graph = onnx.load(onnx_path(file, self._cache_dir)).graph

            def infer(batch: NDArray[Any]) -> list[NDArray[np.float32]]:
                outputs = runner.infer({graph.input[0].name: batch}, check_inputs=False)
                # Copies, since the runner uses its buffers again.
                return [
                    np.array(outputs[each.name], np.float32).reshape(len(batch), -1) for each in graph.output
                ]

            self._loaded[file] = Batcher(infer)
        return self._loaded[file]

    def engine_path(self, file: NetworkFile) -> Path:
        """An engine serves only the model, GPU and TensorRT version that it was built for."""
        backend, library = _backend()
        convert([file], self._cache_dir)
        source = onnx_path(file, self._cache_dir)
        built_for = hashlib.sha256(
            repr((self._gpu, library.__name__, library.__version__, MAX_BATCH)).encode()
        )
        path = self._cache_dir / "engines" / f"{source.stem}-{built_for.hexdigest()[:12]}.engine"
        if not path.exists():
            builder, network, parser = backend.network_from_onnx_path(str(source), strongly_typed=True)
            sizes = [(size, *file.shape) for size in (1, _USUAL_BATCH, MAX_BATCH)]
            options = backend.CreateConfig(
                profiles=[backend.Profile().add(network.get_input(0).name, *sizes)]
            )
            with output_file(path) as scratch:
                scratch.write_bytes(backend.engine_bytes_from_network((builder, network, parser), options))
        return path


@cache
def _backend() -> tuple[Any, Any]:
    """Polygraphy's TensorRT module and the library under it: TensorRT, or else TensorRT for RTX."""
    config.USE_TENSORRT_RTX = find_spec("tensorrt") is None
    G_LOGGER.module_severity = G_LOGGER.ERROR
    from polygraphy.backend import trt

    return trt, __import__("tensorrt_rtx" if config.USE_TENSORRT_RTX else "tensorrt")
