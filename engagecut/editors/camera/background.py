"""Tells the background's points from a subject's, and fits homographies to them."""

import numpy as np

from engagecut.editors.camera.geometry import Floats, corners, project

_GUESSES = 96
LOOSE = 2e-4
"""How firmly perspective and stretch are held at rest: just enough to steady a one-sided fit."""


def fit(points: Floats, targets: Floats, weights: Floats, stiffness: float = LOOSE) -> Floats:
    """Weighted least-squares homographies from `points` to `targets`. Leading axes are a batch.

    A large `stiffness` allows only shift, zoom and roll.
    """
    x, y = np.moveaxis(points, -1, 0)
    u, v = np.moveaxis(np.broadcast_to(targets, points.shape), -1, 0)
    one, zero = np.ones_like(x), np.zeros_like(x)
    across = np.stack([one, zero, x, -y, -x * u, -y * u, x, y, u - x], axis=-1)
    down = np.stack([zero, one, y, x, -x * v, -y * v, -y, x, v - y], axis=-1)
    rows = np.concatenate([across, down], axis=-2)
    weights = np.concatenate([weights, weights], axis=-1) / weights.sum(axis=-1, keepdims=True)
    normal = np.swapaxes(rows * weights[..., None], -1, -2) @ rows
    ridge = np.diag([1e-12] * 4 + [stiffness / 10] * 2 + [stiffness] * 2)
    solution = np.linalg.solve(normal[..., :8, :8] + ridge, normal[..., :8, 8:])[..., 0]
    dx, dy, grow, roll, keystone_x, keystone_y, stretch, shear = np.moveaxis(solution, -1, 0)
    entries = [
        grow + stretch,
        shear - roll,
        dx,
        shear + roll,
        grow - stretch,
        dy,
        keystone_x,
        keystone_y,
        0 * dx,
    ]
    return np.eye(3) + np.stack(entries, axis=-1).reshape(*dx.shape, 3, 3)


def misses(homographies: Floats, points: Floats, targets: Floats) -> Floats:
    return np.linalg.norm(project(homographies, points) - targets, axis=-1)


def find_background(first: Floats, last: Floats, trust: Floats, aspect: float, pixel: float) -> Floats:
    """A weight from 0 to 1 for each point: how well it moves with the largest, most outlying rigid part.

    `trust` is lower for points that were not background before. `pixel` is one pixel in our units.
    """
    random = np.random.default_rng(0)
    outlying = np.abs(last / corners(aspect)[2]).max(axis=1)
    votes = trust * (0.4 + outlying)
    guesses = []
    for count, stiffness in ((2, 1e3), (5, LOOSE)):
        picks = random.choice(len(first), (_GUESSES, count), p=votes / votes.sum())
        guesses.append(fit(last[picks], first[picks], np.ones(picks.shape), stiffness))
    # Tracking drifts by a little of the distance covered.
    tolerance = 0.6 * pixel + 0.015 * np.median(np.linalg.norm(last - first, axis=1))

    def agreement(homographies: Floats, tolerance: float) -> Floats:
        return np.maximum(0, 1 - (misses(homographies, last, first) / (2 * tolerance)) ** 2) ** 2 + 1e-9

    def support(weights: Floats) -> Floats:
        total = weights @ votes
        share = weights * votes / total[:, None]
        spread = np.maximum(share @ last**2 - (share @ last) ** 2, 0)
        return total * spread.prod(axis=1) ** 0.25

    weights = agreement(np.vstack(guesses), tolerance)
    weights = weights[np.argsort(-support(weights))[:4]]
    for _ in range(3):
        weights = agreement(fit(np.broadcast_to(last, (4, *last.shape)), first, weights), tolerance)
    best = weights[support(weights).argmax()]
    # On clean footage a tighter bound also drops a subject that barely moves.
    for _ in range(3):
        homography = fit(last, first, best)
        typical = np.average(misses(homography, last, first), weights=best)
        best = agreement(homography, float(np.clip(2 * typical, 0.1 * pixel, tolerance)))
    return best


def reaches_edges(points: Floats, aspect: float) -> bool:
    """False for a person before a blank wall: points in the middle and along the bottom, and none beside."""
    across, down = (points / corners(aspect)[2]).T
    beside = (np.abs(across) > 0.7) & (down < 0.5)
    return bool(beside.sum() >= 4 or (np.ptp(across) > 1.5 and np.ptp(down) < 1 and len(points) >= 30))
