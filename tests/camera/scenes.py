"""Videos with a known camera path over real pictures, and a tracker that shares nothing with ours."""

import av
import cv2
import numpy as np

from engagecut.editors.camera import geometry


def view(size, pan=0.0, tilt=0.0, zoom=1.0, roll_deg=0.0, keystone=0.0):
    """From a frame's pixels to the first frame's. Pan and tilt are shares of the width, right and down."""
    width, height = size
    centred = np.array([[width, 0, (width - 1) / 2], [0, width, (height - 1) / 2], [0, 0, 1]])
    cos, sin = np.cos(np.radians(roll_deg)) / zoom, np.sin(np.radians(roll_deg)) / zoom
    return centred @ np.array([[cos, -sin, pan], [sin, cos, tilt], [keystone, 0, 1]]) @ np.linalg.inv(centred)


def path(size, frames, pan=0.0, tilt=0.0, zoom=1.0, roll_deg=0.0, keystone=0.0, shake=0.0):
    shares = (1 - np.cos(np.linspace(0, np.pi, frames))) / 2
    hands = shake * np.sin(np.outer(np.arange(frames), [0.9, 0.7]))
    return np.array([
        view(size, pan * s + x, tilt * s + y, zoom**s, roll_deg * s, keystone * s)
        for s, (x, y) in zip(shares, hands, strict=True)
    ])  # fmt: skip


SIZE = (384, 216)
KNOWN = path(SIZE, 30, pan=0.15, zoom=1.2, roll_deg=3, keystone=0.04)


def frame_corners(views, size):
    box = np.float64([[[0, 0], [size[0], 0], size, [0, size[1]]]])
    return np.array([cv2.perspectiveTransform(box, each)[0] for each in views])


def corner_error(found, wanted, size):
    """The worst corner in any frame, as a share of the width."""
    return np.linalg.norm(frame_corners(found, size) - frame_corners(wanted, size), axis=2).max() / size[0]


def film(picture, views, size, subject=None):
    """A `subject` covers a quarter of the frame, and crosses it against the usual pan."""
    reach = frame_corners(views, size).reshape(-1, 2)
    low, high = reach.min(axis=0) - 2, reach.max(axis=0) + 2
    scale = ((high - low) / picture.shape[1::-1]).max()
    picture = cv2.resize(
        picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    )
    place = np.eye(3)
    place[:2, 2] = (np.array(picture.shape[1::-1]) - high - low) / 2
    half = size[0] // 2, size[1] // 2
    subject = None if subject is None else cv2.resize(subject, half, interpolation=cv2.INTER_AREA)
    for share, each in zip(np.linspace(0, 1, len(views)), views, strict=True):
        frame = cv2.warpPerspective(
            picture, place @ each, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        if subject is not None:
            shift = np.array([[1, 0, half[0] * (0.15 + 0.7 * share)], [0, 1, half[1] * (0.6 - 0.3 * share)]])
            cv2.warpAffine(subject, shift, size, frame, borderMode=cv2.BORDER_TRANSPARENT)
        yield frame


def decode(video, pixel_format="rgb24"):
    with av.open(str(video)) as container:
        return [frame.to_ndarray(format=pixel_format) for frame in container.decode(video=0)]


def sift_views(frames):
    """Each frame matched straight to the first by SIFT: no optical flow, and no chain to drift."""
    sift = cv2.SIFT_create(1500)
    first_spots, first_looks = sift.detectAndCompute(frames[0], None)
    found = []
    for frame in frames:
        spots, looks = sift.detectAndCompute(frame, None)
        best = [
            a for a, b in cv2.BFMatcher().knnMatch(looks, first_looks, k=2) if a.distance < 0.75 * b.distance
        ]
        pairs = np.array([(spots[match.queryIdx].pt, first_spots[match.trainIdx].pt) for match in best])
        found.append(cv2.findHomography(pairs[:, 0], pairs[:, 1], cv2.RANSAC, 1.5)[0])
    return np.array(found)


def pixel_views(move, size):
    """A move that we read, in the terms of `view`."""
    pixels = geometry.to_pixels(size)
    return pixels @ geometry.views(move.path + move.shake) @ np.linalg.inv(pixels)
