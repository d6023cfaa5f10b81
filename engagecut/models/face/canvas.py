"""Cuts small upright squares straight from a frame's stored planes, so no whole frame is ever converted."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from numpy.typing import NDArray

from engagecut.media.picture import Picture

Pixels = NDArray[np.uint8]
Floats = NDArray[np.floating]

_TO_CHROMA = np.array([[0.5, 0, 0], [0, 0.5, -0.25], [0, 0, 1]])
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


class Region(NamedTuple):
    """A square in the upright picture, in pixels, turned clockwise about its centre."""

    x: float
    y: float
    side: float
    angle_rad: float = 0.0

    def scaled(self, factor: float) -> "Region":
        return self._replace(side=self.side * factor)

    def matrix(self, size: int) -> Floats:
        """From the pixels of a `size` square to those of the picture."""
        cos, sin = (f(self.angle_rad) * self.side / size for f in (math.cos, math.sin))
        left, top = self.x - (cos - sin) * size / 2, self.y - (sin + cos) * size / 2
        return np.array([[cos, -sin, left], [sin, cos, top], [0, 0, 1]])


class Canvas:
    def __init__(self, source: Picture | Pixels) -> None:
        """Takes a decoded picture, or upright RGB pixels."""
        self._to_stored: Floats = np.eye(3)
        self._to_rgb: Floats | None = None
        if not isinstance(source, Picture):
            self.height, self.width = source.shape[:2]
            self._planes = [np.ascontiguousarray(source)]
            return
        self.width, self.height = source.size
        frame = source.frame
        if frame.format.name in ("yuv420p", "yuvj420p"):
            self._to_stored = _to_stored(source)
        else:
            frame = source.upright()
        self._planes = [
            np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]  # type: ignore[call-overload]
            for plane in frame.planes
        ]
        full_range = frame.color_range == ColorRange.JPEG or frame.format.name == "yuvj420p"
        self._to_rgb = _yuv_to_rgb(frame.colorspace == Colorspace.ITU709, full_range)

    def rgb(self, matrix: Floats, size: int, black_border: bool = False) -> Pixels:
        matrix = self._to_stored @ matrix
        first = _warp(self._planes[0], matrix, size, 0 if black_border else None)
        if self._to_rgb is None:
            return first
        matrix = _TO_CHROMA @ matrix
        chroma = [_warp(plane, matrix, size, 128 if black_border else None) for plane in self._planes[1:]]
        return cv2.transform(cv2.merge([first, *chroma]), self._to_rgb)

    def gray(self, matrix: Floats, size: int) -> Pixels:
        first = _warp(self._planes[0], self._to_stored @ matrix, size, None)
        return cv2.cvtColor(first, cv2.COLOR_RGB2GRAY) if self._to_rgb is None else first

    def smooth_gray(self, matrix: Floats, size: int) -> Floats:
        """At half of `size`, which takes out most of a camera's noise."""
        return cv2.pyrDown(self.gray(matrix, size)).astype(np.float32)


def _warp(plane: Pixels, matrix: Floats, size: int, fill: int | None) -> Pixels:
    border = cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT
    return cv2.warpAffine(plane, matrix[:2], (size, size), None, _WARP, border, (fill or 0,) * 3)


def _to_stored(picture: Picture) -> Floats:
    width, height = picture.size
    right, bottom = width - 1, height - 1
    turned = {
        0: [[1, 0, 0], [0, 1, 0]],
        90: [[0, -1, bottom], [1, 0, 0]],
        180: [[-1, 0, right], [0, -1, bottom]],
        270: [[0, 1, 0], [-1, 0, right]],
    }[picture.rotation]
    stretch = picture.frame.width / (height if picture.rotation % 180 else width)
    to_stored = np.diag([stretch, 1, 1]) @ np.array([*turned, [0, 0, 1]])
    return to_stored @ np.array([[-1, 0, right], [0, 1, 0], [0, 0, 1]]) if picture.mirrored else to_stored


@cache
def _yuv_to_rgb(bt709: bool, full_range: bool) -> Floats:
    red, blue = (0.2126, 0.0722) if bt709 else (0.299, 0.114)
    luma = np.array([red, 1 - red - blue, blue])
    to_yuv = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    matrix = np.linalg.inv(to_yuv) * (1 if full_range else [255 / 219, 255 / 224, 255 / 224])
    return np.column_stack([matrix, -matrix @ [0 if full_range else 16, 128, 128]])
