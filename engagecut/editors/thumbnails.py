"""Offers a still from each of the moments that held the audience."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from engagecut.editors.contract import Footage, Suggestion
from engagecut.media.images import save_image
from engagecut.media.picking import pick_frames
from engagecut.media.probe import MediaInfo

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


def write_thumbnails(info: MediaInfo, thumbnails: dict[int, str], folder: Path) -> None:
    missing = sorted(frame for frame, name in thumbnails.items() if not (folder / name).exists())
    for picture in pick_frames(info, missing):
        save_image(folder / thumbnails[picture.index], picture.rgb())
