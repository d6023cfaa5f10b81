"""Places a track's RTP times on the session's clock."""

import math

_WINDOW_S = 1.0
_TOLERANCE_S = 0.06


class TrackClock:
    """Goes by the least delayed frames, so that jitter does not move a frame into another second.

    It follows a delay that has grown for good, or a sender whose clock runs slow, within two seconds.
    """

    def __init__(self) -> None:
        self._offset_s = self._least_s = math.inf
        self._window_end_s = self._last_s = -math.inf

    def place(self, sent_s: float, arrived_s: float) -> float:
        delay_s = arrived_s - sent_s
        self._least_s = min(self._least_s, delay_s)
        self._offset_s = min(self._offset_s, delay_s)
        if arrived_s >= self._window_end_s:
            if self._least_s > self._offset_s + _TOLERANCE_S:
                self._offset_s = self._least_s
            self._least_s, self._window_end_s = math.inf, arrived_s + _WINDOW_S
        self._last_s = max(self._last_s, sent_s + self._offset_s)
        return self._last_s
