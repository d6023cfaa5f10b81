"""Simulated viewers, for the demo and for measuring how often the evidence is right."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engagecut.streaming.audience.stretch import window_sums
from engagecut.streaming.audience.viewers import PLAYED, Viewing

_RHYTHM_S = 6


def simulate_scores(
    viewers: int,
    seconds: int,
    changes: Sequence[tuple[int, int, float]] = (),
    noise: float = 0.12,
    seed: int = 0,
) -> NDArray[np.float64]:
    """Viewers by seconds: a level of their own, moving-average noise, and each (start, end, change)."""
    random = np.random.default_rng(seed)
    (wander,) = window_sums(random.normal(size=(viewers, seconds + _RHYTHM_S - 1)), [_RHYTHM_S])
    scores = random.uniform(0.5, 0.7, (viewers, 1)) + wander * noise / np.sqrt(_RHYTHM_S)
    for start, end, change in changes:
        scores[:, start:end] += change
    return scores.clip(0, 1)


def straight_through(scores: NDArray[np.float64]) -> Viewing:
    """One viewer who plays from the start, and stops where their scores do."""
    played = np.zeros(len(scores), PLAYED)
    played["media_second"], played["media_rate"], played["score"] = np.arange(len(scores)), 1, scores
    return Viewing(played)
