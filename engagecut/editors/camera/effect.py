"""Draws an accepted `camera` suggestion, and gives timelines the very same keyframes.

Its edit is {"keys": [[share of the length, scale, x, y], ...]}, in the terms of `native.Keyframe`.
"""

from typing import Any

import av
import numpy as np

from engagecut.editors.camera import geometry
from engagecut.editors.camera.warp import Canvas
from engagecut.editors.contract import Effect
from engagecut.editors.native import Keyframe, Native


def native(edit: dict[str, Any], width: int, height: int, frames: int) -> Native:
    by_frame = {round(share * (frames - 1)): values for share, *values in edit["keys"]}
    return Native(keyframes=tuple(Keyframe(frame, *values) for frame, values in by_frame.items()))


def build(edit: dict[str, Any], width: int, height: int, frames: int) -> Effect:
    keys = native(edit, width, height, frames).keyframes
    numbers, *columns = np.array([(key.frame, key.scale, key.x, key.y) for key in keys]).T
    pixels = geometry.to_pixels((width, height))

    def effect(frame: av.VideoFrame, number: int) -> av.VideoFrame:
        scale, x, y = (np.interp(number, numbers, column) for column in columns)
        to_result = np.array([[scale, 0, x], [0, scale, y * height / width], [0, 0, 1]])
        to_source = pixels @ np.linalg.inv(pixels @ to_result)
        return Canvas(frame.reformat(format="yuv420p")).view(to_source, (width, height))

    return effect
