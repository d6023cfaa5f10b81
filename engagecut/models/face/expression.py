"""How expressive a face is, from the 52 expression weights. It says nothing of which emotion."""

import numpy as np

from engagecut.models.face.canvas import Floats

# The weights' places, the level that a resting face stays under, and the level of a full expression.
_MOVES = (
    ([44, 45], 0.10, 0.80),  # smile
    ([30, 31], 0.12, 0.50),  # lip corners down
    ([46, 47], 0.15, 0.60),  # lips stretched
    ([48, 49], 0.15, 0.80),  # upper lip raised
    ([1, 2], 0.45, 0.85),  # brows lowered
    ([3], 0.50, 0.95),  # inner brows raised
    ([21, 22], 0.30, 0.80),  # eyes wide
)


def intensity(weights: Floats) -> float:
    """From 0 at rest to 1: the strongest move."""
    strongest = max((weights[places].mean() - rest) / (full - rest) for places, rest, full in _MOVES)
    return float(np.clip(strongest, 0, 1))
