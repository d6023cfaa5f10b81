"""SMPTE timecode from whole frames, drop-frame included."""

import re
from dataclasses import dataclass
from fractions import Fraction

from engagecut.media.probe import MediaInfo

_TIMECODE = re.compile(
    r"(\d{1,2})[:;](\d\d)[:;](\d\d)([:;.,])(\d{1,3})"
)  # At ten a second or fewer, frames have one digit.
_DROP_RATES = (Fraction(30000, 1001), Fraction(60000, 1001))


@dataclass(frozen=True)
class Clock:
    """How one file or timeline labels its frames."""

    rate: Fraction
    start: int = 0
    """The count of its first frame from 00:00:00:00."""
    drop: bool = False

    @classmethod
    def starting_at(cls, timecode: str | None, rate: Fraction) -> "Clock":
        """Starts at zero where the timecode is missing or is not one."""
        match = _TIMECODE.fullmatch((timecode or "").strip())
        if match is None:
            return cls(rate)
        hours, minutes, seconds, frames = (int(match[group]) for group in (1, 2, 3, 5))
        clock = cls(rate, drop=match[4] != ":" and rate in _DROP_RATES)
        minutes += 60 * hours
        start = (60 * minutes + seconds) * clock.base + frames - clock._skipped * (minutes - minutes // 10)
        return cls(rate, start, clock.drop)

    @property
    def base(self) -> int:
        """The labels in a second: 30 at 29.97."""
        return max(1, round(self.rate))

    def timecode(self, frame: int) -> str:
        """The label of a frame, counted from 0 at the first."""
        count = self.start + frame
        if self.drop:
            tens, rest = divmod(count, 600 * self.base - 9 * self._skipped)
            minutes = max(0, rest - self._skipped) // (60 * self.base - self._skipped)
            count += self._skipped * (9 * tens + minutes)
        seconds, frames = divmod(count, self.base)
        time = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{time}{';' if self.drop else ':'}{frames:02}"

    @property
    def _skipped(self) -> int:
        """The labels left out of each minute but every tenth."""
        return self.base // 15 if self.drop else 0


def clock_of(info: MediaInfo) -> Clock:
    return Clock.starting_at(info.timecode, info.require_video().rate)
