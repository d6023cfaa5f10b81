"""Turns seconds into sustained drops, peaks and absences. Pure: no clock and no I/O."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from engagecut.records import Moment, Second, Status

Kind = Literal["drop", "peak", "absence"]

# None is shorter than END_AFTER_S, so one moment has always ended before the next is confirmed.
MIN_LENGTH_S: dict[Kind, int] = {"drop": 4, "peak": 3, "absence": 3}
END_AFTER_S = 3
DROP_DEPTH = 0.2
ALWAYS_A_DROP, NEVER_A_DROP = 0.4, 0.65
PEAK_HEIGHT = 0.1
LOWEST_PEAK = 0.6
HYSTERESIS = 0.04
WARM_UP_S, LEVEL_MEMORY_S = 10, 120

_LIFTS = frozenset({"nodding", "smiling", "expressive", "speaking", "lively_voice"})


class _Run(BaseModel):
    """Seconds of one kind with only short breaks between them."""

    kind: Kind
    start_second: int
    end_second: int
    hits: int = 0
    score_sum: float = 0.0
    votes: dict[str, float] = {}

    @property
    def confirmed(self) -> bool:
        return self.hits >= MIN_LENGTH_S[self.kind]

    def add(self, second: Second) -> None:
        self.end_second = second.second + 1
        self.hits += 1
        if self.kind != "absence":
            self.score_sum += second.score or 0.0
            fitting = [reason for reason in second.reasons if (reason in _LIFTS) == (self.kind == "peak")]
            for rank, reason in enumerate(fitting, start=1):
                self.votes[reason] = self.votes.get(reason, 0.0) + 1 / rank

    def moment(self) -> Moment:
        ranked = sorted(self.votes, key=lambda reason: (-self.votes[reason], reason))
        return Moment(
            kind=self.kind,
            start_second=self.start_second,
            end_second=self.end_second,
            mean_score=None if self.kind == "absence" else round(self.score_sum / self.hits, 4),
            reasons=tuple(name for name in ranked[:3] if self.votes[name] >= self.votes[ranked[0]] / 4),
        )


class MomentFinder(BaseModel):
    """Finds moments one second at a time. Its whole state is its `model_dump()`, a few hundred bytes."""

    version: Literal[1] = 1
    next_second: int = 0
    level: float = 0.0
    """The person's usual score. Drops never enter it."""
    level_seconds: int = 0
    runs: dict[Kind, _Run] = {}

    @property
    def current(self) -> Moment | None:
        """The moment under way. Its kind and start are final, and its end only grows."""
        return next((run.moment() for run in self.runs.values() if run.confirmed), None)

    def add(self, second: Second) -> Moment | None:
        """Returns the moment that has just ended, if any. A second before `next_second` is ignored."""
        if second.second < self.next_second:
            return None
        ended = self._expire(second.second)  # Seconds that never arrived count as a break.
        self.next_second = second.second + 1
        kind = self._kind_of(second)
        if kind:
            if kind not in self.runs:
                self.runs[kind] = _Run(kind=kind, start_second=second.second, end_second=second.second)
            self.runs[kind].add(second)
        ended = self._expire(self.next_second) or ended
        if kind and self.runs[kind].confirmed:
            self.runs = {kind: self.runs[kind]}  # Moments never overlap.
        if second.score is not None and kind != "drop":
            self.level_seconds = min(self.level_seconds + 1, LEVEL_MEMORY_S)
            self.level += (second.score - self.level) / self.level_seconds
        return ended

    def _kind_of(self, second: Second) -> Kind | None:
        if second.status == Status.NO_FACE:
            return None if second.sampled_fps == 0 else "absence"  # Sound alone shows no absence.
        if second.score is None:
            return None
        low = min(max(self.level - DROP_DEPTH, ALWAYS_A_DROP), NEVER_A_DROP)
        if second.score < low + self._slack("drop"):
            return "drop"
        high = max(self.level + PEAK_HEIGHT, LOWEST_PEAK)
        if self.level_seconds >= WARM_UP_S and second.score > high - self._slack("peak"):
            return "peak"
        return None

    def _slack(self, kind: Kind) -> float:
        return HYSTERESIS if kind in self.runs and self.runs[kind].confirmed else 0.0

    def _expire(self, now: int) -> Moment | None:
        ended = None
        for run in [run for run in self.runs.values() if now - run.end_second >= END_AFTER_S]:
            del self.runs[run.kind]
            if run.confirmed:
                ended = run.moment()
        return ended


def find_moments(seconds: Iterable[Second]) -> list[Moment]:
    """Every moment of a session in order, the one still under way included."""
    finder = MomentFinder()
    found = [finder.add(second) for second in sorted(seconds, key=lambda second: second.second)]
    return [moment for moment in (*found, finder.current) if moment]
