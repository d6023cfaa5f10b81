"""Small stills that stand for an image or a video, for measuring and for previews."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.render import planes
from engagecut.media.images import Photo, is_image, load_image
from engagecut.media.picking import pick_photos, spread
from engagecut.media.probe import probe


def stills(path: Path, max_side: int, count: int = 1) -> list[Photo]:
    """An image, or `count` frames spread over a video."""
    if is_image(path):
        return [load_image(path, max_side)]
    info = probe(path)
    return pick_photos(info, spread(info, count), max_side)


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
