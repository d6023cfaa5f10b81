"""A person's resting pose. Cameras sit off to the side, so cues count from here and not from frontal."""

from typing import NamedTuple


class _Limits(NamedTuple):
    """Five minutes on a phone must not become the baseline, and one glance must not move it far."""

    start: float
    low: float
    high: float
    step: float


_LIMITS = {
    "yaw_deg": _Limits(0, -25, 25, 3),
    "pitch_deg": _Limits(0, -15, 15, 3),
    "gaze_x_deg": _Limits(0, -8, 8, 0.7),
    "eye_open": _Limits(0.3, 0.16, 0.4, 0.03),
    "brow": _Limits(0.26, 0.18, 0.34, 0.02),
}
_HEAD_UP_DEG, _OPEN = -14.0, 0.11
_MEMORY_S = 90
_SETTLING_S = 10
_CALM = 0.65, 0.75
"""The attention under which nothing adapts: while it settles, and after that."""


class Resting:
    def __init__(self) -> None:
        self._rest = {cue: limits.start for cue, limits in _LIMITS.items()}
        self._seconds = 0

    def meet(self, cues: dict[str, float]) -> None:
        """Eyes that are narrow from the start, with the head up, are so by nature or by a blurred picture."""
        usual, narrowest, *_ = _LIMITS["eye_open"]
        if not self._seconds and cues["pitch_deg"] > _HEAD_UP_DEG and cues["eye_open"] > _OPEN:
            self._rest["eye_open"] = min(usual, max(narrowest, cues["eye_open"]))

    def relative(self, cues: dict[str, float]) -> dict[str, float]:
        moved = {cue: cues[cue] - rest for cue, rest in self._rest.items() if cue in cues}
        found = {
            "turn_deg": moved["yaw_deg"],
            "tilt_deg": moved["pitch_deg"],
            "eye_closure": min(1, max(0, -moved["eye_open"] / self._rest["eye_open"])),
            "brow_raise": moved["brow"],
        }
        if "gaze_x_deg" in moved:
            found["gaze_off_deg"] = moved["yaw_deg"] + moved["gaze_x_deg"]
        return found

    def adapt(self, cues: dict[str, float], attention: float) -> None:
        if attention < _CALM[self._seconds >= _SETTLING_S]:
            return
        self._seconds += 1
        rate = 1 / min(self._seconds + 1, _MEMORY_S)
        for cue, (_, low, high, step) in _LIMITS.items():
            if cue in cues:
                moved = min(step, max(-step, rate * (cues[cue] - self._rest[cue])))
                self._rest[cue] = min(high, max(low, self._rest[cue] + moved))
