"""The synthetic inputs that the samples were made from, and that the tests give them again."""

from itertools import accumulate
from pathlib import Path

import numpy as np

from engagecut.demo.film import SECONDS, SHOTS
from engagecut.streaming.audience.simulate import simulate_scores

V1 = Path(__file__).with_name("v1")
PASSWORD = "the sample's password"
OPEN_CALL, ENDED_CALL, ERASED_CALL = "a" * 32, "b" * 32, "e" * 32
AT = 1_790_000_000.0


def picture(seed):
    """Coloured waves, with no random numbers, so that no library's upgrade changes them."""
    y, x = np.mgrid[:240, :320] / 40
    waves = [np.sin((1 + c / 3) * x + seed + c) * np.cos((1.7 - c / 2) * y + seed * c) for c in range(3)]
    detail = 14 * np.sign(np.sin(5 * x + seed) * np.sin(4 * y))
    return (120 + 85 * np.stack(waves, -1) + detail[..., None]).astype(np.uint8)


def viewer_scores():
    ends = accumulate(shot.seconds for shot in SHOTS)
    changes = [(end - shot.seconds, end, shot.reaction) for shot, end in zip(SHOTS, ends, strict=True)]
    return simulate_scores(8, SECONDS, changes, noise=0.05).round(2)
