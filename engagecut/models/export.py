"""From torch, which only training needs, to ONNX files that run without it."""

import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from engagecut.errors import EngagecutError


def require_torch(purpose: str) -> None:
    if find_spec("torch") is None:
        raise EngagecutError(f"{purpose} needs PyTorch. Install it with: pip install 'engagecut[learn]'")


def export_onnx(module: Any, example: Any, path: Path) -> None:
    """One input, with a free batch axis."""
    import torch

    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but is ten times quicker and records no source paths.
        warnings.simplefilter("ignore")
        axes = {"input": {0: "batch"}}
        torch.onnx.export(
            module.eval(), (example,), path, input_names=["input"], dynamic_axes=axes, dynamo=False
        )
