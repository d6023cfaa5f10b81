"""Tone-maps HLG and PQ (ITU-R BT.2100) to BT.709, with HDR's reference white of 203 nits as the anchor.

FFmpeg's own tone mapping takes seconds to set up, so this is one 3D table, made in milliseconds.
"""

import atexit
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PQ, HLG = 16, 18
_WHITE_NITS = 203
_KNEE = 0.6
_SIDE = 48
_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])


def tone_map_filters(transfer: int) -> tuple[str, ...]:
    tags = "setparams=color_trc=bt709:color_primaries=bt709"
    table = _table(transfer).as_posix().replace(":", "\\:")
    return (
        "format=gbrp10le",
        f"lut3d=file={table}",
        tags,
        "scale=out_color_matrix=bt709:out_range=tv",
        "format=yuv420p",
    )


def to_sdr(signal: NDArray[np.float64], transfer: int) -> NDArray[np.float64]:
    """RGB from 0 to 1 in the last axis. Up to the knee, light stays as it is; above, it rolls off."""
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    light = np.maximum(nits @ _TO_BT709.T / _WHITE_NITS, 0)
    peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    return np.asarray((light * (1 - (1 - _KNEE) / (1 + excess)) / peak) ** (1 / 2.4))


def _pq_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    root = signal ** (32 / 2523)
    return 10_000 * (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)


def _hlg_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.asarray(1000 * scene * (scene @ [0.2627, 0.6780, 0.0593])[..., None] ** 0.2)


@cache
def _table(transfer: int) -> Path:
    steps = np.linspace(0, 1, _SIDE)
    grid = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    with tempfile.NamedTemporaryFile("w", suffix=".cube", delete=False) as file:
        file.write(
            f"LUT_3D_SIZE {_SIDE}\n" + "%.4f %.4f %.4f\n" * len(grid) % tuple(to_sdr(grid, transfer).flat)
        )
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return Path(file.name)
