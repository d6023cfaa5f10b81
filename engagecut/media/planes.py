"""A yuv420p frame as three arrays, so that effects need no trip through RGB."""

from collections.abc import Sequence

import av
import numpy as np
from numpy.typing import NDArray


def planes_of(frame: av.VideoFrame) -> list[NDArray[np.uint8]]:
    """Views of the frame's own memory, not copies."""
    return [
        np.asarray(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]
        for plane in frame.planes
    ]


def frame_of(planes: Sequence[NDArray[np.uint8]]) -> av.VideoFrame:
    height, width = planes[0].shape
    frame = av.VideoFrame(width, height, "yuv420p")
    for target, plane in zip(planes_of(frame), planes, strict=True):
        target[:] = plane
    return frame
