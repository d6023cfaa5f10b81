"""The geometry of a report's timeline, in the units of its SVG. A line never crosses a gap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from engagecut.records import Second, Status
from engagecut.reports.formats import clock

LEFT, WIDTH = 84, 806
TOP, HEIGHT = 46, 170
MAX_POINTS = 400
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MAX_TICKS = 12


@dataclass(frozen=True)
class Gap:
    status: Status
    start_second: int
    end_second: int


class Timeline:
    left, width, top, height = LEFT, WIDTH, TOP, HEIGHT

    def __init__(self, seconds: Sequence[Second], duration_s: int) -> None:
        self.seconds, self.duration_s = seconds, max(duration_s, 1)
        self.step_s = -(-self.duration_s // MAX_POINTS)

    def x(self, second: float) -> float:
        return round(LEFT + WIDTH * min(second, self.duration_s) / self.duration_s, 1)

    def y(self, score: float) -> float:
        return round(TOP + HEIGHT * (1 - score), 1)

    def span(self, start_second: int, end_second: int) -> float:
        """At least a hairline, so that a short gap in a long session still shows."""
        return max(round(self.x(end_second) - self.x(start_second), 1), 0.8)

    def ticks(self) -> list[tuple[float, str]]:
        fitting = (step for step in _TICK_STEPS_S if self.duration_s / step <= _MAX_TICKS)
        step_s = next(fitting, 3600 * (self.duration_s // (3600 * _MAX_TICKS) + 1))
        return [(self.x(second), clock(second)) for second in range(0, self.duration_s + 1, step_s)]

    def line(self, status: Status) -> str:
        """The mean of each step, for the scored seconds of one status."""
        stretches = self._stretches(lambda second: second.score if second.status == status else None)
        return "".join("M" + self._points(stretch, fmean) for stretch in stretches)

    def band(self) -> str:
        """The lowest and highest second of each step, which a mean would hide."""
        return "".join(
            f"M{self._points(stretch, max)} {self._points(stretch, min, backwards=True)}Z"
            for stretch in self._stretches(lambda second: second.score)
            if self.step_s > 1
        )

    def bars(self, field: str, base: float, tall: float) -> str:
        """A share of each step, standing on `base`. Empty where it is never known."""
        steps = (
            step for stretch in self._stretches(lambda second: getattr(second, field)) for step in stretch
        )
        return "".join(
            f"M{self.x(start)} {base}v{-round(tall * fmean(shares), 1)}H{self.x(start + len(shares))}V{base}Z"
            for start, shares in steps
        )

    def gaps(self) -> list[Gap]:
        """Stretches without a score. Seconds that never arrived are a lost link."""
        found: list[Gap] = []

        def extend(status: Status, start: int, end: int) -> None:
            if found and found[-1].status == status and found[-1].end_second == start:
                start = found.pop().start_second
            found.append(Gap(status, start, end))

        expected = 0
        for second in self.seconds:
            if second.second > expected:
                extend(Status.FROZEN, expected, second.second)
            expected = second.second + 1
            if second.score is None:
                extend(second.status, second.second, expected)
        return found

    def _stretches(self, value: Callable[[Second], float | None]) -> Iterator[list[tuple[int, list[float]]]]:
        """Each unbroken run of known values, as steps of a first second and its values."""
        known = [(second.second, one) for second in self.seconds if (one := value(second)) is not None]
        for _, numbered in groupby(enumerate(known), key=lambda item: item[1][0] - item[0]):
            run = (pair for _, pair in numbered)
            steps = (list(step) for _, step in groupby(run, key=lambda pair: pair[0] // self.step_s))
            yield [(step[0][0], [one for _, one in step]) for step in steps]

    def _points(
        self,
        stretch: list[tuple[int, list[float]]],
        of: Callable[[list[float]], float],
        backwards: bool = False,
    ) -> str:
        middles = [(start + len(values) / 2, of(values)) for start, values in stretch]
        end = stretch[-1][0] + len(stretch[-1][1])
        points = [(stretch[0][0], middles[0][1]), *middles, (end, middles[-1][1])]
        return " ".join(f"{self.x(at)},{self.y(value)}" for at, value in points[:: -1 if backwards else 1])
