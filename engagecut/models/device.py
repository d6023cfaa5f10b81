"""Chooses the runtime. A GPU is used only after it has given the CPU's results."""

import logging
import os
from importlib.util import find_spec

import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.errors import EngagecutError, require_extra
from engagecut.models.packs import Pack
from engagecut.models.runtime import NetworkFile, OpenVino, Runtime
from engagecut.settings import Settings

TOLERANCE = 0.02
"""The mean difference from the CPU's output, as a share of that output's mean size."""


def choose_runtime(settings: Settings, pack: Pack, threads: int) -> Runtime:
    cpu = OpenVino(settings.cache_dir, threads)
    if settings.device == "cpu" or (settings.device == "auto" and find_spec("polygraphy") is None):
        return cpu
    require_extra("gpu", "polygraphy", "--device gpu")
    if (name := gpu_name()) is None:
        if settings.device == "auto":
            return cpu
        raise EngagecutError(
            "No NVIDIA GPU was found. Check `nvidia-smi` and the driver, or use --device cpu."
        )
    from engagecut.models.gpu.engines import TensorRt

    try:
        gpu = TensorRt(settings.cache_dir, name)
        check_against(cpu, gpu, pack)
    except Exception as error:  # TensorRT, CUDA and the converter each raise their own kinds.
        problem = f"The GPU ({name}) failed its start-up check: {error}"
        if settings.device == "gpu":
            raise EngagecutError(f"{problem} Use --device cpu.") from error
        logging.getLogger(__name__).warning("%s The CPU is used.", problem)
        return cpu
    return gpu


def gpu_name() -> str | None:
    import pynvml

    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":  # CUDA obeys this, and NVML does not.
        return None
    try:
        pynvml.nvmlInit()
        return str(pynvml.nvmlDeviceGetName(pynvml.nvmlDeviceGetHandleByIndex(0)))
    except pynvml.NVMLError:
        return None


def check_against(reference: Runtime, runtime: Runtime, pack: Pack) -> None:
    for file in filter(None, (pack.detector, pack.mesh, pack.expressions)):
        batch = trial_batch(file, 3)
        for expected, got in zip(reference.load(file)(batch), runtime.load(file)(batch), strict=True):
            error = np.abs(got - expected).mean() / max(np.abs(expected).mean(), 0.1)
            if not error <= TOLERANCE:
                raise EngagecutError(f"Its {file.name} network differs from the CPU's by {error:.1%}.")


def trial_batch(file: NetworkFile, count: int) -> NDArray[np.uint8] | NDArray[np.float32]:
    """Inputs that all differ, so that rows which get mixed up show."""
    random = np.random.default_rng(0)
    if file.pixel_range is None:
        return random.uniform(100, 200, (count, *file.shape)).astype(np.float32)
    return np.stack([cv2.resize(_drawn_face(random), file.shape[:2]) for _ in range(count)])


def _drawn_face(random: np.random.Generator) -> NDArray[np.uint8]:
    picture = np.full((256, 256, 3), random.integers(40, 120, 3), np.uint8)
    x, y = (128 + random.integers(-12, 12, 2)).tolist()
    parts = [
        ((0, 0), (66, 88), (215, 170, 145)),
        ((0, 14), (9, 6), (170, 120, 100)),
        ((0, 44), (24, 7), (150, 70, 70)),
    ]
    for side in (-28, 28):
        parts += [
            ((side, -36), (17, 3), (70, 50, 40)),
            ((side, -20), (13, 6), (235, 235, 235)),
            ((side, -20), (6, 6), (50, 40, 30)),
        ]
    for (right, down), axes, colour in parts:
        cv2.ellipse(picture, (x + right, y + down), axes, 0, 0, 360, colour, -1)
    return cv2.GaussianBlur(picture, (0, 0), 1.5)
