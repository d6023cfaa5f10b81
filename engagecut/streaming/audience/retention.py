"""Reads a retention curve as a rate of leaving, against that video's own trend."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import grey_opening, median_filter

from engagecut.records import Record
from engagecut.streaming.audience.stretch import LEAVING_WEIGHT, Kind, Stretch, strongest_windows, window_sums

MIN_POINTS = 20
_OPENING, _ENDING = 4.0, 96.0
"""Every video loses viewers before the first of these percentages, and after the second."""
_WIDTHS = (1, 2, 3, 5, 8)
_THRESHOLD = 3.6
_MIN_CHANGE = 0.02
_TREND_POINTS, _BUMP_POINTS, _SKIP_POINTS = 31, 9, 25
_LEAD_POINTS = 3
_LEAST_DEVIATION = 0.002


class Retention(Record):
    """YouTube Studio's export. Both are percentages, and replays take `watching` past 100."""

    version: Literal[1] = 1
    position: tuple[float, ...]
    watching: tuple[float, ...]


def find_in_retention(retention: Retention, duration_s: float) -> list[Stretch]:
    """A dip is a fall, up to where viewers come back if they skipped. A peak is a bump over the trend."""
    position = np.arange(
        max(_OPENING, np.ceil(retention.position[0])), min(_ENDING, retention.position[-1]) + 1
    )
    if len(position) < 2 * max(_WIDTHS):
        return []
    watching = np.maximum(np.interp(position, retention.position, retention.watching), 0.01)
    leaving = -np.diff(np.log(watching))
    excess = leaving - median_filter(leaving, min(_TREND_POINTS, len(leaving)), mode="reflect")
    # Counts get noisier as fewer viewers remain.
    scale = np.sqrt(watching[0] / watching)
    typical = 1.4826 * float(np.median(np.abs(excess / scale[1:])))
    deviation = max(typical, _LEAST_DEVIATION) * scale
    level = -np.cumulative_sum(excess, include_initial=True)
    # Without its bumps, so that the way down from a replayed moment is not read as leaving.
    floor = grey_opening(level, _BUMP_POINTS, mode="nearest")
    times_s = np.append(position, position[-1] + 1) / 100 * duration_s

    found, falls = [], _steps(-np.diff(floor), deviation[1:])
    returns = _steps(np.diff(floor), deviation[1:])
    for (start, end), limit in zip(falls, [*(start for start, _ in falls[1:]), len(floor)], strict=False):
        fall = floor[start] - floor[end]
        near = [to for at, to in returns if end <= at < min(limit, end + _SKIP_POINTS)]
        back = next((to for to in near if floor[to] - floor[end] >= fall / 2), None)
        share = -np.expm1(-fall)
        verb = "skipped ahead" if back else "stopped watching"
        summary = (
            f"{share:.0%} of those still watching {verb} here, beyond this video’s usual rate of leaving."
        )
        found.append(_stretch("dip", times_s[start], times_s[back or end], -share, summary))
    bump, clear = level - floor, np.maximum(_THRESHOLD * deviation, _MIN_CHANGE)
    for start, end in _runs(bump > clear):
        share = np.expm1(bump[start:end].max())
        # Against a falling trend a level stretch is a bump too, and only a true rise shows replays.
        before, top = (
            np.median(watching[max(0, start - _LEAD_POINTS) : start or 1]),
            watching[start:end].max(),
        )
        summary = (
            f"Retention rises from {before:.1f}% to {top:.1f}% here: viewers replayed it or jumped to it."
            if np.log(top / before) > clear[start]
            else f"Fewer viewers left here than usual: retention is {share:.0%} above this video’s trend."
        )
        found.append(_stretch("peak", times_s[start], times_s[end], share, summary))
    return found


def _steps(change: NDArray[np.float64], deviation: NDArray[np.float64]) -> list[tuple[int, int]]:
    """Runs of points over which the change adds up to more than noise."""
    sums, variances = window_sums(change, _WIDTHS), window_sums(deviation**2, _WIDTHS)
    strengths = [
        np.where(total >= _MIN_CHANGE, total / np.sqrt(variance), 0)
        for total, variance in zip(sums, variances, strict=True)
    ]
    inside = np.zeros(len(change), bool)
    for start, end, _ in strongest_windows(strengths, _WIDTHS, _THRESHOLD):
        inside[start:end] = True
    return _runs(inside)


def _runs(inside: NDArray[np.bool_]) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _stretch(kind: Kind, start_s: float, end_s: float, share: float, summary: str) -> Stretch:
    return Stretch(
        kind=kind,
        start_s=start_s,
        end_s=end_s,
        weight=LEAVING_WEIGHT * abs(share),
        source="retention",
        summary=summary,
        figures={"audience_change": round(float(share), 3)},
    )
