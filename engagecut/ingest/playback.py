"""Ties a viewer's seconds to the video's own time, from what their player reports."""

from collections import deque
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, ValidationError

from engagecut.ingest.clock import TrackClock
from engagecut.media.probe import MAX_HOURS
from engagecut.records import Record, Second, Status
from engagecut.streaming.audience.viewers import MAX_RATE

_SILENT_S = 1.5
"""A player reports four times a second. After this long without a word, where it is is unknown."""
_JITTER_S = 0.3
_ENOUGH_S = 0.5


class _Report(Record):
    type: Literal["playback"]
    sent_s: float
    media_s: float = Field(ge=0, le=MAX_HOURS * 3600)
    rate: float = Field(ge=0, le=MAX_RATE)
    """Zero while it is paused, seeking, buffering or hidden."""


@dataclass
class _Run:
    start_s: float
    end_s: float
    lasted_s: float


class Playback:
    def __init__(self) -> None:
        self._clock = TrackClock()
        self._reports: deque[tuple[float, _Report]] = deque(maxlen=256)

    def receive(self, message: dict[str, Any], time_s: float) -> None:
        """`time_s` is its arrival, on the session's clock. Any other kind of message is ignored."""
        try:
            report = _Report.model_validate(message)
        except ValidationError:
            return
        self._reports.append((self._clock.place(report.sent_s, time_s), report))

    def place(self, second: Second) -> Second:
        """A second in which the video did not play for the most part is paused, and keeps no measurement."""
        run = max(self._runs(second.second), key=lambda run: run.lasted_s, default=None)
        if run is None or run.lasted_s < _ENOUGH_S or run.end_s <= run.start_s:
            return Second(second=second.second, status=Status.PAUSED, model=second.model)
        played_s = min(run.end_s - run.start_s, MAX_RATE)
        return second.model_copy(
            update={"media_second": round(run.start_s, 3), "media_rate": round(played_s, 3)}
        )

    def _runs(self, second: int) -> list[_Run]:
        """The unbroken stretches of the video that played during this second."""
        reports, runs = list(self._reports), list[_Run]()
        nexts_s = [*(time_s for time_s, _ in reports[1:]), float("inf")]
        for (time_s, report), next_s in zip(reports, nexts_s, strict=False):
            first_s, last_s = max(time_s, second), min(next_s, time_s + _SILENT_S, second + 1)
            if report.rate and first_s < last_s:
                start_s, end_s = (
                    report.media_s + (at_s - time_s) * report.rate for at_s in (first_s, last_s)
                )
                if runs and abs(start_s - runs[-1].end_s) < _JITTER_S * max(1, report.rate):
                    runs[-1].end_s = end_s
                    runs[-1].lasted_s += last_s - first_s
                else:
                    runs.append(_Run(start_s, end_s, last_s - first_s))
        return runs
