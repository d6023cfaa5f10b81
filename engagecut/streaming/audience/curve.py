"""The audience curve: how far viewers are above or below their own level, second by second."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from engagecut.streaming.audience.viewers import Audience


@dataclass(frozen=True)
class Curve:
    """One value for each second of the video. NaN where too few were seen to say."""

    mean: NDArray[np.float64]
    margin: NDArray[np.float64]
    """Half the width of the 95% interval of that second alone."""
    viewers: NDArray[np.intp]


def deviations(audience: Audience) -> NDArray[np.float32]:
    """Each viewer's scores less their own mean, so that a lively face and a still one weigh alike."""
    seen = ~np.isnan(audience.scores)
    sums = audience.scores.sum(axis=1, where=seen, keepdims=True)
    return audience.scores - (sums / np.maximum(seen.sum(axis=1, keepdims=True), 1)).astype(np.float32)


def curve_of(values: NDArray[np.float32]) -> Curve:
    """Averages `deviations` over the viewers."""
    seen = ~np.isnan(values)
    viewers = seen.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = values.sum(axis=0, where=seen, dtype=float) / viewers
        squares = np.square(values - mean.astype(np.float32)).sum(axis=0, where=seen, dtype=float)
        error = np.sqrt(squares / (viewers - 1) / viewers)
    counts, which = np.unique(viewers, return_inverse=True)
    return Curve(mean, stdtrit(counts - 1, 0.975)[which] * error, viewers)
