"""From torch, which only training needs, to ONNX files that run without it."""

import warnings
from pathlib import Path
from typing import Any

from engagecut.models.runtime import VERSION_KEY


def export_onnx(module: Any, example: Any, path: Path, **metadata: str) -> None:
    """One input, with a free batch axis."""
    import onnx
    import torch

    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but is ten times quicker and records no source paths.
        warnings.simplefilter("ignore")
        axes = {"input": {0: "batch"}}
        torch.onnx.export(
            module.eval(), (example,), path, input_names=["input"], dynamic_axes=axes, dynamo=False
        )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {VERSION_KEY: "1", **metadata})
    onnx.save(model, path)
