"""Pose, eyes and mouth from landmarks alone, so both packs share it. Lengths are in eye distances.

The eye distance is between the outer corners. Each function takes faces by landmarks by x, y and z.
"""

import numpy as np

from engagecut.models.face.canvas import Floats

# Pose comes from points that no expression moves much: eye corners, cheekbones, forehead, base of the nose.
_LEFT, _RIGHT, _TOP, _BASE = [33, 133, 117], [263, 362, 346], [10, 151, 9], [2, 98, 327, 164]
_FRONTAL_PITCH_DEG = 4.4
"""What those points give on MediaPipe's canonical face, which looks straight ahead."""
_EYE_CORNERS, _IRISES, _BROWS = [33, 133, 362, 263], [468, 473], [105, 334, 107, 336]
_UPPER_LIDS, _LOWER_LIDS = [159, 160, 158, 386, 387, 385], [145, 144, 153, 374, 373, 380]
_EYE_WIDTH_IN_RADII = 2.3
_LEVEL_IRIS = 0.05
"""The iris of a level gaze lies this many eye widths above the corners."""


def measure(points: Floats) -> dict[str, Floats]:
    across = _unit(points[:, _RIGHT].sum(axis=1) - points[:, _LEFT].sum(axis=1))
    down = points[:, _BASE].mean(axis=1) - points[:, _TOP].mean(axis=1)
    down = _unit(down - across * (across * down).sum(axis=1, keepdims=True))
    back = np.cross(across, down)
    eye_distance = np.linalg.norm(points[:, 263] - points[:, 33], axis=1)
    x, y = ((points @ axis[:, :, None])[:, :, 0].T / eye_distance for axis in (across, down))
    eye_width = (x[133] - x[33] + x[263] - x[362]) / 2
    eye_x, eye_y = x[_EYE_CORNERS].mean(axis=0), y[_EYE_CORNERS].mean(axis=0)
    cues = {
        "yaw_deg": np.degrees(np.arctan2(back[:, 0], back[:, 2])),
        "pitch_deg": _arcsin_deg(back[:, 1]) - _FRONTAL_PITCH_DEG,
        "roll_deg": np.degrees(np.arctan2(across[:, 1], down[:, 1])),
        "eye_open": np.maximum(0, (y[_LOWER_LIDS] - y[_UPPER_LIDS]).mean(axis=0) / eye_width),
        "mouth_open": np.maximum(0, y[14] - y[13]),
        "smile": np.clip((x[291] - x[61] - 0.61) / 0.14, 0, 1),
        "brow": eye_y - y[_BROWS].mean(axis=0),
    }
    if points.shape[1] > max(_IRISES):
        leftward, upward = eye_x - x[_IRISES].mean(axis=0), eye_y - y[_IRISES].mean(axis=0)
        cues["gaze_x_deg"] = _arcsin_deg(leftward / eye_width * _EYE_WIDTH_IN_RADII)
        cues["gaze_y_deg"] = _arcsin_deg((upward / eye_width - _LEVEL_IRIS) * _EYE_WIDTH_IN_RADII)
    return cues


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _arcsin_deg(sine: Floats) -> Floats:
    return np.degrees(np.arcsin(np.clip(sine, -1, 1)))
