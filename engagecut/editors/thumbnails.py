"""Offers a still from each of the moments that held the audience."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from engagecut.editors.contract import Footage, Suggestion
from engagecut.media.images import Photo, save_image
from engagecut.media.probe import MediaInfo
from engagecut.media.reader import read_frames

FOLDER = "thumbnails"
MOST = 6
_USUAL_MOTION = 0.01


def best_frame(footage: Footage, frames: range) -> int:
    """Contrasty, neither dark nor blown out, and still enough to be sharp. A cut counts as motion."""
    part = slice(frames.start, frames.stop)
    motion = np.maximum(footage.motion[part], footage.motion.take(np.array(frames) + 1, mode="clip"))
    exposure = np.sin(np.pi * footage.colour[part, 0] / 100)
    return frames[int(np.argmax(footage.contrast[part] * exposure / (1 + motion / _USUAL_MOTION)))]


def thumbnails_of(suggestions: Iterable[Suggestion]) -> dict[int, str]:
    """Each still's frame and its path in the project's folder, the strongest peak's first."""
    frames = [each.edit["thumbnail_frame"] for each in suggestions if "thumbnail_frame" in each.edit]
    return {frame: f"{FOLDER}/frame-{frame}.jpg" for frame in frames[:MOST]}


def frame_as_photo(info: MediaInfo, frame: int) -> Photo:
    return Photo(next(read_frames(info, frame, frame + 1)).rgb())


def write_thumbnails(info: MediaInfo, thumbnails: dict[int, str], folder: Path) -> None:
    for frame, name in thumbnails.items():
        if not (folder / name).exists():
            save_image(folder / name, frame_as_photo(info, frame).rgb)
