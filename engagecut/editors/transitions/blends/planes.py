"""Pictures as Y, U and V planes: half the samples of RGB, and no conversion on either side."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Plane = NDArray[Any]
Planes = list[Plane]
Draw = Callable[[Planes, Planes, float], Planes]
"""Takes the outgoing picture, the incoming one and a time from 0 to 1. It changes neither picture."""
Drawer = Callable[[int, int], Draw]
"""Takes the width and the height."""

BLACK = (16, 128, 128)
WHITE = (235, 128, 128)


def grid(width: int, height: int) -> tuple[Plane, Plane]:
    """x and y of each chroma sample from the centre, where a corner is 1 away."""
    x, y = (
        (np.arange(count, dtype=np.float32) + 0.5 - count / 2) * 4 / float(np.hypot(width, height))
        for count in ((width + 1) // 2, (height + 1) // 2)
    )
    across, down = np.meshgrid(x, y)
    return across, down


def resized(plane: Plane, like: Plane) -> Plane:
    return plane if plane.shape == like.shape else cv2.resize(plane, like.shape[::-1])


def mix(a: Planes, b: Planes, share: float) -> Planes:
    if share <= 0 or share >= 1:
        return a if share <= 0 else b
    return [cv2.addWeighted(p, 1 - share, q, share, 0) for p, q in zip(a, b, strict=True)]


def matte(a: Planes, b: Planes, share: Plane) -> Planes:
    """Shows `b` where `share` is 1 or more, and `a` where it is 0 or less. `share` may be of any size."""
    chroma = resized(cv2.convertScaleAbs(share.clip(0, 1), alpha=255), a[1])
    return [
        cv2.add(cv2.multiply(p, ~weight, scale=1 / 255), cv2.multiply(q, weight, scale=1 / 255))
        for p, q, weight in zip(a, b, (resized(chroma, a[0]), chroma, chroma), strict=True)
    ]


def tinted(picture: Planes, colour: tuple[int, int, int], shares: tuple[float, float]) -> Planes:
    """Moves brightness by the first share, and colour by the second, towards a YUV colour."""
    return [
        cv2.convertScaleAbs(plane, alpha=1 - share, beta=value * share)
        for plane, value, share in zip(picture, colour, (*shares, shares[1]), strict=True)
    ]


def blurred(plane: Plane, radius: float) -> Plane:
    """A small blurred copy. `radius` is a share of the width."""
    height, width = plane.shape
    small = cv2.resize(plane, (max(1, width // 4), max(1, height // 4)))
    size = (1 + 2 * round(radius * small.shape[1] / 2),) * 2
    return cv2.blur(cv2.blur(small, size), size)


def moved(plane: Plane, linear: Any, shift: tuple[float, float] = (0, 0), **options: Any) -> Plane:
    """Applies a 2x2 matrix about the centre, then a shift in widths. Edges are mirrored by default."""
    height, width = plane.shape
    centre = np.array([width - 1, height - 1]) / 2
    matrix = np.column_stack([linear, centre - linear @ centre + np.multiply(shift, width)])
    return cv2.warpAffine(plane, matrix, (width, height), **{"borderMode": cv2.BORDER_REFLECT} | options)
