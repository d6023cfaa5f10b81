"""Applies a field to a picture of any size.

A large picture is painted as a smaller copy. Each full-size pixel then follows the straight line that
relates before to after around it there (He and Sun's fast guided filter), which keeps all of its detail.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from engagecut.editors.restyle.field import Canvas, as_pixels, as_tensor
from engagecut.media.images import shrink

WORKING_SIDE = 1024
_ROWS = 128
_FLAT = 1e-4


class Finisher:
    """One picture, for any number of fields. Any thread may call it."""

    def __init__(self, rgb: NDArray[Any], working_side: int = WORKING_SIDE) -> None:
        self._rgb, self._canvas = rgb, Canvas(as_tensor(shrink(rgb, working_side)))
        self._before = as_pixels(self._canvas.pictures)
        self._mean = _blur(self._before)
        self._variance = _blur(self._before**2) - self._mean**2 + _FLAT

    def __call__(self, field: Tensor) -> NDArray[Any]:
        """Of the picture's own size and depth."""
        rgb, before, after = self._rgb, self._before, as_pixels(self._canvas.paint(field))
        white, depth = (255, cv2.CV_8U) if rgb.dtype == np.uint8 else (65535, cv2.CV_16U)
        if after.shape == rgb.shape:
            return (after.clip(0, 1) * white + 0.5).astype(rgb.dtype)
        slope = _blur((_blur(before * after) - self._mean * _blur(after) + _FLAT) / self._variance)
        height, width = rgb.shape[:2]
        # Stretching down first and then across, strip by strip, never holds the whole picture as floats.
        tall = [
            cv2.resize(each, (after.shape[1], height)) for each in (slope, (after - slope * before) * white)
        ]
        result = np.empty_like(rgb)
        for top in range(0, height, _ROWS):
            rows = slice(top, top + _ROWS)
            slopes, offsets = (cv2.resize(each[rows], (width, len(rgb[rows]))) for each in tall)
            result[rows] = cv2.add(cv2.multiply(rgb[rows], slopes, dtype=cv2.CV_32F), offsets, dtype=depth)
        return result


def _blur(pixels: NDArray[Any]) -> NDArray[Any]:
    return cv2.blur(pixels, (3, 3))
