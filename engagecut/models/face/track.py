"""Keeps landmarks on one face from frame to frame, and runs the network only when the face has changed."""

from typing import NamedTuple

from engagecut.models.face.canvas import Canvas
from engagecut.models.face.carry import Carrier, Change
from engagecut.models.face.mesh import Face, FaceNetworks

_UNCHANGED = Change(eyes=0.4, mouth=0.4, face=0.3)
_ABRUPT = 1.1
_LONGEST_CARRY_S = 1.0
# A blink gets the network at once, out of an allowance, so that a restless face cannot run up the cost.
_EYE_RUNS_PER_S, _EYE_RUNS_SAVED = 2.0, 15.0


class Sighting(NamedTuple):
    face: Face
    measured: bool = True
    """The network ran on this frame. Otherwise the landmarks were carried."""
    eyes_current: bool = True
    mouth_current: bool = True
    abrupt: bool = False
    """The pixels do not show this to be the face of the frame before."""


class Track:
    _face: Face
    _carrier: Carrier
    _measured_s: float

    def __init__(self, networks: FaceNetworks, canvas: Canvas, face: Face, time_s: float) -> None:
        self._networks, self._eye_runs, self._seen_s = networks, _EYE_RUNS_SAVED, time_s
        self._start(canvas, face, time_s)

    def advance(self, canvas: Canvas, time_s: float, wait_s: float) -> Sighting | None:
        """None when the face is gone. A change waits for the network until `wait_s` after its last run."""
        self._eye_runs = min(_EYE_RUNS_SAVED, self._eye_runs + (time_s - self._seen_s) * _EYE_RUNS_PER_S)
        self._seen_s, age_s = time_s, time_s - self._measured_s
        change = self._carrier.align(canvas)
        eyes, mouth, rest = (found > limit for found, limit in zip(change, _UNCHANGED, strict=True))
        abrupt = change.face > _ABRUPT
        if abrupt and age_s < wait_s / 2:
            return Sighting(self._face, measured=False, eyes_current=False, mouth_current=False)
        if not (abrupt or age_s >= (wait_s if eyes or mouth or rest else _LONGEST_CARRY_S)):
            if not eyes or self._eye_runs < 1:
                self._face = self._carrier.face()
                return Sighting(self._face, False, not eyes, not mouth)
            self._eye_runs -= 1
        if abrupt:
            face = self._networks.settle(canvas, self._face.region)
        else:
            face = self._networks.read(canvas, self._carrier.face().region)
        if face is None:
            return None
        self._start(canvas, face, time_s)
        return Sighting(face, abrupt=abrupt)

    def _start(self, canvas: Canvas, face: Face, time_s: float) -> None:
        self._face, self._carrier, self._measured_s = face, Carrier(canvas, face), time_s
