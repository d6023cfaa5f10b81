"""Fits the strengths of a given set of operations to the pixels, by Levenberg-Marquardt."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.reverse.samples import ORDER, SMEAR, Samples, Strengths

SIZES = {SMEAR: 1} | {name: operation.size for name, operation in OPERATIONS.items()}
# Sharpening may go below 0 here, to soak up the softness of a resized copy.
_LIMITS = {name: (op.low, op.high) for name, op in OPERATIONS.items()} | {
    SMEAR: (-1, 3),
    "sharpen": (-0.5, 3),
}
_OUTLIER = 16
_ROUNDING = (0.4 / 255) ** 2
_EVIDENCE = 1500  # Neighbouring errors go together, so a picture is worth only this many independent values.


@dataclass(frozen=True)
class Linear:
    """The cost near some strengths, as a quadratic in the change of each operation's numbers."""

    columns: dict[str, range]
    values: Pixels
    curvature: Pixels
    slope: Pixels
    cost: float


def zeros(name: str) -> Pixels:
    return np.zeros(SIZES[name])


def cost(samples: Samples, strengths: Strengths, noise: float) -> float:
    """The mean squared error. Beyond `noise`, errors count less: a retouched spot is not a grade."""
    squares = ((samples.predict(strengths) - samples.edited) ** 2).mean(axis=0)
    error = float(np.mean(2 * squares / (1 + np.sqrt(1 + squares / (_OUTLIER * noise)))))
    doubt = sum(float(values @ _stiffness(name) @ values) for name, values in strengths.items())
    return error + noise * doubt + _ROUNDING


def noise_of(samples: Samples, strengths: Strengths) -> float:
    """The typical pixel's squared error."""
    return float(np.median(((samples.predict(strengths) - samples.edited) ** 2).mean(axis=0))) + _ROUNDING


def linearise(samples: Samples, strengths: Strengths, noise: float) -> Linear:
    """By finite differences: each nudged variant joins a batch that passes through the later operations."""
    rgb = samples.source[:, None]
    columns: dict[str, range] = {}
    nudges = []
    for name in (name for name in ORDER if name in strengths):
        values, nudge = strengths[name], 0.2 if name == "hue" else 0.002
        columns[name] = range(rgb.shape[1] - 1, rgb.shape[1] - 1 + len(values))
        nudges += [nudge] * len(values)
        variants = [samples.step(name, values + change, rgb[:, :1]) for change in nudge * np.eye(len(values))]
        rgb = np.concatenate([samples.step(name, values, rgb), *variants], axis=1)
    rgb = rgb.clip(0, 1)
    error = rgb[:, 0] - samples.edited
    weights = (1 + (error**2).mean(axis=0) / (_OUTLIER * noise)) ** -0.25 / error.size**0.5
    jacobian = ((rgb[:, 1:] - rgb[:, :1]) * weights).swapaxes(0, 1).reshape(len(nudges), -1)
    jacobian = jacobian / np.array(nudges)[:, None]
    curvature, slope = jacobian @ jacobian.T, jacobian @ (error * weights).ravel()
    for name, span in columns.items():
        block = slice(span.start, span.stop)
        curvature[block, block] += noise * _stiffness(name)
        slope[block] += noise * _stiffness(name) @ strengths[name]
    values = np.concatenate([strengths[name] for name in columns])
    return Linear(columns, values, curvature, slope, cost(samples, strengths, noise))


def within_limits(name: str, values: Pixels) -> Pixels:
    return values.clip(*_LIMITS[name])


def solve(samples: Samples, strengths: Strengths, noise: float | None = None, rounds: int = 8) -> Strengths:
    """Without `noise`, it is estimated afresh each round."""
    damping = 1e-4
    for _ in range(rounds):
        level = noise or noise_of(samples, strengths)
        near = linearise(samples, strengths, level)
        limits = np.array([_LIMITS[name] for name, span in near.columns.items() for _ in span])
        stuck = near.values == np.where(near.slope > 0, limits[:, 0], limits[:, 1])
        for _ in range(6):
            brake = np.diag(damping * np.diag(near.curvature) + 1e6 * stuck)
            values = near.values - np.linalg.solve(near.curvature + brake, near.slope)
            tried = {name: within_limits(name, values[span]) for name, span in near.columns.items()}
            reached = cost(samples, tried, level)
            if reached < near.cost:
                strengths, damping = tried, damping / 5
                break
            damping *= 10
        if reached > near.cost * 0.99:
            break
    return strengths


@cache
def _stiffness(name: str) -> Pixels:
    """A prior: small numbers and smooth curves. It decides what happens to colours that the pair lacks."""
    size = SIZES[name]
    if "curve" in name:
        channels = len(OPERATIONS[name].fields)
        bend = np.diff(np.eye(size // channels), 2, axis=0)
        scale = 1 if name == "saturation_curves" else 0.15
        return (25 * np.kron(np.eye(channels), bend.T @ bend) + np.eye(size)) / scale**2 / _EVIDENCE
    return np.eye(size) / {"hue": 90, "colour_bands": 0.2}.get(name, 1.5) ** 2 / _EVIDENCE
