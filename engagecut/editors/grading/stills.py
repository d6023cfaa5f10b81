"""Small stills that stand for an image or a video, for measuring and for previews."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.render import planes
from engagecut.media.images import Photo, is_image, load_image
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.reader import read_frames


def stills(path: Path, max_side: int, count: int = 1) -> list[Photo]:
    """An image, or `count` frames spread over a video."""
    if is_image(path):
        return [load_image(path, max_side)]
    info = probe(path)
    frames = info.require_video().frames
    return [frame_at(info, int(frames * (index + 0.5) / count), max_side) for index in range(count)]


def frame_at(info: MediaInfo, frame: int, max_side: int) -> Photo:
    return Photo(next(read_frames(info, frame, frame + 1)).rgb(max_side))


def some_pixels(photos: Sequence[Photo], count: int = 4096) -> Pixels:
    """Channels x `count`, evenly spread over whatever is not transparent."""
    shown = [
        photo.rgb8[photo.alpha >= photo.alpha.max() / 2]
        if photo.alpha is not None
        else photo.rgb8.reshape(-1, 3)
        for photo in photos
    ]
    pixels = np.concatenate(shown)
    golden = np.arange(count) * 0.6180339887 % 1  # A fixed stride could fall on one column.
    return planes(pixels[(golden * len(pixels)).astype(int)])
