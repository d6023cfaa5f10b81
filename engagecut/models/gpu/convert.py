"""MediaPipe's TFLite networks as ONNX with a dynamic batch, made once by tf2onnx and then kept."""

import hashlib
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxconverter_common import float16

from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.models.runtime import NetworkFile

_VERSION = 1
_CONVERT = """
import sys, tf2onnx
for path in sys.argv[1:]:
    tf2onnx.convert.from_tflite(path, opset=17, output_path=path + ".onnx")
"""


def onnx_path(file: NetworkFile, cache_dir: Path) -> Path:
    digest = hashlib.sha256(file.tflite + repr((file, _VERSION)).encode()).hexdigest()
    return cache_dir / "onnx" / f"{file.name}-{digest[:16]}.onnx"


def convert(files: Sequence[NetworkFile], cache_dir: Path) -> None:
    """Those that are not in the cache yet. TensorFlow runs in a process of its own, to stay out of ours."""
    files = [file for file in files if not onnx_path(file, cache_dir).exists()]
    if not files:
        return
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder, f"{number}.tflite") for number in range(len(files))]
        for source, file in zip(sources, files, strict=True):
            source.write_bytes(file.tflite)
        result = subprocess.run([sys.executable, "-c", _CONVERT, *sources], capture_output=True, text=True)
        if result.returncode:
            raise EngagecutError(f"tf2onnx failed: {result.stderr.strip().splitlines()[-1]}.")
        for source, file in zip(sources, files, strict=True):
            with output_file(onnx_path(file, cache_dir)) as scratch:
                onnx.save(_prepare(onnx.load(f"{source}.onnx"), file), scratch)


def _prepare(model: onnx.ModelProto, file: NetworkFile) -> onnx.ModelProto:
    """TensorRT is strongly typed, so the precision is set here."""
    _free_the_batch(model.graph)
    if not file.needs_f32:
        with warnings.catch_warnings(action="ignore"):  # It warns of each tiny weight that it rounds.
            model = float16.convert_float_to_float16(model, keep_io_types=True)
    if file.pixel_range:
        _take_pixels(model.graph, *file.pixel_range)
    return model


def _free_the_batch(graph: onnx.GraphProto) -> None:
    """The files spell a batch of 1 into their reshapes, join constants to it, and may end by dropping it."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    source = graph.input[0].name
    if [node.op_type for node in graph.node[-2:]] == ["Slice", "Squeeze"]:
        graph.node[-3].output[0] = graph.output[0].name
        del graph.node[-2:]
        graph.output[0].type.tensor_type.shape.dim.insert(0, onnx.TensorShapeProto.Dimension())
    nodes = [helper.make_node("Shape", [source], ["batch_size"], end=1)]
    for node in graph.node:
        if node.op_type == "Reshape" and node.input[1] in constants and constants[node.input[1]][0] == 1:
            shape = np.array([0, *constants[node.input[1]][1:]])  # 0 copies the input's own size.
            node.input[1] = _constant(graph, f"{node.output[0]}/shape", shape)
        for place, name in enumerate(node.input):
            if node.op_type == "Concat" and name in constants and constants[name].ndim > 1:
                ones = _constant(graph, f"{name}/ones", np.ones(constants[name].ndim - 1, np.int64))
                nodes.append(helper.make_node("Concat", ["batch_size", ones], [f"{name}/shape"], axis=0))
                nodes.append(helper.make_node("Expand", [name, f"{name}/shape"], [f"{name}/batched"]))
                node.input[place] = f"{name}/batched"
        nodes.append(node)
    used = {name for node in nodes for name in node.input}
    _replace(graph.node, nodes if "batch_size" in used else nodes[1:])
    _replace(graph.initializer, [tensor for tensor in graph.initializer if tensor.name in used])
    del graph.value_info[:]
    for value in (*graph.input, *graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = (
            "batch" if value in graph.input else f"{value.name}_rows"
        )


def _take_pixels(graph: onnx.GraphProto, low: float, high: float) -> None:
    """Bytes cross to the GPU at a quarter of the size, and are scaled there."""
    scale = _constant(graph, "pixel_scale", np.array((high - low) / 255, np.float32))
    offset = _constant(graph, "pixel_offset", np.array(low, np.float32))
    steps = [
        helper.make_node("Cast", ["pixels"], ["pixels/float"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["pixels/float", scale], ["pixels/scaled"]),
        helper.make_node("Add", ["pixels/scaled", offset], [graph.input[0].name]),
    ]
    graph.input[0].name, graph.input[0].type.tensor_type.elem_type = "pixels", TensorProto.UINT8
    _replace(graph.node, [*steps, *graph.node])


def _constant(graph: onnx.GraphProto, name: str, value: np.ndarray) -> str:
    graph.initializer.append(numpy_helper.from_array(value, name))
    return name


def _replace(field: list[object], items: Sequence[object]) -> None:
    copies = [type(item).FromString(item.SerializeToString()) for item in items]  # type: ignore[attr-defined]
    del field[:]
    field.extend(copies)
