"""Finds faces with BlazeFace (Bazarevsky et al., 2019). It misses small ones, so we also search in tiles."""

import math
from collections.abc import Sequence

import numpy as np

from engagecut.models.face.canvas import Canvas, Floats, Region
from engagecut.models.runtime import Network

_SIZE = 128
_SMALLEST_TILE = 0.27
"""Of the picture's width. The network finds a face that fills 14% of a tile, so 4% of the picture."""
_OVERLAP = 0.22
CROP_MARGIN = 1.5
"""The landmark network expects a crop this much larger than the face."""


def _anchors(cells: int, each: int) -> Floats:
    centres = (np.arange(cells) + 0.5) * _SIZE / cells
    return np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2).repeat(each, axis=0)


_ANCHORS = np.concatenate([_anchors(16, 2), _anchors(8, 6)])


def whole(canvas: Canvas, zoom_out: float = 1.0) -> Region:
    return Region(canvas.width / 2, canvas.height / 2, max(canvas.width, canvas.height) * zoom_out)


def tiles(canvas: Canvas) -> list[Region]:
    """Overlapping squares at falling sizes, the whole picture first. The last is for a face that fills it."""
    width, height = canvas.width, canvas.height
    found, side = [whole(canvas)], whole(canvas).side
    smallest = max(_SMALLEST_TILE * max(width, height / 2), _SIZE)
    levels = math.ceil(math.log(side / smallest, 2.2)) if side > 1.3 * smallest else 0
    for step in np.geomspace(side, smallest, levels + 1)[1:].tolist():
        found += [Region(x, y, step) for y in _centres(height, step) for x in _centres(width, step)]
    return [*found, whole(canvas, 1.7)]


def _centres(length: int, side: float) -> list[float]:
    if length <= side * 1.05:
        return [length / 2]
    count = math.ceil((length - side) / (side * (1 - _OVERLAP))) + 1
    return np.linspace(side / 2, length - side / 2, count).tolist()


def detect(network: Network, canvas: Canvas, places: Sequence[Region]) -> list[Region]:
    """A crop for the landmark network around each likely face in these places, the surest first."""
    batch = np.stack([canvas.rgb(place.matrix(_SIZE), _SIZE, black_border=True) for place in places])
    boxes, logits = network(batch)
    tile, anchor = np.nonzero(logits > 0)
    raw, weights = boxes.reshape(len(places), -1, 16)[tile, anchor], logits[tile, anchor]
    x, y, side, _ = np.array(places)[tile].T
    centres = np.column_stack([x, y]) + (raw[:, :2] + _ANCHORS[anchor] - _SIZE / 2) * side[:, None] / _SIZE
    eye_lines = raw[:, 6:8] - raw[:, 4:6]
    found = np.column_stack([centres, raw[:, 2] * side / _SIZE, eye_lines])
    regions = []
    while len(found):
        best = found[weights.argmax()]
        same = np.hypot(*(found[:, :2] - best[:2]).T) <= 0.5 * abs(best[2])
        x, y, side, across, down = np.average(found[same], axis=0, weights=weights[same]).tolist()
        regions.append(Region(x, y, side * CROP_MARGIN, math.atan2(down, across)))
        found, weights = found[~same], weights[~same]
    return regions
