"""Moves viewers' seconds from their own clocks onto the video's, one column for each second of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

PLAYED = np.dtype([("media_second", "<f4"), ("media_rate", "<f2"), ("score", "<f2"), ("absent", "?")])
"""A second in which the video played. `score` is NaN where the viewer was not seen."""

MAX_RATE = 16.0
"""The fastest that browsers play."""
_ENOUGH_S = 0.3


@dataclass(frozen=True)
class Viewing:
    """What one viewer watched, in the order that they watched it."""

    played: NDArray[np.void]
    ended: bool = True


@dataclass(frozen=True)
class Audience:
    """Arrays have a row for each viewer and a column for each second of the video."""

    scores: NDArray[np.float32]
    """From the first time that the viewer was seen watching that second, else NaN."""
    replayed: NDArray[np.bool_]
    absent: NDArray[np.bool_]
    """The video played, and the viewer was out of the picture."""
    left_s: NDArray[np.float64]
    """For each viewer, how far they got before leaving early. NaN if they finished or are still watching."""
    duration_s: float


def gather(viewings: Sequence[Viewing], duration_s: float) -> Audience:
    """Those who never started the video are left out."""
    viewings = [viewing for viewing in viewings if len(viewing.played)]
    shape = (len(viewings), max(1, math.ceil(duration_s)))
    scores = np.full(shape, np.nan, np.float32)
    replayed, absent = np.zeros(shape, bool), np.zeros(shape, bool)
    left_s = np.full(len(viewings), np.nan)
    for row, viewing in enumerate(viewings):
        played = viewing.played
        start = played["media_second"].astype(float)
        end = start + played["media_rate"]
        source, column, share = _pieces(start, end, shape[1])
        replayed[row] = np.bincount(column, share, shape[1]) > 1.5
        absent[row] = np.bincount(column, share * played["absent"][source], shape[1]) > 0.5
        _first_viewing(played["score"].astype(float)[source], column, share, scores[row])
        if viewing.ended and end.max() < duration_s - max(2.0, 0.02 * duration_s):
            left_s[row] = end.max()
    return Audience(scores, replayed, absent, left_s, duration_s)


def _pieces(
    start: NDArray[np.float64], end: NDArray[np.float64], columns: int
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
    """Splits stretches at whole seconds. Gives each piece's stretch, column and length, in column order."""
    first = start.astype(np.intp)
    counts = np.maximum(np.minimum(np.ceil(end), columns).astype(np.intp) - first, 0)
    source = np.repeat(np.arange(len(start)), counts)
    column = np.arange(len(source)) + (first - np.cumsum(counts) + counts)[source]
    order = np.argsort(column, kind="stable")
    source, column = source[order], column[order]
    return source, column, np.minimum(end[source], column + 1) - np.maximum(start[source], column)


def _first_viewing(
    score: NDArray[np.float64], column: NDArray[np.intp], share: NDArray[np.float64], out: NDArray[np.float32]
) -> None:
    seen = ~np.isnan(score)
    share = share * seen
    totals = np.bincount(column, share, len(out))
    earlier = np.cumsum(share) - share - (np.cumsum(totals) - totals)[column]
    # A second of video holds one second of watching, and whatever comes later is a replay.
    weight = np.minimum(np.maximum(1 - earlier, 0), share)
    sums = np.bincount(column, weight * np.where(seen, score, 0), len(out))
    np.divide(sums, np.minimum(totals, 1), out=out, where=totals >= _ENOUGH_S, casting="unsafe")
