"""From followed points to the camera's steps, a few legs at a time so that memory stays flat."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from engagecut.editors.camera import geometry
from engagecut.editors.camera.background import find_background, fit, misses, reaches_edges
from engagecut.editors.camera.bundle import Bundle, Sightings, rough_poses
from engagecut.editors.camera.geometry import PAN, ROLL, STRETCH, TILT, TRUCK, Floats, Size
from engagecut.editors.camera.tracking import MIN_POINTS, Leg

USUAL_FOV_DEG = 70.0
"""Along the frame's long side, where the lens is not known."""
_LEGS_AT_ONCE = 16
_MIN_TRAVEL = 0.05


@dataclass(frozen=True)
class Stretch:
    steps: Floats
    """One row of a track for each frame after the first."""
    turns: Floats
    """The same frames' rotation vectors, each from its frame to the one before."""
    parallax: bool
    blind: bool
    """Only a small part of the frame could be followed, which may well be a subject."""


@dataclass(frozen=True)
class Lens:
    fov_deg: float | None = None
    """Across the frame."""
    vertical_fov_deg: float | None = None
    """Only for a picture that was squeezed."""

    def focal_lengths(self, aspect: float) -> Floats:
        """Across and down, in frame widths."""

        def focal(side: float, angle_deg: float) -> float:
            return side / 2 / math.tan(math.radians(angle_deg) / 2)

        across = focal(1, self.fov_deg) if self.fov_deg else focal(max(1, 1 / aspect), USUAL_FOV_DEG)
        return np.array(
            [across, focal(1 / aspect, self.vertical_fov_deg) if self.vertical_fov_deg else across]
        )


class Solver:
    """For one unbroken run of legs."""

    def __init__(self, size: Size, lens: Lens) -> None:
        self._to_units = np.linalg.inv(geometry.to_pixels(size))
        self._aspect, self._pixel = size[0] / size[1], 1 / size[0]
        self._focal = lens.focal_lengths(self._aspect)
        self._lens_known = bool(lens.fov_deg)
        self._legs: list[tuple[Leg, Floats]] = []
        self._suspects = np.empty(0, np.int64)
        self._stretches: list[Stretch] = []

    def add(self, leg: Leg) -> None:
        leg = Leg(leg.start, leg.ids, geometry.project(self._to_units, leg.points))
        trust = np.where(np.isin(leg.ids, self._suspects), 0.3, 1.0)
        weights = find_background(leg.points[0], leg.points[-1], trust, self._aspect, self._pixel)
        self._suspects = leg.ids[weights < 0.1]
        self._legs.append((leg, weights))
        if len(self._legs) == _LEGS_AT_ONCE:
            self._solve()

    def finish(self) -> list[Stretch]:
        if self._legs:
            self._solve()
        return self._stretches

    def _solve(self) -> None:
        legs, self._legs = self._legs, []
        # Where the camera travels, even the stiller points move.
        moving = [(leg, weights) for leg, weights in legs if _reach(leg, 0.25) > 2 * self._pixel]
        level, deep = [self._flat(*each) for each in legs], None
        if 2 * len(moving) > len(legs) and sum(_reach(leg, 0.5) for leg, _ in moving) > _MIN_TRAVEL:
            flat = float(np.median([self._flat_share(*each) for each in moving]))
            # With a known lens, even slight parallax tells turning from travelling.
            if flat < (0.9 if self._lens_known else 0.68):
                # Depth must explain more than a flat scene does, or a subject would pass for parallax.
                rivalled = not self._lens_known and not any(stretch.blind for stretch in level)
                deep = self._deep([leg for leg, _ in legs], max(0.5, flat * rivalled))
        self._stretches += deep or level

    def _flat_share(self, leg: Leg, weights: Floats) -> float:
        """The share of points that one background and one subject account for. Depth has many layers."""
        first, last = leg.points[0], leg.points[-1]
        tolerance = 0.5 * self._pixel + 0.015 * np.average(
            np.linalg.norm(last - first, axis=1), weights=weights
        )
        miss = misses(fit(last, first, weights), last, first)
        if (rest := miss > 2 * tolerance).sum() >= MIN_POINTS:
            subject = find_background(first[rest], last[rest], np.ones(rest.sum()), self._aspect, self._pixel)
            miss = np.minimum(miss, misses(fit(last[rest], first[rest], subject), last, first))
        return float(np.mean(miss < tolerance))

    def _flat(self, leg: Leg, weights: Floats) -> Stretch:
        steps = _steps(fit(leg.points[1:], leg.points[0], weights))
        blind = not any(
            reaches_edges(leg.points[end, weights >= weights.max() / 10], self._aspect) for end in (0, -1)
        )
        steps *= not blind
        turns = np.c_[-steps[:, TILT] / self._focal[1], steps[:, PAN] / self._focal[0], steps[:, ROLL]]
        return Stretch(steps, turns, False, blind)

    def _deep(self, legs: list[Leg], least_share: float) -> list[Stretch] | None:
        """None where one rigid scene explains less than `least_share` of the points."""
        ends = [(k + end, leg.ids, leg.points[-end]) for k, leg in enumerate(legs) for end in (0, 1)]
        rows = np.vstack(
            [np.c_[np.full(len(ids), keyframe), ids, at / self._focal] for keyframe, ids, at in ends]
        )
        rows = rows[np.unique(rows[:, :2], axis=0, return_index=True)[1]]
        seen = Sightings(rows[:, 0].astype(np.intp), rows[:, 1].astype(np.intp), rows[:, 2:])
        pixel = self._pixel / self._focal.mean()
        bundle = Bundle(seen, pixel)
        scene = bundle.solve(*rough_poses([leg.points[[0, -1]] / self._focal for leg in legs], pixel))
        if bundle.explained(scene) < least_share:
            return None
        stretches = []
        for k, (leg, nearness) in enumerate(zip(legs, bundle.typical_nearness(scene), strict=True)):
            turn = cv2.Rodrigues(scene.turns[k] @ scene.turns[k + 1].T)[0].ravel()
            travel = scene.turns[k] @ (scene.places[k + 1] - scene.places[k]) * nearness
            stretches.append(self._with_parallax(leg, turn, travel))
        return stretches

    def _with_parallax(self, leg: Leg, turn: Floats, travel: Floats) -> Stretch:
        """The best homography would shear, so this is the turn's own perspective and a rigid fit."""
        frames = len(leg.points) - 1
        keystone = np.tile(np.eye(3), (frames, 1, 1))
        keystone[:, 2, :2] = np.arange(1, frames + 1)[:, None] / frames * [-turn[1], turn[0]] / self._focal
        points = geometry.project(keystone, leg.points[1:])
        weights = np.ones(len(leg.ids))
        for _ in range(4):
            miss = misses(fit(points[-1], leg.points[0], weights, 1e3), points[-1], leg.points[0])
            weights = 1 / (1 + (miss / (np.median(miss) + self._pixel)) ** 2)
        steps = _steps(fit(points, leg.points[0], weights, 1e3) @ keystone)
        steps[:, STRETCH:] = 0
        steps[:, TRUCK:] = travel * [*self._focal, 1] / frames
        return Stretch(steps, np.tile(turn / frames, (frames, 1)), True, False)


def _reach(leg: Leg, quantile: float) -> float:
    return float(np.quantile(np.linalg.norm(leg.points[-1] - leg.points[0], axis=1), quantile))


def _steps(to_start: Floats) -> Floats:
    return geometry.twists(np.linalg.inv(np.vstack([np.eye(3)[None], to_start[:-1]])) @ to_start)
