"""The network's first guess at an edit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.reverse.features import FEATURE_PIXELS, pair_features, text_features
from engagecut.editors.grading.reverse.generate import PUSH
from engagecut.editors.grading.reverse.samples import Samples, Strengths
from engagecut.editors.grading.reverse.solve import within_limits
from engagecut.errors import EngagecutError
from engagecut.files import require_file
from engagecut.models.runtime import load_onnx

WEIGHTS = Path(__file__).with_name("reverse.onnx")
_SHIFTS = ("tone_curve", "colour_curves")
OWNERS = np.repeat(np.arange(len(OPERATIONS)), [operation.size for operation in OPERATIONS.values()])
"""The operation of each of the network's strengths."""
UNITS = np.array([PUSH[name][1] if name in PUSH else 0.1 if name in _SHIFTS else 0.4 for name in OPERATIONS])[
    OWNERS
]
"""What an output of 1 stands for."""


@dataclass(frozen=True)
class Guess:
    strengths: Strengths
    belief: dict[str, float]


def first_guess(samples: Samples, text: str = "", weights: Path = WEIGHTS) -> Guess:
    features = np.concatenate([pair_features(samples.pick(slice(FEATURE_PIXELS))), text_features(text)])
    require_file(weights)
    try:
        (logits,), (outputs,), _ = load_onnx(weights)(features[None])
    except (RuntimeError, ValueError) as error:
        raise EngagecutError(f"{weights.name} is not a network from `engagecut train reverse`.") from error
    values = outputs * UNITS
    return Guess(
        {
            name: within_limits(name, values[i == OWNERS])
            for i, name in enumerate(OPERATIONS)
            if logits[i] > 0
        },
        dict(zip(OPERATIONS, (0.5 + 0.5 * np.tanh(logits / 2)).tolist(), strict=True)),
    )
