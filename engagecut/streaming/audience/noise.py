"""What the curve would do by chance: the viewers' own wandering, slid out of step with each other.

Sliding keeps each viewer's rhythm, gaps and sudden glances, and taking the extreme of each slid curve
allows for every place and width tested (Westfall and Young's max-T).
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from engagecut.streaming.audience.stretch import window_sums

DRAWS = 400
_SAMPLED_VIEWERS = 32
_LEAST_DEVIATION = 0.002


@dataclass(frozen=True)
class Noise:
    deviations: list[float]
    """For each width, of the sum over a window of the curve times the root of its viewer count."""
    extremes: dict[str, NDArray[np.float32]]
    """For "dip" and "peak", the strongest window of each draw, in those deviations."""

    def threshold(self, kind: str, risk: float) -> float:
        return float(np.quantile(self.extremes[kind], 1 - risk, method="higher"))

    def chance(self, kind: str, strength: float) -> float:
        return float(((self.extremes[kind] >= strength).sum() + 1) / (DRAWS + 1))


def measure_noise(residuals: NDArray[np.float32], widths: list[int], drift_s: int) -> Noise:
    """`residuals` are viewers by seconds: each viewer less the curve, NaN where unseen."""
    seen = ~np.isnan(residuals)
    length = residuals.shape[1]
    # The shape of the noise is known well from a few dozen viewers; its size comes from all of them.
    by_length = np.argsort(-seen.sum(axis=1), kind="stable")[: seen.any(axis=1).sum()]
    picks = np.linspace(0, len(by_length) - 1, min(len(by_length), _SAMPLED_VIEWERS)).astype(int)
    rows = by_length[picks]
    random = np.random.default_rng(0)
    draws = np.zeros((DRAWS, length), np.float32)
    for row in rows:
        values = residuals[row, seen[row]]
        slides = sliding_window_view(np.resize(values - values.mean(), len(values) + length), length)
        np.add(draws, slides[random.integers(len(values), size=DRAWS)], out=draws, where=seen[row])
    counts = seen[rows].sum(axis=0)
    power, sampled_power = (
        np.square(part).mean(where=~np.isnan(part)) for part in (residuals, residuals[rows])
    )
    draws *= np.sqrt(power / max(sampled_power, 1e-12) / np.maximum(counts, 1)).astype(np.float32)
    draws = draws[:, counts > 0]
    if draws.shape[1] > drift_s:
        draws -= uniform_filter1d(draws, drift_s, axis=1)

    # Few viewers or few seconds show too little of the tails. These allowances were fitted on simulations.
    caution = 1 + 0.7 / len(rows) ** 2 + min(0.25, (17 / draws.shape[1]) ** 2)
    deviations = []
    lowest, highest = np.zeros((2, DRAWS), np.float32)
    fitting = [min(width, draws.shape[1]) for width in widths]
    for width, sums in zip(fitting, window_sums(draws, fitting), strict=True):
        # Taking out a level estimated from the same seconds makes wide windows look calmer than they are.
        restored = (1 - min(width / draws.shape[1], 0.5)) ** -0.5
        spread = max(float(sums[:, :: max(1, width // 2)].std()), _LEAST_DEVIATION * width**0.5)
        deviations.append(spread * restored * caution)
        lowest = np.maximum(lowest, -sums.min(axis=1) / spread)
        highest = np.maximum(highest, sums.max(axis=1) / spread)
    return Noise(deviations, {"dip": lowest, "peak": highest})
