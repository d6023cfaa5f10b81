"""Draws a view of a yuv420p picture, plane by plane, with no trip through RGB."""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.camera import geometry
from engagecut.editors.camera.geometry import Floats, Size
from engagecut.media.colours import Colours
from engagecut.media.images import shrink
from engagecut.media.planes import planes_of

Plane = NDArray[np.uint8]
_LEVEL_STEP = 2**0.25
_INVERSE = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


class Parallax(NamedTuple):
    """Grids over the result, of any size."""

    shift: NDArray[np.float32]
    """What to add to each place in the picture, in its pixels."""
    filled: NDArray[np.float32]
    """1 where the picture does not show what belongs there."""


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

    def view(self, to_source: Floats, size: Size, parallax: Parallax | None = None) -> av.VideoFrame:
        """`to_source` maps the result's pixels to the picture's."""
        middle = np.array(size) / 2 + [[0, 0], [1, 0]]
        reduction = float(np.linalg.norm(np.diff(geometry.project(to_source, middle), axis=0)))
        sources = self._level(max(0, math.floor(math.log(reduction, _LEVEL_STEP))))
        result = av.VideoFrame(*size, "yuv420p")
        for source, target in zip(sources, planes_of(result), strict=True):
            to_level = resizing(self._size, _size_of(source))
            matrix = to_level @ to_source @ resizing(_size_of(target), size)
            if parallax:
                _draw_with_parallax(source, target, matrix, parallax, np.diag(to_level)[:2])
            elif np.abs(matrix[2] - [0, 0, 1]).max() < 1e-10:
                cv2.warpAffine(source, matrix[:2], _size_of(target), target, _INVERSE, cv2.BORDER_REPLICATE)
            else:
                cv2.warpPerspective(source, matrix, _size_of(target), target, _INVERSE, cv2.BORDER_REPLICATE)
        Colours.of(self._frame).tag(result)
        return result


def _size_of(plane: Plane) -> Size:
    return plane.shape[1], plane.shape[0]


def _draw_with_parallax(
    source: Plane, target: Plane, matrix: Floats, parallax: Parallax, scale: Floats
) -> None:
    size = _size_of(target)
    shift = cv2.resize(cv2.transform(parallax.shift, np.diag(scale)), size)
    places = cv2.add(cv2.perspectiveTransform(pixel_grid(size), matrix), shift)
    sharp = cv2.remap(source, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    # Out of focus, a filled gap passes for background.
    soft, share = cv2.stackBlur(sharp, (size[0] // 240 * 2 + 3,) * 2), cv2.resize(parallax.filled, size)
    target[:] = cv2.blendLinear(soft, sharp, share, 1 - share)


@lru_cache(maxsize=4)
def pixel_grid(size: Size) -> NDArray[np.float32]:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))


def _level(frame: av.VideoFrame, level: int) -> list[Plane]:
    """Shrunk to about the size at which it is shown, so that fine detail does not alias."""
    luma, *chroma = (
        shrink(plane, math.ceil(max(plane.shape) / _LEVEL_STEP**level)) for plane in planes_of(frame)
    )
    return [cv2.resize(luma, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), *chroma]
