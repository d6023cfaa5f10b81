"""Simulated viewers of two cuts: the second lacks a dip that the first has from 40.4 to 50.7 s."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from engagecut.reports.shared import Shared
from engagecut.streaming.audience.viewers import Audience

SHARED = [Shared(0, 0, 40.4), Shared(50.7, 40.4, 69.3)]


def audience(rng, material, viewers):
    """Levels differ between people by 0.08. Noise has a deviation of 0.12, and is a 6 s moving average."""
    noise = uniform_filter1d(rng.normal(0, 0.12 * 6**0.5, (viewers, len(material))), 6, mode="wrap")
    scores = (rng.normal(0.6, 0.08, (viewers, 1)) + material + noise).astype(np.float32)
    never = np.zeros(scores.shape, bool)
    return Audience(scores, never, never, np.full(viewers, np.nan), len(material))


def screenings(rng, viewers=12, lift=0.0, lift_after_cut=0.0):
    def material(time_s):
        return 0.15 * np.sin(time_s / 9) - 0.4 * ((time_s > 40.4) & (time_s < 50.7))

    first_s, second_s = np.arange(120) + 0.5, np.arange(110) + 0.5
    second = material(second_s + 10.3 * (second_s > 40.4)) + lift
    second += lift_after_cut * ((second_s > 40.4) & (second_s < 51))
    return audience(rng, material(first_s), viewers), audience(rng, second, viewers)
