"""Follows points through grey frames, across blur and flashes, and breaks off where the picture changes."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.camera.geometry import Floats

Gray = NDArray[np.uint8]

SIDE_PX = 640
"""The long side that frames are tracked at."""
MIN_POINTS = 12
_CELLS = 300
_MIN_CORNER = 4e-5
_LEG_S = 1.0
_LEG_REACH = 0.06
_BRIDGE_S = 0.5
_PATCH = np.mgrid[-9:10:2, -9:10:2].reshape(2, -1).T.astype(np.float32)
_FLOW = {
    "winSize": (15, 15),
    "maxLevel": 3,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 0.01),
}


@dataclass(frozen=True)
class Leg:
    """Frames through which the same points were followed. In a shot, each starts on the last one's end."""

    start: int
    ids: NDArray[np.int64]
    points: Floats
    """Frames by points by x and y, in pixels."""

    @property
    def end(self) -> int:
        """Its last frame."""
        return self.start + len(self.points) - 1


class _Run:
    """The leg under way."""

    def __init__(self, number: int, gray: Gray) -> None:
        self.start, self.gray = number, gray
        self.ids, self.trail = np.empty(0, np.int64), np.empty((1, 0, 2), np.float32)
        self.guess = np.eye(2, 3)
        self._next_id = 0
        self.begin_leg()

    def begin_leg(self) -> None:
        self.start += len(self.trail) - 1
        kept, fresh = _spread(self.gray, self.trail[-1])
        self.ids = np.r_[self.ids[kept], self._next_id + np.arange(len(fresh))]
        self.trail = np.vstack([self.trail[-1, kept], fresh])[None]
        self._next_id += len(fresh)
        self._began_with = len(self.ids)

    def advance(self, gray: Gray, frames: int) -> bool:
        """To a picture `frames` later. Those between could not be followed, and go on a straight line."""
        before, points = _match_exposure(self.gray, gray), self.trail[-1].copy()
        guess = np.linalg.matrix_power(np.vstack([self.guess, [0, 0, 1]]), frames)[:2]
        found, good = _follow(before, gray, points, guess)
        if good.mean() < 0.5 and (rough := _search(before, gray)) is not None:
            found, good = max(
                (found, good), _follow(before, gray, points, rough), key=lambda each: each[1].sum()
            )
        if good.sum() < max(MIN_POINTS, 0.15 * len(points)):
            return False
        line = np.linspace(points[good], found[good], frames + 1, dtype=np.float32)
        guess = cv2.estimateAffinePartial2D(line[-2], line[-1], ransacReprojThreshold=4, maxIters=50)[0]
        self.guess = np.eye(2, 3) if guess is None else guess
        self.gray, self.ids, self.trail = gray, self.ids[good], np.vstack([self.trail[:, good], line[1:]])
        return True

    def is_spent(self, rate: float) -> bool:
        reach_px = np.median(np.linalg.norm(self.trail[-1] - self.trail[0], axis=1))
        return bool(
            len(self.trail) > _LEG_S * rate
            or reach_px > _LEG_REACH * max(self.gray.shape)
            or len(self.ids) < 0.7 * self._began_with
        )

    def legs(self) -> list[Leg]:
        return [Leg(self.start, self.ids, self.trail)] if len(self.trail) > 1 else []


def follow_points(frames: Iterable[Gray], rate: float) -> Iterator[Leg]:
    """Frames that no leg covers have no texture, or stand alone between cuts."""
    run: _Run | None = None
    waiting: deque[tuple[int, Gray]] = deque()
    tried = 0

    def work(patience: float) -> Iterator[Leg]:
        nonlocal run, tried
        while waiting:
            if run is None or len(run.ids) < MIN_POINTS:
                run, tried = _Run(*waiting.popleft()), 0
            elif tried < min(len(waiting), _BRIDGE_S * rate):
                tried += 1
                if run.advance(waiting[tried - 1][1], tried):
                    for _ in range(tried):
                        waiting.popleft()
                    tried = 0
                    if run.is_spent(rate):
                        yield from run.legs()
                        run.begin_leg()
            elif tried >= patience:
                yield from run.legs()
                run = None
            else:
                return

    for number, gray in enumerate(frames):
        waiting.append((number, cv2.GaussianBlur(gray, (3, 3), 0.6)))
        yield from work(_BRIDGE_S * rate)
    yield from work(0)
    if run:
        yield from run.legs()


