"""Finds where viewers' scores fall or rise together by more than drift and chance explain."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from engagecut.streaming.audience.curve import Curve, curve_of
from engagecut.streaming.audience.noise import Noise, measure_noise
from engagecut.streaming.audience.stretch import Kind, Stretch, window_sums
from engagecut.streaming.audience.trend import trend_of
from engagecut.streaming.audience.viewers import Audience

MIN_VIEWERS = 3
RISK = 0.025
"""The chance of any false dip in a whole video, and as much again of any false peak."""
MIN_CHANGE = 0.04
"""A large audience proves changes that nobody would edit for."""

_WIDTHS_S = (4, 6, 8, 12, 18, 27, 40, 60, 90, 135, 200)
_DRIFT_S = 241
_MIN_AGREEMENT = 2.0
_JOIN_S = 2.0
_SIGNS: dict[Kind, int] = {"dip": -1, "peak": 1}

_Span = tuple[float, float, float]
"""Start, end and strength."""


def find_dips(audience: Audience, deviations: NDArray[np.float32], curve: Curve) -> list[Stretch]:
    """Dips and peaks. Seconds that fewer than `MIN_VIEWERS` were seen watching are not judged."""
    judged = curve.viewers >= MIN_VIEWERS
    drift_s = max(_DRIFT_S, int(judged.sum()) // 5) | 1
    widths = [width for width in _WIDTHS_S if width <= min(judged.sum(), drift_s) / 2.5]
    if not widths:
        return []
    noise = measure_noise(residuals_of(deviations, curve), widths, drift_s)

    def search(trend: NDArray[np.float64]) -> list[tuple[Kind, _Span]]:
        change, weight = np.where(judged, curve.mean - trend, 0), np.sqrt(curve.viewers)
        return [
            (kind, span)
            for kind, sign in _SIGNS.items()
            for span in _join(_search(sign * change, weight, widths, noise, noise.threshold(kind, RISK)))
        ]

    spans, calm = search(trend := trend_of(curve.mean, judged, drift_s)), judged.copy()
    # Even a median leans towards a long dip, and what is ordinary then looks like a peak. So look again.
    for _, span in sorted(spans, key=lambda each: -each[1][2]):
        if calm.sum() - calm[_seconds(span)].sum() > judged.sum() / 2:
            calm[_seconds(span)] = False
    if spans:
        spans = search(trend := trend_of(curve.mean, calm, drift_s))

    found = []
    for kind, span in spans:
        own = deviations[:, _seconds(span)] - trend[_seconds(span)]
        own = np.nanmean(own[~np.isnan(own).all(axis=1)], axis=1)
        if _shared(_SIGNS[kind] * own):
            found.append(_describe(kind, span, own, noise, audience))
    return found


def residuals_of(deviations: NDArray[np.float32], curve: Curve) -> NDArray[np.float32]:
    """What is each viewer's own, rescaled for having been part of the mean that was taken out."""
    count = np.where(curve.viewers >= MIN_VIEWERS, curve.viewers, np.nan)
    return (deviations - curve.mean.astype(np.float32)) * np.sqrt(count / (count - 1)).astype(np.float32)


def _seconds(span: _Span) -> slice:
    return slice(round(span[0]), max(round(span[1]), round(span[0]) + 1))


def _search(
    change: NDArray[np.float64],
    weight: NDArray[np.float64],
    widths: list[int],
    noise: Noise,
    threshold: float,
) -> Iterator[_Span]:
    """Takes out the strongest rise before it looks again, so that its flanks do not count as more."""
    rest = change.copy()
    while True:
        best = (threshold, 0, 0)
        scans = zip(
            widths,
            noise.deviations,
            window_sums(rest, widths),
            window_sums(rest * weight, widths),
            strict=True,
        )
        for width, deviation, plain, weighted in scans:
            strengths = np.where(plain >= MIN_CHANGE * width, weighted / deviation, 0)
            start = int(strengths.argmax())
            if strengths[start] > best[0]:  # Viewers who agree exactly make the threshold 0.
                best = (float(strengths[start]), start, start + width)
        strength, start, end = best
        if start == end:
            return
        start_s, end_s = _edges(rest, start, end)
        yield start_s, end_s, strength
        rest[max(0, round(start_s) - 1) : round(end_s) + 1] = 0


def _join(spans: Iterable[_Span]) -> list[_Span]:
    joined: list[_Span] = []
    for start_s, end_s, strength in sorted(spans):
        if joined and start_s <= joined[-1][1] + _JOIN_S:
            joined[-1] = (joined[-1][0], max(end_s, joined[-1][1]), max(strength, joined[-1][2]))
        else:
            joined.append((start_s, end_s, strength))
    return joined


def _edges(change: NDArray[np.float64], start: int, end: int) -> tuple[float, float]:
    """Where the change crosses half its depth, between the seconds' centres."""
    depth = max(np.median(change[start:end]), change[start:end].mean())
    over = change - depth / 2
    totals = np.cumulative_sum(over, include_initial=True)
    middle = start + int(np.argmax(over[start:end]))
    first, last = max(0, 2 * start - end), min(len(over), 2 * end - start)
    start = first + int(np.argmin(totals[first : middle + 1]))
    end = middle + 1 + int(np.argmax(totals[middle + 1 : last + 1]))
    return _crossing(over, start), _crossing(over, end)


def _crossing(over: NDArray[np.float64], edge: int) -> float:
    if 0 < edge < len(over) and over[edge - 1] * over[edge] < 0:
        return float(edge - 0.5 + over[edge - 1] / (over[edge - 1] - over[edge]))
    return float(edge)


def _shared(changes: NDArray[np.float64]) -> bool:
    """One viewer who answers the door is no dip, however far their score falls."""
    if len(changes) < MIN_VIEWERS:
        return False
    return bool(changes.mean() >= _MIN_AGREEMENT * changes.std(ddof=1) / np.sqrt(len(changes)))


def _describe(
    kind: Kind, span: _Span, changes: NDArray[np.float64], noise: Noise, audience: Audience
) -> Stretch:
    start_s, end_s, part = span[0], min(span[1], audience.duration_s), _seconds(span)
    overall = curve_of(changes[:, None].astype(np.float32))
    change, margin = float(overall.mean[0]), float(overall.margin[0])
    agreeing = int((changes * change > 0).sum())
    replays, absent = (int(each[:, part].any(axis=1).sum()) for each in (audience.replayed, audience.absent))
    summary = (
        f"{agreeing} of {len(changes)} viewers were {'below' if kind == 'dip' else 'above'} their own level "
        f"for {end_s - start_s:.0f} s, by {abs(change):.2f} ± {margin:.2f} on average."
    )
    summary += f" {replays} watched it again." if replays else ""
    summary += f" {absent} left the camera’s view." if absent else ""
    figures = {
        "change": round(change, 3),
        "interval": [round(change - margin, 3), round(change + margin, 3)],
        "viewers": len(changes),
        "agreeing": agreeing,
        "replays": replays,
        "absent": absent,
        "p_value": round(noise.chance(kind, span[2]), 4),
    }
    weight = abs(change) * (end_s - start_s)
    return Stretch(
        kind=kind,
        start_s=start_s,
        end_s=end_s,
        weight=weight,
        source="scores",
        summary=summary,
        figures=figures,
    )
