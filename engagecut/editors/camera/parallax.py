"""Parallax from a depth map, by marching each pixel's ray from near to far (relief mapping).

Nearness is inverse depth, less that of the picture's middle distance, which moves as a flat picture would.
"""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.camera import geometry
from engagecut.editors.camera.framing import Framing, parallax_shift
from engagecut.editors.camera.geometry import Size
from engagecut.editors.camera.warp import Parallax, pixel_grid, resizing
from engagecut.errors import EngagecutError
from engagecut.media.images import load_image, shrink

_SIDE_PX = 960
_RANGE = 0.5
"""A depth map has no units, so its nearest and farthest are taken to differ by this much."""
_EDGE = 0.05
_TEAR_PX = 3


def load_nearness(path: Path, target: Size, white_is_far: bool = False) -> NDArray[np.float32]:
    photo = load_image(path)
    (height, width), name = photo.rgb.shape[:2], path.name
    if abs(width / height * target[1] / target[0] - 1) > 0.01:
        raise EngagecutError(
            f"The depth map {name} is {width}x{height}, which is not the shape of the target "
            f"({target[0]}x{target[1]}). Make it from the same picture, uncropped."
        )
    small = shrink(photo.rgb, _SIDE_PX).astype(np.float32)
    levels = cv2.resize(small, None, fx=_SIDE_PX / max(small.shape), fy=_SIDE_PX / max(small.shape))
    low, high = np.quantile(levels, [0.002, 0.998])
    if high <= low:
        raise EngagecutError(
            f"The depth map {name} is one flat shade. Give one in which near things are lighter."
        )
    if np.ptp(levels, axis=2).mean() > 0.05 * (high - low):
        raise EngagecutError(
            f"The depth map {name} is in colour. Export it in grey, with near things lighter."
        )
    near = np.clip((levels[..., 1] - low) / (high - low), 0, 1).astype(np.float32) * (
        -_RANGE if white_is_far else _RANGE
    )
    # A soft edge would stretch like rubber: make it a step, and let the near side keep its fringe.
    near = cv2.GaussianBlur(near, (0, 0), 1)
    nearest, farthest = cv2.dilate(near, np.ones((7, 7))), cv2.erode(near, np.ones((7, 7)))
    stepped = np.where(near - farthest > 0.3 * (nearest - farthest), nearest, farthest)
    near = cv2.dilate(np.where(nearest - farthest > _EDGE, stepped, near), np.ones((3, 3)))
    return near - np.median(near)


class Relief:
    def __init__(self, nearness: NDArray[np.float32], framing: Framing, source: Size, output: Size) -> None:
        self._nearness, self._framing = nearness, framing
        scale = min(1, _SIDE_PX / max(output))
        grid = round(output[0] * scale), round(output[1] * scale)
        self._pixels = pixel_grid(grid)
        self._to_units = np.linalg.inv(geometry.to_pixels(output)) @ resizing(grid, output)
        self._to_map = resizing(source, (nearness.shape[1], nearness.shape[0])) @ framing.placement
        quads = geometry.project(framing.views, geometry.corners(output[0] / output[1]))
        widest_px = np.abs(parallax_shift(quads, framing.travel[:, None])).max() * grid[0] * np.ptp(nearness)
        # The same layers in every frame, or outlines would jump as their number changed.
        self._layers = np.linspace(
            nearness.max(), nearness.min(), int(np.clip(widest_px / 3, 4, 24))
        ).tolist()

    def at(self, number: int) -> Parallax:
        points = cv2.perspectiveTransform(self._pixels, self._framing.views[number] @ self._to_units)
        along = parallax_shift(points, self._framing.travel[number].astype(np.float32))
        start = cv2.transform(points, self._to_map[:2])
        direction = cv2.transform(along, self._to_map[:2, :2])

        def nearness_at(places: NDArray[np.float32]) -> NDArray[np.float32]:
            return cv2.remap(self._nearness, places, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)

        step = self._layers[0] - self._layers[1]
        found = np.full(start.shape[:2], self._layers[-1], np.float32)
        for layer in self._layers[::-1]:  # Nearer hits overwrite farther ones.
            here = nearness_at(cv2.scaleAdd(direction, layer, start))
            cv2.copyTo(cv2.min(here, layer + step), cv2.compare(here, layer - step / 2, cv2.CMP_GE), found)
        # A ray that met the side of a near thing sees what the picture hides: mirror the background into it.
        before = nearness_at(start + direction * (found + step)[..., None])
        hidden = found - before > step + _EDGE
        found = np.where(hidden, 2 * found + step - before, found)
        shift = cv2.multiply(along, cv2.merge([found, found]), scale=self._framing.placement[0, 0])
        reach = np.abs(along[[0, -1]]).max() * found.shape[1]
        torn = cv2.morphologyEx(found, cv2.MORPH_GRADIENT, np.ones((3, 3))) * reach > _TEAR_PX
        # At the first frame nothing has moved, so nothing is out of focus.
        filled = (hidden | torn) * np.float32(min(1, reach * _RANGE / (4 * _TEAR_PX)))
        return Parallax(shift, filled)
