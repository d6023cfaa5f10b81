"""What a person looks like in this call: enough to tell a few callers apart, and no face recognition.

A look is a blurred thumbnail of the head, with the tint of its surroundings. It is kept in memory only.
"""

import math
from collections import deque
from functools import cached_property

import cv2
import numpy as np

from engagecut.models.face.canvas import Canvas, Floats
from engagecut.models.face.mesh import Face
from engagecut.models.face.shape import measure

SAME = 0.85
"""Looks that are nearer than this are of one person."""
_NEW_VIEW = 0.15
_SIZE = 32
_DOWN, _ACROSS = np.mgrid[:_SIZE, :_SIZE] - (_SIZE - 1) / 2
_HEAD = np.hypot(_ACROSS / 8.5, (_DOWN + 2) / 13) < 1
_SKIN_TINT_SCALE, _ROOM_TINT_SCALE = (468 * 60) ** -0.5, (9 * 110) ** -0.5
_ROOM_CHANGE = 5.0
_SHIFT_PX, _SHIFT_SHARE = 1.5, 0.008
_MOVEMENT = {"yaw_deg": 5.0, "pitch_deg": 5.0, "eye_open": 0.1, "mouth_open": 0.05}


class Appearance:
    """One face at one moment."""

    def __init__(self, canvas: Canvas, face: Face, time_s: float) -> None:
        self.face, self.time_s = face, time_s
        self.look = _look(canvas, face)
        self._around = face.region._replace(angle_rad=0).scaled(1.8).matrix(64)
        self._room = canvas.smooth_gray(self._around, 64)

    @cached_property
    def _shape(self) -> dict[str, Floats]:
        return measure(self.face.points[None])

    def same_room(self, canvas: Canvas) -> bool:
        """Whether most of what was around the face is still there."""
        return bool(np.median(np.abs(canvas.smooth_gray(self._around, 64) - self._room)) < _ROOM_CHANGE)

    def continues(self, earlier: "Appearance", canvas: Canvas, limit: float) -> bool:
        """Whether this is who was there a moment ago. A quick turn changes a look, but not the room."""
        apart = float(np.square(self.look - earlier.look).sum())
        if apart < limit:
            return True
        turn_deg = math.hypot(self._moved(earlier, "yaw_deg"), self._moved(earlier, "pitch_deg"))
        return apart < limit + 0.06 * (turn_deg - 6) and earlier.same_room(canvas)

    def moved_since(self, earlier: "Appearance") -> bool:
        """Whether it has done what a poster cannot."""
        shift = math.hypot(*(self.face.points - earlier.face.points)[:, :2].mean(axis=0))
        return shift > max(_SHIFT_PX, _SHIFT_SHARE * self.face.region.side) or any(
            self._moved(earlier, cue) > limit for cue, limit in _MOVEMENT.items()
        )

    def _moved(self, earlier: "Appearance", cue: str) -> float:
        return float(abs(self._shape[cue] - earlier._shape[cue])[0])


class Gallery:
    """Different views of someone. The first few stay for good, so that a slow drift cannot replace them."""

    def __init__(self) -> None:
        self._first: list[Floats] = []
        self._later: deque[Floats] = deque(maxlen=56)

    def __bool__(self) -> bool:
        return bool(self._first)

    def distance(self, seen: Appearance) -> float:
        if not self:
            return float("inf")
        return min(cv2.norm(look, seen.look, cv2.NORM_L2SQR) for look in (*self._first, *self._later))

    def add(self, seen: Appearance) -> None:
        if self.distance(seen) > _NEW_VIEW:
            (self._first if len(self._first) < 8 else self._later).append(seen.look)


def _look(canvas: Canvas, face: Face) -> Floats:
    matrix = face.region.matrix(3 * _SIZE)
    small = cv2.resize(canvas.rgb(matrix, 3 * _SIZE), (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)
    colours = cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb).astype(np.float32)
    light, inverse = np.ascontiguousarray(colours[..., 0]), np.linalg.inv(matrix)
    places = (face.points[None, :468, :2] @ inverse[:2, :2].T + inverse[:2, 2] - 1) / 3
    layers = np.dstack([colours, light - cv2.GaussianBlur(light, (0, 0), 1.5)])
    # Samples at the landmarks stay alike as the head turns. The room slides by, so only its tint counts.
    skin = cv2.remap(layers, places.astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]
    room = cv2.resize(colours, (3, 3), interpolation=cv2.INTER_AREA)
    patterns = _pattern(skin[:, 0]) * 2**0.5, _pattern(skin[:, 3]), _pattern(light[_HEAD])
    tints = skin[:, 1:3].ravel() * _SKIN_TINT_SCALE, room[..., 1:].ravel() * _ROOM_TINT_SCALE
    return np.concatenate([*patterns, *tints], dtype=np.float32)


def _pattern(values: Floats) -> Floats:
    """Free of brightness and contrast: the squared distance of two is one minus their correlation."""
    centred = values - values.mean()
    return centred / (2 * centred @ centred + 1e-6) ** 0.5
