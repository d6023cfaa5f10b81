"""Ready-made moves, in the same form as those read from a video."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from engagecut.editors.camera.geometry import CHANNELS, PAN, ROLL, TILT, ZOOM, Floats
from engagecut.editors.camera.move import Move

_RATE = Fraction(30)
_FRAMES = 120


class _Preset(NamedTuple):
    channel: int
    amount: float
    start: float = 0.0
    end: float = 1.0
    """As shares of the length."""
    shaky: bool = False


PRESETS = {
    "push-in": _Preset(ZOOM, np.log(1.25)),
    "pull-out": _Preset(ZOOM, -np.log(1.25)),
    "pan-left": _Preset(PAN, -0.25),
    "pan-right": _Preset(PAN, 0.25),
    "tilt-up": _Preset(TILT, -0.2 * 9 / 16),
    "tilt-down": _Preset(TILT, 0.2 * 9 / 16),
    "punch-in": _Preset(ZOOM, np.log(1.3), 0.2, 0.27),
    "handheld": _Preset(ZOOM, 0, shaky=True),
}
PRESETS["pan"] = PRESETS["pan-right"]


def preset(name: str) -> Move:
    """Four seconds long."""
    channel, amount, start, end, shaky = PRESETS[name]
    path = np.zeros((_FRAMES, CHANNELS))
    path[:, channel] = amount * ease((np.linspace(0, 1, _FRAMES) - start) / (end - start))
    return Move(path, _hands() * shaky, _RATE, 16 / 9)


def ease(share: Floats) -> Floats:
    """From 0 to 1, starting and ending at rest."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def _hands() -> Floats:
    """Sway with a little tremor. Cosines are at rest at both ends, where the shake turns round to repeat."""
    waves = np.arange(2, 41)
    weights = np.random.default_rng(4).normal(size=(len(waves), 3)) / (1 + (waves[:, None] / 7) ** 2)
    sway = np.cos(np.outer(np.linspace(0, np.pi, _FRAMES), waves)) @ weights
    shake = np.zeros((_FRAMES, CHANNELS))
    shake[:, [PAN, TILT, ROLL]] = sway / sway.std(axis=0) * [0.004, 0.003, 0.003]
    return shake
