"""The series that the Review page draws."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from engagecut.reports.comparison import Comparison, Shared, compare_cuts
from engagecut.store.screenings import Screening
from engagecut.streaming.audience.curve import Curve, curve_of, deviations
from engagecut.streaming.audience.dips import MIN_VIEWERS
from engagecut.streaming.audience.fold import load_audience
from engagecut.streaming.audience.viewers import Audience

_MOST_POINTS = 3600


def overview(connection: Connection, screening: Screening) -> dict[str, Any]:
    """Each series has a value for every `step_s`, or None where it is unknown."""
    series = series_of(load_audience(connection, screening.id, screening.duration_s))
    step_s = math.ceil(len(series["mean"]) / _MOST_POINTS)
    return {"step_s": step_s, **{name: _thinned(values, step_s) for name, values in series.items()}}


def series_of(audience: Audience) -> dict[str, NDArray[Any]]:
    curve, left_s = curve_of(deviations(audience)), audience.left_s[~np.isnan(audience.left_s)]
    return {
        "mean": curve.mean,
        "margin": _margin(curve),
        "viewers": curve.viewers,
        "replays": audience.replayed.sum(axis=0),
        "absent": audience.absent.sum(axis=0),
        "left": np.cumsum(np.bincount(left_s.astype(int), minlength=len(curve.mean))),
    }


def compare_screenings(connection: Connection, first: Screening, second: Screening) -> Comparison:
    audiences = [load_audience(connection, each.id, each.duration_s) for each in (first, second)]
    return compare_cuts(audiences[0], audiences[1], [Shared(*each) for each in second.recut_shared])


def comparison_rows(comparison: Comparison) -> list[dict[str, Any]]:
    """Both cuts' curves on the second's time, for a chart."""
    step = max(1, math.ceil(len(comparison.seconds) / _MOST_POINTS * 4))
    return [
        {"cut": name, "second": second, "mean": mean, "margin": margin}
        for name, curve in (("First cut", comparison.first), ("New cut", comparison.second))
        if len(comparison.seconds)
        for second, mean, margin in zip(
            *(_thinned(each, step) for each in (comparison.seconds, curve.mean, _margin(curve))), strict=True
        )
    ]


def _margin(curve: Curve) -> NDArray[np.float64]:
    return np.where(curve.viewers >= MIN_VIEWERS, curve.margin, np.nan)


def _thinned(values: NDArray[Any], step: int) -> list[float | None]:
    means = np.add.reduceat(values.astype(float), starts := np.arange(0, len(values), step))
    means /= np.diff(starts, append=len(values))
    return [None if math.isnan(value) else round(value, 3) for value in means.tolist()]
