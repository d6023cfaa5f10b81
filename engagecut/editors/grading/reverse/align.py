"""Lays the source over its edited version, which may be resized, cropped or turned."""

from dataclasses import dataclass

import cv2
import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.spatial import gaussian, reach
from engagecut.errors import EngagecutError
from engagecut.media.images import Photo, shrink

WORK_SIDE_PX = 768
MIN_SIDE_PX = 16
_CHECK_SIDE_PX = 320
_MATCH_SIDE_PX = 640
_IN_PLACE, _RELATED = 0.9, 0.45


@dataclass(frozen=True)
class Pair:
    """Two uint8 pictures of one size that show the same thing at each pixel."""

    source: Pixels
    edited: Pixels
    seen: Pixels
    """Where both are there and opaque."""
    reach: Pixels
    """Of each pixel, in the source's whole frame."""
    long_side_px: float
    """The source's whole long side, at this scale."""
    moved: bool = False
    """Whether the edit was cropped or turned."""


def align(source: Photo, edited: Photo) -> Pair:
    if min(*source.rgb.shape[:2], *edited.rgb.shape[:2]) < MIN_SIDE_PX:
        raise EngagecutError(f"A picture is under {MIN_SIDE_PX} pixels on one side. Use larger copies.")
    source, edited = (Photo(photo.rgb8, photo.alpha) for photo in (source, edited))
    best = _overlay(source, edited, None)
    likeness = _likeness(best)
    if likeness < _IN_PLACE and (warp := _locate(source.rgb, edited.rgb)) is not None:
        moved = _overlay(source, edited, warp)
        if (moved_likeness := _likeness(moved)) > likeness + 0.02:
            best, likeness = moved, moved_likeness
    if best.seen.sum() < MIN_SIDE_PX**2:
        raise EngagecutError("The pictures are almost wholly transparent. Use copies with more to compare.")
    if likeness < _RELATED:
        raise EngagecutError(
            "These look like two unrelated pictures, so no recipe leads from one to the other. Give a "
            "picture and an edited copy of it. To make one picture suit another, use `grade context`."
        )
    return best


def _to_shares(image: Pixels) -> Pixels:
    """From pixel coordinates to shares of the width and height."""
    height, width = image.shape[:2]
    return np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])


def _overlay(source: Photo, edited: Photo, warp: Pixels | None) -> Pair:
    """`warp` takes a place in the edit to its place in the source, both as shares. None fills the frame."""
    shares = np.eye(3) if warp is None else warp
    in_pixels = np.linalg.inv(_to_shares(source.rgb)) @ shares @ _to_shares(edited.rgb)
    zoom = abs(np.linalg.det(in_pixels)) ** 0.5
    side = max(edited.rgb.shape[:2])
    # Resampling softens the finest detail, which must not be taken for blur: look from further away.
    same_grid = warp is None and source.rgb.shape == edited.rgb.shape
    after = shrink(edited.rgb, min(WORK_SIDE_PX, side if same_grid else round(0.6 * side * min(1, zoom))))
    size = after.shape[1::-1]

    def place(image: Pixels) -> Pixels:
        if warp is not None:
            width, height = (max(1, round(length * zoom)) for length in edited.rgb.shape[1::-1])
            matrix = np.linalg.inv(_to_shares(image)) @ warp @ _to_shares(np.empty((height, width, 0)))
            flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            image = cv2.warpAffine(image, matrix[:2], (width, height), None, flags, cv2.BORDER_REPLICATE)
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA)

    x, y = np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)[:, None]
    across, down = (a * x + b * y + c for a, b, c in (shares @ _to_shares(after))[:2].astype(np.float32))
    seen = (across > 0) & (across < 1) & (down > 0) & (down < 1)
    if source.alpha is not None:
        seen &= place(source.alpha) > 0.98 * np.iinfo(source.alpha.dtype).max
    if edited.alpha is not None:
        seen &= cv2.resize(edited.alpha, size) > 0.98 * np.iinfo(edited.alpha.dtype).max
    long_side = max(source.rgb.shape[:2]) / zoom * max(size) / side
    return Pair(place(source.rgb), after, seen, reach(across, down), long_side, warp is not None)


def _grey(rgb: Pixels, side: int) -> Pixels:
    return cv2.cvtColor(shrink(rgb, side), cv2.COLOR_RGB2GRAY)


def _structure(grey: Pixels) -> Pixels:
    """Edges at their local strength, which no grade changes much."""
    smooth = gaussian(grey.astype(np.float32), 1)
    edges = smooth - gaussian(smooth, 2.5)
    return edges / np.sqrt(gaussian(edges * edges, 8) + 1)


def _likeness(pair: Pair) -> float:
    first, second = (_structure(_grey(image, _CHECK_SIDE_PX)) for image in (pair.source, pair.edited))
    seen = shrink(pair.seen.astype(np.uint8), _CHECK_SIDE_PX) > 0
    if seen.sum() < MIN_SIDE_PX:
        return 0
    first, second = first[seen], second[seen]
    # The small constant lets two featureless pictures, such as gradients, count as alike.
    energy = ((np.mean(first**2) + 0.003) * (np.mean(second**2) + 0.003)) ** 0.5
    return float((abs(np.mean(first * second)) + 0.003) / energy)


def _locate(source: Pixels, edited: Pixels) -> Pixels | None:
    greys = [_grey(image, _MATCH_SIDE_PX) for image in (edited, source)]
    sift = cv2.SIFT_create(1500, contrastThreshold=0.02, enable_precise_upscale=True)
    (here, here_marks), (there, there_marks) = (
        sift.detectAndCompute(cv2.equalizeHist(g), None) for g in greys
    )
    if min(len(here), len(there)) < 8:
        return None
    nearest = cv2.BFMatcher().knnMatch(here_marks, there_marks, k=2)
    matches = [first for first, second in nearest if first.distance < 0.8 * second.distance]
    if len(matches) < 8:
        return None
    points = np.array([(here[m.queryIdx].pt, there[m.trainIdx].pt) for m in matches], np.float32)
    matrix, agree = cv2.estimateAffine2D(points[:, 0].copy(), points[:, 1].copy(), ransacReprojThreshold=1.5)
    if matrix is None or agree.sum() < 8:
        return None
    warp = _to_shares(greys[1]) @ np.vstack([matrix, [0, 0, 1]]) @ np.linalg.inv(_to_shares(greys[0]))
    stretch = np.linalg.svd(warp[:2, :2], compute_uv=False)
    return warp if stretch[1] > 0.05 and stretch[0] < 4 else None
