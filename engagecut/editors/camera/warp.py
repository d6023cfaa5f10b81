"""Draws a view of a yuv420p picture, plane by plane, with no trip through RGB."""

import math
from functools import lru_cache, partial

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.camera import geometry
from engagecut.editors.camera.geometry import Floats, Size
from engagecut.media.colours import Colours
from engagecut.media.images import shrink

Plane = NDArray[np.uint8]
_LEVEL_STEP = 2**0.25


def planes(frame: av.VideoFrame) -> list[Plane]:
    """Views of the frame's own memory."""
    return [
        np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]
        for plane in frame.planes
    ]


def resizing(source: Size, target: Size) -> Floats:
    """From pixel indices at one size to those at another."""
    x, y = np.divide(target, source)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


class Canvas:
    """One picture, ready to be sampled anywhere.

    Bilinear sampling blurs by an amount that depends on the fraction of a pixel, which shimmers in a slow
    move. On luma that was first doubled bicubically it does not, at half the cost of bicubic sampling.
    """

    def __init__(self, frame: av.VideoFrame) -> None:
        self._frame, self._size = frame, (frame.width, frame.height)
        self._level = lru_cache(maxsize=2)(partial(_level, frame))

    def view(self, to_source: Floats, size: Size, shift: NDArray[np.float32] | None = None) -> av.VideoFrame:
        """`to_source` maps the result's pixels to the picture's. `shift`, a grid of any size, adds to it."""
        middle = np.array(size) / 2 + [[0, 0], [1, 0]]
        reduction = float(np.linalg.norm(np.diff(geometry.project(to_source, middle), axis=0)))
        sources = self._level(max(0, math.floor(math.log(reduction, _LEVEL_STEP))))
        result = av.VideoFrame(*size, "yuv420p")
        for source, target in zip(sources, planes(result), strict=True):
            source_size, target_size = (source.shape[1], source.shape[0]), (target.shape[1], target.shape[0])
            to_level = resizing(self._size, source_size)
            matrix = to_level @ to_source @ resizing(target_size, size)
            if shift is None:
                flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
                cv2.warpPerspective(source, matrix, target_size, target, flags, cv2.BORDER_REPLICATE)
            else:
                places = cv2.perspectiveTransform(pixel_grid(target_size), matrix)
                places += cv2.resize(shift * np.diag(to_level)[:2].astype(np.float32), target_size)
                cv2.remap(source, places, None, cv2.INTER_LINEAR, target, cv2.BORDER_REPLICATE)
        Colours.of(self._frame).tag(result)
        return result


@lru_cache(maxsize=4)
def pixel_grid(size: Size) -> NDArray[np.float32]:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))


def _level(frame: av.VideoFrame, level: int) -> list[Plane]:
    """Shrunk to about the size at which it is shown, so that fine detail does not alias."""
    luma, *chroma = (
        shrink(plane, math.ceil(max(plane.shape) / _LEVEL_STEP**level)) for plane in planes(frame)
    )
    return [cv2.resize(luma, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), *chroma]
