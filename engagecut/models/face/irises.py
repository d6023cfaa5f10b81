"""Whether the irises really show. Behind dark glasses or a hand, or in a blur, the network invents them."""

import cv2
import numpy as np

from engagecut.models.face.canvas import Floats, Pixels

_IRISES = np.array([range(468, 473), range(473, 478)])  # Each centre, then its rim.
_CORNERS = np.array([[33, 133], [362, 263]])
_TOWARDS_CORNER = np.array([0.5, 0.62, 0.75])[:, None]
_LEAST_CONTRAST = 0.07
_OPEN = 0.18
_FURTHEST_DEG = 55
"""No eye turns further."""


def irises_show(crop: Pixels, points: Floats) -> bool:
    """Whether either is darker than the white beside it. `points` are in the crop's pixels."""
    if len(points) <= _IRISES.max():
        return False
    irises, corners = points[_IRISES, :2], points[_CORNERS, :2]
    centres = irises[:, :1]
    further = corners[[0, 1], np.square(corners - centres).sum(axis=2).argmax(axis=1)][:, None]
    places = np.hstack([(irises + centres) / 2, centres + (further - centres) * _TOWARDS_CORNER])
    light = cv2.remap(crop, places.astype(np.float32), None, cv2.INTER_LINEAR).mean(axis=2)
    iris, white = light[:, :5].mean(axis=1), light[:, 5:].max(axis=1)
    return bool(((white - iris) / (white + iris + 20)).max() > _LEAST_CONTRAST)


def without_guessed_gaze(cues: dict[str, float], irises: bool) -> dict[str, float]:
    """Lowered lids hide the irises too, but then the eyes do not read as open."""
    if (irises and abs(cues.get("gaze_x_deg", 0)) < _FURTHEST_DEG) or cues["eye_open"] < _OPEN:
        return cues
    return {name: value for name, value in cues.items() if not name.startswith("gaze")}
