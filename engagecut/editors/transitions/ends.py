"""What a shot looks like where it starts and where it ends, and so what happens across a join."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

THUMBNAIL = (48, 32)
FAST = 0.25
"""Picture sizes a second, at which motion counts as full."""


@dataclass(frozen=True)
class Motion:
    """Each is 1 at `FAST`. The picture's content moves right, moves down and grows."""

    amount: float = 0
    right: float = 0
    down: float = 0
    zoom: float = 0


@dataclass(frozen=True)
class End:
    thumbnail: NDArray[np.uint8]
    motion: Motion
    speech: bool

    def lab(self, size: tuple[int, int]) -> NDArray[np.float32]:
        small = cv2.resize(self.thumbnail, size, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)


@dataclass(frozen=True)
class Reading:
    head: End
    tail: End
    length_s: float


@dataclass(frozen=True)
class Join:
    """Each pair is the outgoing shot's and the incoming shot's."""

    motion: tuple[Motion, Motion]
    brightness: tuple[float, float]
    """From 0 to 1."""
    length_s: tuple[float, float]
    same_picture: float
    """1 for the same frame, 0 for unrelated ones."""
    same_colours: float
    speech: bool
    """On both sides."""


def measure_motion(first: NDArray[np.uint8], last: NDArray[np.uint8], apart_s: float) -> Motion:
    """Fits a shift and a zoom to the optical flow between two small grey pictures."""
    if apart_s <= 0:
        return Motion()
    height, width = first.shape
    flow = cv2.calcOpticalFlowFarneback(first, last, None, 0.5, 3, 11, 2, 5, 1.1, 0)
    # Only corners show which way they move: a sky or a straight edge does not.
    texture = cv2.cornerMinEigenVal(first, 7)
    rows, columns = np.nonzero(texture >= np.quantile(texture, 0.6))
    flow = flow[rows, columns] / (max(width, height) * apart_s * FAST)
    place = np.column_stack([columns - columns.mean(), rows - rows.mean()]) / max(width, height)
    shift = np.median(flow, axis=0)
    zoom = np.median(((flow - shift) * place).sum(1) / ((place**2).sum(1) + 1e-3))
    from_centre = np.column_stack([columns - width / 2, rows - height / 2]) / max(width, height)
    measures = np.clip([np.hypot(*flow.T).mean(), *np.median(flow - zoom * from_centre, 0), zoom], -1, 1)
    return Motion(*map(float, measures))


def same_picture(a: End, b: End) -> float:
    """Their difference, against that of two unrelated pictures of the same contrast."""
    first, second = a.lab((24, 16)), b.lab((24, 16))
    unrelated = first.var(0).sum() + second.var(0).sum() + 4
    return max(0.0, 1 - float(np.sqrt(((first - second) ** 2).sum(1).mean() / unrelated)))


def _same_colours(a: End, b: End) -> float:
    """Compares the sorted values of each CIELAB channel."""
    first, second = (np.sort(end.lab((24, 16)), axis=0) * (0.5, 1, 1) for end in (a, b))
    return colour_likeness(float(np.linalg.norm(first - second, axis=1).mean()))


def colour_likeness(distance: float) -> float:
    """From a CIELAB distance in which lightness counts half."""
    return max(0.0, 1 - distance / 25)


def join_between(outgoing: Reading, incoming: Reading) -> Join:
    a, b = outgoing.tail, incoming.head
    return Join(
        motion=(a.motion, b.motion),
        brightness=(float(a.lab((6, 4))[:, 0].mean()) / 100, float(b.lab((6, 4))[:, 0].mean()) / 100),
        length_s=(outgoing.length_s, incoming.length_s),
        same_picture=same_picture(a, b),
        same_colours=_same_colours(a, b),
        speech=a.speech and b.speech,
    )
