"""Carries landmarks from the last network run to later frames, and says when the face has changed too much.

The face's pixels are aligned by inverse compositional Lucas-Kanade (Baker and Matthews, 2004), with an
affine warp and a change of light. What the alignment cannot explain is a real change of the face.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from engagecut.models.face.canvas import Canvas, Floats
from engagecut.models.face.mesh import Face

_SIZE = 64
_SHARE_OF_CROP = 0.62
_Y, _X = np.mgrid[:_SIZE, :_SIZE].reshape(2, -1).astype(np.float32) - _SIZE / 2
_FROM_CENTRE = np.array([[2, 0, _SIZE], [0, 2, _SIZE], [0, 0, 1]], float)
_TO_CENTRE = np.linalg.inv(_FROM_CENTRE)
_PARTS = np.array([[33, 133, 159, 145], [263, 362, 386, 374], [61, 291, 0, 17]])  # Two eyes and the mouth.
_NOISE_FLOOR = 1.0
_MOST_CONTRAST_CHANGE = 0.4


class Change(NamedTuple):
    """How far each part has moved against the face as a whole, in 64ths of the face's size."""

    eyes: float
    mouth: float
    face: float


class Carrier:
    def __init__(self, canvas: Canvas, face: Face) -> None:
        self._points, self._irises = face.points, face.irises
        self._matrix = face.region.scaled(_SHARE_OF_CROP).matrix(2 * _SIZE)
        self._to_patch = np.linalg.inv(self._matrix)
        patch = self._patch(canvas)
        across, down = (cv2.Sobel(patch, -1, *order, scale=1 / 8).ravel() for order in ((1, 0), (0, 1)))
        self._template = patch.ravel()
        light = (self._template - self._template.mean(), np.ones_like(across))
        self._basis = np.array([across * _X, across * _Y, across, down * _X, down * _Y, down, *light])
        self._inverse = np.linalg.inv((self._basis @ self._basis.T) + np.eye(8))
        corners = (face.points[_PARTS, :2] @ self._to_patch[:2, :2].T + self._to_patch[:2, 2]) / 2
        starts = np.clip(corners.min(axis=1) - 2, 0, _SIZE - 1).astype(int).tolist()
        ends = np.clip(corners.max(axis=1) + 3, 1, _SIZE).astype(int).tolist()
        self._windows = [np.s_[y0:y1, x0:x1] for (x0, y0), (x1, y1) in zip(starts, ends, strict=True)]
        self._windows.append(np.s_[:, :])
        self._edges = self._means(across * across + down * down) + _NOISE_FLOOR

    def align(self, canvas: Canvas) -> Change:
        for _ in range(5):
            error = self._patch(canvas).ravel() - self._template
            step = self._inverse @ (self._basis @ error)
            warp = np.eye(3)
            warp[:2] += np.clip(step[:6].reshape(2, 3), (-0.2, -0.2, -8), (0.2, 0.2, 8))
            self._matrix = self._matrix @ _FROM_CENTRE @ np.linalg.inv(warp) @ _TO_CENTRE
            if abs(step[2]) + abs(step[5]) < 0.3:
                break
        if abs(step[6]) > _MOST_CONTRAST_CHANGE:  # A blank picture is the same face at no contrast.
            return Change(math.inf, math.inf, math.inf)
        error -= step.astype(np.float32) @ self._basis
        left, right, mouth, face = np.sqrt(self._means(error * error) / self._edges).tolist()
        return Change(max(left, right), mouth, face)

    def face(self) -> Face:
        """The landmarks, moved as the last alignment found."""
        motion = self._matrix @ self._to_patch
        turn = motion.copy()
        turn[:2, 2] = 0
        turn[2, 2] = abs(np.linalg.det(motion)) ** 0.5
        return Face(self._points @ turn.T + (motion[0, 2], motion[1, 2], 0), self._irises)

    def _patch(self, canvas: Canvas) -> Floats:
        return canvas.smooth_gray(self._matrix, 2 * _SIZE)

    def _means(self, values: Floats) -> Floats:
        square = values.reshape(_SIZE, _SIZE)
        return np.array([cv2.mean(square[window])[0] for window in self._windows])
