"""Bundle adjustment: how the camera turned and travelled through a scene with depth.

Each point is a ray from the keyframe that first saw it, and a nearness (inverse depth) along that ray.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.camera.geometry import Floats

_ROUNDS = 30


@dataclass(frozen=True)
class Sightings:
    """One row for each point in each keyframe, keyframe by keyframe."""

    keyframe: NDArray[np.intp]
    point: NDArray[np.intp]
    ray: Floats
    """x and y over z."""


@dataclass(frozen=True)
class Scene:
    turns: Floats
    """For each keyframe, the rotation from the world to the camera."""
    places: Floats
    nearness: Floats
    """For each point."""


def rough_poses(pairs: list[Floats], pixel: float) -> tuple[Floats, Floats]:
    """Chains the five-point pose of each pair of rays. From rest, a sideways step would pass for a turn."""
    turns, places = [np.eye(3)], [np.zeros(3)]
    for first, last in pairs:
        essential, agree = cv2.findEssentialMat(first, last, np.eye(3), cv2.USAC_ACCURATE, 0.99, 0.6 * pixel)
        turn, place = np.eye(3), np.zeros(3)
        if essential is not None:
            _, turn, shift, _, at = cv2.recoverPose(
                essential[:3], first, last, np.eye(3), distanceThresh=1e4, mask=agree
            )
            place = -turn.T @ shift.ravel() * np.median(np.abs(at[3]) / (np.abs(at[2]) + 1e-9))
        places.append(places[-1] + turns[-1].T @ place)
        turns.append(turn @ turns[-1])
    return np.array(turns), np.array(places)


class Bundle:
    def __init__(self, seen: Sightings, pixel: float) -> None:
        _, first, point = np.unique(seen.point, return_index=True, return_inverse=True)
        later = np.setdiff1d(np.arange(len(point)), first)
        self._point, self._keyframe, self._ray = point[later], seen.keyframe[later], seen.ray[later]
        self._anchor = seen.keyframe[first][self._point]
        self._anchor_ray = np.c_[seen.ray[first], np.ones(len(first))][self._point]
        self._points, self._pixel = len(first), pixel
        # Tracking drifts, so an old point's sighting counts for less.
        self._noise = np.sqrt(self._keyframe - self._anchor)

    def solve(self, turns: Floats, places: Floats) -> Scene:
        """Levenberg-Marquardt from these poses, with a loss that tightens as it goes."""
        scene, damping = Scene(turns, places, np.ones(self._points)), 1e-3
        for _ in range(3):  # Depths first, or they would drag good poses away.
            *_, curvature, _, slope = self._equations(scene, 30 * self._pixel)
            scene = Scene(turns, places, np.maximum(scene.nearness - slope / (curvature + 1e-6), 0))
        for round_number in range(_ROUNDS):
            bound = self._pixel * max(0.5, 4 * 0.75**round_number)
            cost = self._cost(scene, bound)
            equations = self._equations(scene, bound)
            for _ in range(4):
                trial = self._step(scene, equations, damping)
                if (new_cost := self._cost(trial, bound)) < cost:
                    scene, damping = trial, max(damping / 5, 1e-7)
                    break
                damping *= 8
            if round_number > 10 and new_cost > cost * 0.998:
                break
        return scene

    def explained(self, scene: Scene) -> float:
        """The share of sightings that lie within a pixel of where the scene puts them."""
        return float(np.mean(self._errors(scene) < self._pixel))

    def typical_nearness(self, scene: Scene) -> Floats:
        """For each keyframe after the first, the median inverse depth of what it sees."""
        here = scene.nearness[self._point] / np.maximum(self._in_camera(scene)[:, 2], 0.05)
        return np.array([np.median(here[self._keyframe == k]) for k in range(1, len(scene.turns))])

    def _in_camera(self, scene: Scene) -> Floats:
        direction = np.einsum("nji,nj->ni", scene.turns[self._anchor], self._anchor_ray)
        offset = scene.places[self._anchor] - scene.places[self._keyframe]
        return np.einsum(
            "nij,nj->ni", scene.turns[self._keyframe], direction + scene.nearness[self._point, None] * offset
        )

    def _errors(self, scene: Scene) -> Floats:
        at = self._in_camera(scene)
        return np.linalg.norm(at[:, :2] / np.maximum(at[:, 2:], 0.05) - self._ray, axis=1) / self._noise

    def _cost(self, scene: Scene, bound: float) -> float:
        return float(np.log1p((self._errors(scene) / bound) ** 2).sum())

    def _equations(self, scene: Scene, bound: float) -> tuple[NDArray[Any], ...]:
        """The normal equations' blocks: cameras, their coupling to points, points, and the two slopes."""
        at = self._in_camera(scene)
        depth = np.maximum(at[:, 2:], 0.05)
        flat = at[:, :2] / depth
        weight = (1 + (self._errors(scene) / bound) ** 2) ** -0.5 / self._noise
        residual = (flat - self._ray) * weight[:, None]
        by_position = np.concatenate([np.broadcast_to(np.eye(2), (len(at), 2, 2)), -flat[..., None]], axis=2)
        by_position *= (weight[:, None] / depth)[..., None]
        by_world = by_position @ scene.turns[self._keyframe]
        by_place = by_world * scene.nearness[self._point, None, None]
        by_anchor_turn = np.cross(
            by_world @ scene.turns[self._anchor].swapaxes(1, 2), self._anchor_ray[:, None]
        )
        by_camera = np.concatenate(
            [by_anchor_turn, by_place, -np.cross(by_position, at[:, None]), -by_place], axis=2
        )
        by_nearness = np.einsum(
            "nij,nj->ni", by_world, scene.places[self._anchor] - scene.places[self._keyframe]
        )

        size = 6 * len(scene.turns)
        columns = np.c_[6 * self._anchor[:, None] + np.arange(6), 6 * self._keyframe[:, None] + np.arange(6)]
        pairs = columns[:, :, None] * size + columns[:, None]
        cameras = np.bincount(pairs.ravel(), (by_camera.swapaxes(1, 2) @ by_camera).ravel(), size * size)
        mixed = np.einsum("nij,ni->nj", by_camera, by_nearness)
        coupling = np.bincount(
            (self._point[:, None] * size + columns).ravel(), mixed.ravel(), self._points * size
        )
        return (
            cameras.reshape(size, size),
            coupling.reshape(-1, size),
            np.bincount(self._point, (by_nearness**2).sum(axis=1), self._points),
            np.bincount(columns.ravel(), np.einsum("nij,ni->nj", by_camera, residual).ravel(), size),
            np.bincount(self._point, (by_nearness * residual).sum(axis=1), self._points),
        )

    def _step(self, scene: Scene, equations: tuple[Floats, ...], damping: float) -> Scene:
        cameras, coupling, points, camera_slope, point_slope = equations
        points = points * (1 + damping) + 1e-7 + damping * 1e-3
        reduced = (
            cameras + np.diag(damping * np.diag(cameras) + 1e-9) - coupling.T @ (coupling / points[:, None])
        )
        change = np.zeros(len(cameras))  # The first keyframe stays where it is.
        change[6:] = np.linalg.solve(
            reduced[6:, 6:], (coupling.T @ (point_slope / points) - camera_slope)[6:]
        )
        nearness = scene.nearness - (point_slope + coupling @ change) / points
        turn, travel = np.hsplit(change.reshape(-1, 6), 2)
        turns = np.array([cv2.Rodrigues(vector)[0] for vector in turn]) @ scene.turns
        return Scene(turns, scene.places + travel, np.maximum(nearness, 0))
