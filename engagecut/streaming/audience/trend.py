"""The slow drift of an audience, such as tiring, that a dip must stand out from."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

_MOST_POINTS = 200


def trend_of(curve: NDArray[np.float64], usable: NDArray[np.bool_], window_s: int) -> NDArray[np.float64]:
    """A line, plus a running median of what the line leaves. Medians keep short changes out of it."""
    seconds, known = np.arange(len(curve)), np.flatnonzero(usable)
    line = _slope(known, curve[known]) * seconds
    rest = (curve - line)[known]
    if len(known) <= window_s:
        return line + np.median(rest)
    return line + np.interp(seconds, known, median_filter(rest, window_s, mode="reflect"))


def _slope(seconds: NDArray[np.intp], values: NDArray[np.float64]) -> float:
    """Siegel's repeated median. A dip near one end tilts it, so it has to fit better than no slope does."""
    starts = np.linspace(0, len(seconds), min(len(seconds), _MOST_POINTS), endpoint=False).astype(int)
    x, y = (np.add.reduceat(each, starts) / np.diff(starts, append=len(each)) for each in (seconds, values))
    others = ~np.eye(len(x), dtype=bool)
    slopes = (y[:, None] - y)[others] / (x[:, None] - x)[others]
    slope = float(np.median(np.median(slopes.reshape(len(x), -1), axis=1)))
    return min(0.0, slope, key=lambda each: _shortest_half(y - each * x))


def _shortest_half(values: NDArray[np.float64]) -> float:
    ordered, half = np.sort(values), len(values) // 2
    return float((ordered[half:] - ordered[: len(values) - half]).min())
