"""Homographies as eight numbers that can be added, smoothed, retimed and scaled.

Points are measured from the frame's centre in frame widths, with y downwards. A step is the homography from
a frame to the one before it, and a track is the running sum of the steps' logarithms. Unlike the homography
to the first frame, a track stays finite however far the camera turns.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

PAN, TILT, ZOOM, ROLL, KEYSTONE_X, KEYSTONE_Y, STRETCH, SHEAR, TRUCK, PEDESTAL, DOLLY = range(11)
"""A track's columns, positive for right, down, in and clockwise.

The last three are the parts of the first three that come from travelling, and so have parallax.
"""
CHANNELS = 11
Size = tuple[int, int]


def generators(track: Floats) -> Floats:
    x, y, zoom, roll, keystone_x, keystone_y, stretch, shear = track[:, :8].T
    rows = [
        [stretch - zoom, shear - roll, x],
        [shear + roll, -stretch - zoom, y],
        [keystone_x, keystone_y, 0 * x],
    ]
    return np.moveaxis(np.array(rows), -1, 0)


def twists(steps: Floats) -> Floats:
    """The logarithms of small homographies, as rows of a track. SciPy's take a millisecond each."""
    steps = steps / np.cbrt(np.linalg.det(steps))[:, None, None]
    term = (steps - np.eye(3)) @ np.linalg.inv(steps + np.eye(3))
    square, total = term @ term, 2 * term
    for power in range(3, 17, 2):
        term = term @ square
        total += 2 * term / power
    (a, b, x), (c, d, y), (keystone_x, keystone_y, unit) = np.moveaxis(total, 0, -1)
    rows = [x, y, unit - (a + d) / 2, (c - b) / 2, keystone_x, keystone_y, (a - d) / 2, (b + c) / 2]
    return np.pad(np.transpose(rows), ((0, 0), (0, CHANNELS - 8)))


def exponential(matrices: Floats) -> Floats:
    term = matrices / 16
    power = np.eye(3) + term @ (np.eye(3) + term @ (np.eye(3) / 2 + term @ (np.eye(3) / 6 + term / 24)))
    return np.linalg.matrix_power(power, 16)


def views(track: Floats) -> Floats:
    """For each frame, the homography from it to the first frame."""
    chain = exponential(generators(np.diff(track, axis=0, prepend=track[:1])))
    reach = 1
    while reach < len(chain):
        chain[reach:] = chain[:-reach] @ chain[reach:]
        reach *= 2
    return chain


def corners(aspect: float) -> Floats:
    """Top left, top right, bottom right and bottom left of a frame that is `aspect` times as wide as high."""
    return np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [0.5, 0.5 / aspect]


def project(homographies: Floats, points: Floats) -> Floats:
    """Each homography applied to all points. What lands behind the camera goes very far away."""
    mapped = points @ np.swapaxes(homographies[..., :2], -1, -2) + homographies[..., None, :, 2]
    return mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-9)


def to_pixels(size: Size) -> Floats:
    """From our units to pixel indices."""
    width, height = size
    return np.array([[width, 0, (width - 1) / 2], [0, width, (height - 1) / 2], [0, 0, 1]])


def corner_shifts(track: Floats, aspect: float) -> Floats:
    """How far each row moves the four corners, to first order: rows by corners by x and y."""
    points = np.c_[corners(aspect), np.ones(4)]
    flow = points @ np.swapaxes(generators(track), 1, 2)
    return flow[..., :2] - points[:, :2] * flow[..., 2:]


def distances(track: Floats, aspect: float) -> Floats:
    """For each row, the root mean square of its corners' shifts."""
    return np.sqrt((corner_shifts(track, aspect) ** 2).sum(axis=2).mean(axis=1))


def sample(track: Floats, frames: Floats) -> Floats:
    """At fractional frame numbers. Past the end it holds."""
    return np.transpose([np.interp(frames, np.arange(len(track)), column) for column in track.T])
