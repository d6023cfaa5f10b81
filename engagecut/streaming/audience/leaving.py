"""Finds where more viewers stop watching than this video's own rate of leaving explains."""

import numpy as np
from scipy.special import bdtrc

from engagecut.streaming.audience.stretch import LEAVING_WEIGHT, Stretch, strongest_windows, window_sums
from engagecut.streaming.audience.viewers import Audience

RISK = 0.01
_WIDTHS_S = (3, 6, 12, 24)
_MIN_LEAVERS = 3
_MIN_SHARE = 0.05
_OVER_RECENT_RATE = 3.0
_DECIDING_S = 3.0
"""What made them leave came a little earlier."""


def find_leaving(audience: Audience) -> list[Stretch]:
    """The opening is not judged, since every video loses viewers there."""
    length = audience.scores.shape[1]
    opening = round(max(5, 0.05 * length))
    left_s = audience.left_s[audience.left_s >= opening]
    widths = [width for width in _WIDTHS_S if width <= (length - opening) / 3]
    if len(left_s) < _MIN_LEAVERS or not widths:
        return []
    leavers = np.bincount(left_s.astype(int), minlength=length)[opening:]
    watching = len(left_s) + np.isnan(audience.left_s).sum() - np.cumsum(leavers) + leavers
    strengths = []
    counts, exposures = window_sums(leavers, widths), window_sums(watching / watching.sum(), widths)
    for width, inside, exposure in zip(widths, counts, exposures, strict=True):
        places = 2 * len(leavers) / width * len(widths)
        chance = bdtrc(inside - 1, len(left_s), np.minimum(exposure, 1)) * places
        strengths.append(-np.log(np.maximum(chance, 1e-300)))

    found = []
    for start, end, strength in strongest_windows(strengths, widths, -np.log(RISK)):
        count, present = int(leavers[start:end].sum()), int(watching[start])
        recent = slice(max(0, start - 5 * (end - start)), start)
        # Leaving slows as a video goes on, so a window must also beat the stretch just before it.
        expected = (
            leavers[recent].sum() / watching[recent].sum() * watching[start:end].sum() if start else np.inf
        )
        nobody_went_on = count == present
        if nobody_went_on or count < max(_MIN_LEAVERS, _MIN_SHARE * present, _OVER_RECENT_RATE * expected):
            continue
        times_s = left_s[(left_s >= opening + start) & (left_s < opening + end)]
        found.append(
            Stretch(
                kind="dip",
                start_s=times_s.min() - _DECIDING_S,
                end_s=times_s.max(),
                weight=LEAVING_WEIGHT * count / present,
                source="leaving",
                summary=f"{count} of the {present} viewers who got this far stopped watching here.",
                figures={
                    "left": count,
                    "viewers": present,
                    "p_value": round(max(np.exp(-strength), 1e-4), 4),
                },
            )
        )
    return found
