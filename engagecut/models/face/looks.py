"""What a person looks like in this call: enough to tell a few callers apart, and no face recognition.

A look is a blurred thumbnail of the head with its hair and background. It is kept in memory only.
"""

from collections import deque
from functools import cached_property

import cv2
import numpy as np

from engagecut.models.face.canvas import Canvas, Floats
from engagecut.models.face.mesh import Face
from engagecut.models.face.shape import measure

SAME = 0.7
"""Looks that are nearer than this are of one person."""
_NEW_VIEW = 0.15
_SIZE = 32
_DISC = np.hypot(*(np.mgrid[:_SIZE, :_SIZE] - (_SIZE - 1) / 2)) < 14.5
_CHROMA_SCALE = (110 * _DISC.sum()) ** -0.5
_ROOM_CHANGE = 5.0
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
        turn_deg = np.hypot(*(self._moved(earlier, cue) for cue in ("yaw_deg", "pitch_deg")))
        return apart < limit + 0.08 * (turn_deg - 6) and earlier.same_room(canvas)

    def moved_since(self, earlier: "Appearance") -> bool:
        """Whether it has done what a poster cannot."""
        return any(self._moved(earlier, cue) > limit for cue, limit in _MOVEMENT.items())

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
    skin = cv2.remap(light, places.astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    detail = light - cv2.GaussianBlur(light, (0, 0), 3)
    patterns = map(_pattern, (skin[0], light[_DISC], detail[_DISC]))
    return np.concatenate([*patterns, colours[_DISC][:, 1:].ravel() * _CHROMA_SCALE], dtype=np.float32)


def _pattern(values: Floats) -> Floats:
    """Free of brightness and contrast: the squared distance of two is one minus their correlation."""
    centred = values - values.mean()
    return centred / (2 * centred @ centred + 1e-6) ** 0.5
