"""One stream's time, from timestamps that cannot be trusted."""

from collections.abc import Sequence
from typing import cast

import av
from av.container import InputContainer

_SAME_SPLICE_S = 1


class StreamClock:
    """Keeps one stream's time running on where its timestamps are missing, restart or jump."""

    def __init__(self, container: InputContainer, shared_s: Sequence[float] = ()) -> None:
        """`shared_s` are the picture's `offsets_s`. Without them, sound would slip at each splice."""
        # In a broadcast stream a leap forward is a splice. In other formats it is a real gap.
        spliced = container.format.flags & cast(int, av.format.Flags.ts_discont.value)
        self._longest_gap_s = 10 if spliced else float("inf")
        self.offsets_s = [0.0]
        self._shared_s = shared_s
        self._next_s: float | None = None

    def place(self, stamp_s: float | None, length_s: float) -> float:
        if stamp_s is None:
            time_s = self._next_s or 0.0
        else:
            time_s = stamp_s + self.offsets_s[-1]
            # Packets arrive a few frames out of order, so only a longer step back is a restart.
            if (
                self._next_s is not None
                and not -max(1, 8 * length_s) < time_s - self._next_s < self._longest_gap_s
            ):
                own_s = self._next_s - stamp_s
                nearest_s = min(self._shared_s, key=lambda each: abs(each - own_s), default=own_s)
                self.offsets_s.append(nearest_s if abs(nearest_s - own_s) < _SAME_SPLICE_S else own_s)
                time_s = stamp_s + self.offsets_s[-1]
        self._next_s = max(time_s + length_s, self._next_s or time_s)
        return time_s
