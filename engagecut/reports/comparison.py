"""Compares two screenings on the material that their cuts share.

Different people watch each cut, so the viewer is the unit: every interval is Welch's, on one number for
each viewer. That holds however alike a viewer's neighbouring seconds are.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from engagecut.reports.formats import clock, counted
from engagecut.reports.shared import Shared
from engagecut.streaming.audience.curve import Curve, curve_of
from engagecut.streaming.audience.viewers import Audience

MIN_VIEWERS = 3
STRETCH_S = 10
MAX_STRETCHES = 30
"""In a long video stretches grow instead, since each one more widens the intervals of all."""

Table = NDArray[np.float32]


@dataclass(frozen=True)
class Difference:
    """The second cut less the first, with its 95% interval. None where too few viewers were seen."""

    difference: float | None
    low: float | None
    high: float | None
    viewers: tuple[int, int]

    @property
    def noise(self) -> bool:
        return self.low is None or self.high is None or self.low <= 0 <= self.high


@dataclass(frozen=True)
class Stretch(Difference):
    """In the second cut's time, against each viewer's own level. All stretches' intervals hold at once."""

    start_s: int
    end_s: int


@dataclass(frozen=True)
class Comparison(Difference):
    verdict: str
    stretches: list[Stretch]
    seconds: NDArray[np.intp]
    """The second cut's seconds that both have: the columns of the two curves."""
    first: Curve
    second: Curve


def compare_cuts(first: Audience, second: Audience, shared: Sequence[Shared]) -> Comparison:
    seconds, tables = _align(first, second, shared)
    # A level that included the trimmed dip would flatter the first cut everywhere else.
    own = [table - _mean(table, axis=1)[:, None] for table in tables]
    # Taking out what the material does to everyone keeps those who left early comparable.
    material = _mean(np.vstack(own), axis=0)
    overall = _welch([_mean(table - material, axis=1) for table in tables], tests=1)
    parts = _parts(seconds, shared)
    stretches = [
        Stretch(
            **vars(_welch([_mean(table[:, part] - material[part], axis=1) for table in own], len(parts))),
            start_s=int(seconds[part][0]),
            end_s=int(seconds[part][-1]) + 1,
        )
        for part in parts
    ]
    verdict = _verdict(overall, stretches) if len(seconds) else "The two cuts share no material to compare."
    curves = curve_of(own[0]), curve_of(own[1])
    return Comparison(
        **vars(overall),
        verdict=verdict,
        stretches=stretches,
        seconds=seconds,
        first=curves[0],
        second=curves[1],
    )


def _align(
    first: Audience, second: Audience, shared: Sequence[Shared]
) -> tuple[NDArray[np.intp], list[Table]]:
    """Leaves out each second that holds, in either cut, anything that the other lacks."""
    columns, places = [], []
    for piece in sorted(shared, key=lambda piece: piece.second_s):
        first_end = min(piece.first_s + piece.length_s, first.scores.shape[1])
        second_end = min(piece.second_s + piece.length_s, second.scores.shape[1])
        for column in range(math.ceil(round(piece.second_s, 6)), math.floor(round(second_end, 6))):
            place = round(column + piece.first_s - piece.second_s, 6)
            if math.floor(place) >= round(piece.first_s, 6) and math.ceil(place) + 1 <= round(first_end, 6):
                columns.append(column)
                places.append(place)
    seconds, at = np.array(columns, np.intp), np.array(places)
    below, above = first.scores[:, np.floor(at).astype(np.intp)], first.scores[:, np.ceil(at).astype(np.intp)]
    return seconds, [below + (above - below) * (at % 1).astype(np.float32), second.scores[:, seconds]]


def _parts(seconds: NDArray[np.intp], shared: Sequence[Shared]) -> list[slice]:
    """One starts after each cut, where an edit would show first."""
    length = max(STRETCH_S, math.ceil(len(seconds) / MAX_STRETCHES))
    cuts = np.searchsorted(seconds, [round(piece.second_s, 6) for piece in shared])
    parts = []
    for start, end in pairwise(sorted({0, *cuts.tolist(), len(seconds)})):
        edges = np.linspace(start, end, max(1, round((end - start) / length)) + 1).round().astype(int)
        parts += [slice(*pair) for pair in pairwise(edges.tolist())]
    return parts


def _mean(table: Table, axis: int) -> Table:
    seen = ~np.isnan(table)
    with np.errstate(invalid="ignore"):
        return (table.sum(axis, where=seen, dtype=float) / seen.sum(axis)).astype(np.float32)


def _welch(means: list[Table], tests: int) -> Difference:
    """Bonferroni's correction makes the interval one of `tests` that hold together."""
    groups = [group[~np.isnan(group)].astype(float) for group in means]
    viewers = len(groups[0]), len(groups[1])
    if min(viewers) < MIN_VIEWERS:
        return Difference(None, None, None, viewers)
    # Scores are stored to about three places, so no spread is known to be smaller than that.
    errors = np.array([max(group.var(ddof=1), 1e-6) / len(group) for group in groups])
    freedom = errors.sum() ** 2 / (errors**2 / (np.array(viewers) - 1)).sum()
    margin = float(stdtrit(freedom, 1 - 0.025 / tests) * np.sqrt(errors.sum()))
    difference = float(groups[1].mean() - groups[0].mean())
    return Difference(difference, difference - margin, difference + margin, viewers)


def _verdict(overall: Difference, stretches: list[Stretch]) -> str:
    if overall.difference is None:
        lacking = [
            f"{counted(MIN_VIEWERS - seen, 'more viewer')} of the {which} cut"
            for seen, which in zip(overall.viewers, ("first", "second"), strict=True)
            if seen < MIN_VIEWERS
        ]
        return f"Too few viewers to compare the cuts: it takes at least {' and '.join(lacking)}."
    figures = f"{overall.difference:+.3f} (95% interval {overall.low:+.3f} to {overall.high:+.3f})"
    if overall.noise:
        text = f"On the material that both cuts share, the difference of {figures} cannot be told from noise."
    else:
        side = "higher" if overall.difference > 0 else "lower"
        text = (
            f"On the material that both cuts share, the second scored {side}: {figures}. "
            "That is the edit's doing only if the two audiences were alike."
        )
    for side, sign in (("better", 1), ("worse", -1)):
        clear = [part for part in stretches if not part.noise and sign * (part.difference or 0) > 0]
        if clear:
            places = ", ".join(f"{clock(part.start_s)}–{clock(part.end_s)}" for part in clear)
            text += f" Against their own level, viewers of the second cut held {side} at {places}."
    return text