def _spread(gray: Gray, points: Floats) -> tuple[NDArray[np.intp], Floats]:
    """One point a cell, old ones first, so that a detailed subject gets no more votes than its area."""
    cell = max(4, round((gray.size / _CELLS) ** 0.5))
    rows, columns = max(1, gray.shape[0] // cell), max(1, gray.shape[1] // cell)
    if min(gray.shape) < cell:
        return np.empty(0, np.intp), np.empty((0, 2), np.float32)
    origin = (np.array(gray.shape[::-1]) - [columns * cell, rows * cell]) // 2
    column, row = np.clip((points - origin) // cell, 0, [columns - 1, rows - 1]).astype(int).T
    taken, kept = np.unique(row * columns + column, return_index=True)

    strength = cv2.cornerMinEigenVal(gray, 7)
    strength[:5] = strength[-5:] = strength[:, :5] = strength[:, -5:] = 0
    grid = strength[origin[1] :, origin[0] :][: rows * cell, : columns * cell]
    cells = grid.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows * columns, -1)
    free = np.setdiff1d(np.flatnonzero(cells.max(axis=1) > _MIN_CORNER), taken)
    best = cells[free].argmax(axis=1)
    fresh = np.c_[free % columns * cell + best % cell, free // columns * cell + best // cell] + origin
    return np.sort(kept), fresh.astype(np.float32)


def _match_exposure(before: Gray, after: Gray) -> Gray:
    gain = float(np.median((after[::8, ::8] + 1.0) / (before[::8, ::8] + 1.0)))
    return cv2.convertScaleAbs(before, alpha=gain) if abs(gain - 1) > 0.01 else before


def _follow(before: Gray, after: Gray, points: Floats, guess: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Where the points went, and which of them lead back to where they were."""
    size = after.shape[::-1]
    expected = cv2.transform(points[None], guess)[0]
    if np.abs(expected - points).max() > 4:  # Windows match better once zoom and roll are taken out.
        before, points = cv2.warpAffine(before, guess, size, borderMode=cv2.BORDER_REPLICATE), expected
    found, there, _ = cv2.calcOpticalFlowPyrLK(before, after, points, None, **_FLOW)
    returned, back, _ = cv2.calcOpticalFlowPyrLK(after, before, found, None, **_FLOW)
    inside = ((found > 3) & (found < np.subtract(size, 4))).all(axis=1)
    alike = (there & back).ravel().astype(bool) & (_likeness(before, points, after, found) > 0.6)
    return found, inside & alike & (np.linalg.norm(returned - points, axis=1) < 0.6)


def _likeness(before: Gray, points: Floats, after: Gray, found: Floats) -> Floats:
    """The correlation of each pair of patches. Flow also finds its way there and back through mere grain."""
    patches = [
        cv2.remap(gray, places[:, None] + _PATCH, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for gray, places in ((before, points), (after, found))
    ]
    first, second = (patch - patch.mean(axis=1, keepdims=True, dtype=np.float32) for patch in patches)
    return (first * second).sum(axis=1) / np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1) + 1)


def _search(before: Gray, after: Gray) -> Floats | None:
    """A rough shift, zoom and roll between pictures that are too far apart to follow."""
    orb = cv2.ORB_create(600, nlevels=4, edgeThreshold=16, fastThreshold=8)
    (spots, looks), (new_spots, new_looks) = (orb.detectAndCompute(gray, None) for gray in (before, after))
    if min(len(spots), len(new_spots)) < MIN_POINTS:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(looks, new_looks)
    if len(matches) < MIN_POINTS:
        return None
    pairs = np.array(
        [(spots[match.queryIdx].pt, new_spots[match.trainIdx].pt) for match in matches], np.float32
    )
    guess, agree = cv2.estimateAffinePartial2D(
        pairs[:, 0].copy(), pairs[:, 1].copy(), ransacReprojThreshold=5
    )
    return guess if guess is not None and agree.sum() >= MIN_POINTS else None
