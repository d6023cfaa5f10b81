"""A recipe on video frames.

The colour steps are baked into a table with an entry for every Y, U and V, so a frame costs one lookup for
each stored value and is never converted to RGB. Blur, sharpening and vignette are linear, so they too can
work on the planes.
"""

from functools import lru_cache
from typing import Any

import av
import cv2
import numpy as np

from engagecut.editors.contract import Effect
from engagecut.editors.grading.colour import LUMA, Pixels, mix, ycbcr_matrix
from engagecut.editors.grading.luts import beyond_luts, cube_bytes, exact_cdl, lattice
from engagecut.editors.grading.recipe import Recipe, parse_recipe
from engagecut.editors.grading.render import corner_gain, with_detail
from engagecut.editors.grading.spatial import frame_reach
from engagecut.editors.native import Native
from engagecut.media.colours import Colours, Converter
from engagecut.media.planes import frame_of, planes_of

# By H.273 matrix number. Any other, or none, is read as BT.601, as FFmpeg's scaler does.
_LUMAS = {1: LUMA, 7: (0.212, 0.701, 0.087), 9: (0.2627, 0.678, 0.0593)}
_BT601 = (0.299, 0.587, 0.114)
_NODES = np.arange(0, 257, 4)


def build(edit: dict[str, Any], width: int, height: int, frames: int) -> Effect:
    """`edit` is a recipe's JSON. Every frame gets the same grade, so nothing flickers."""
    recipe = parse_recipe(edit)
    sizes = [(width, height), *[(-(-width // 2), -(-height // 2))] * 2]
    gains = [corner_gain(recipe, frame_reach(*size)) for size in sizes] if recipe.stage("vignette") else []

    def grade(frame: av.VideoFrame, number: int) -> av.VideoFrame:
        colours = Colours.of(frame)
        planes = [with_detail(recipe, p, max(p.shape)) for p in planes_of(Converter(colours)(frame))]
        if recipe.stage("colour"):
            planes = _look_up(_tables(recipe, colours), *planes)
        rests = (0 if colours.full_range else 16, 128, 128)
        for index, gain in enumerate(gains):
            scaled = cv2.multiply(planes[index] - np.float32(rests[index]), gain)
            planes[index] = cv2.add(scaled, rests[index], dtype=cv2.CV_8U)
        result = frame_of(planes)
        colours.tag(result)
        return result

    return grade


def native(edit: dict[str, Any], width: int, height: int, frames: int) -> Native:
    recipe = parse_recipe(edit)
    lost = beyond_luts(recipe)
    return Native(
        cdl=exact_cdl(recipe), files={".cube": lambda: cube_bytes(recipe)}, lost=lost and f"the {lost}"
    )


def _look_up(tables: tuple[Pixels, Pixels], y: Pixels, u: Pixels, v: Pixels) -> list[Pixels]:
    """`remap` is the fastest gather at hand. It takes a column and a row, here packed into one int32."""
    chroma = u.astype(np.int32) << 20 | (v >> 4).astype(np.int32) << 16 | (v & 15).astype(np.int32) << 8

    def gather(table: Pixels, places: Pixels) -> Pixels:
        return cv2.remap(table, places.view(np.int16).reshape(*places.shape, 2), None, cv2.INTER_NEAREST)

    places = cv2.resize(chroma, y.shape[::-1], interpolation=cv2.INTER_NEAREST)
    places |= y
    chroma |= cv2.resize(y, u.shape[::-1], interpolation=cv2.INTER_AREA)
    return [gather(tables[0], places), *cv2.split(gather(tables[1], chroma))]


@lru_cache(maxsize=2)  # 48 MB each; a render grades one shot at a time, or two in a transition.
def _tables(recipe: Recipe, colours: Colours) -> tuple[Pixels, Pixels]:
    """New Y, and new U and V, laid out by U, V and Y as 4096 x 4096 images."""
    matrix = ycbcr_matrix(np.array(_LUMAS.get(colours.matrix, _BT601), np.float32))
    matrix *= np.array([[255]] * 3 if colours.full_range else [[219], [224], [224]], np.float32)
    rest = np.array([0 if colours.full_range else 16, 128, 128], np.float32).reshape(3, 1, 1, 1)
    rgb = mix(np.linalg.inv(matrix), lattice(_NODES)[[0, 2, 1]] - rest).clip(0, 1)
    nodes = mix(matrix, recipe.colours(rgb)) + rest
    between = np.maximum(0, 1 - np.abs(np.arange(256)[:, None] - _NODES) / 4).astype(np.float32)
    nodes = between @ nodes @ between.T  # Every V and Y, at the nodes of U.
    luma, chroma = np.empty((256, 256, 256), np.uint8), np.empty((256, 256, 256, 2), np.uint8)
    for u in range(256):
        share = u % 4 / 4
        new = [cv2.addWeighted(c[u // 4], 1 - share, c[u // 4 + 1], share, 0, dtype=cv2.CV_8U) for c in nodes]
        luma[u], chroma[u] = new[0], cv2.merge(new[1:])
    return luma.reshape(4096, 4096), chroma.reshape(4096, 4096, 2)
