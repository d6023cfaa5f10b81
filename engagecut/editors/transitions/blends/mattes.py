"""Wipes whose edge is a shape: the heart, the star, the windmill and the panes."""

from functools import partial

import numpy as np

from engagecut.editors.transitions.blends.easing import ease
from engagecut.editors.transitions.blends.planes import Draw, Drawer, Plane, Planes, grid, matte

EDGE = 0.012
"""The width of a feathered edge, where a corner is 1 from the centre."""


def _heart() -> tuple[Plane, Plane]:
    turn = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    up = 13 * np.cos(turn) - 5 * np.cos(2 * turn) - 2 * np.cos(3 * turn) - np.cos(4 * turn)
    return np.sin(turn) ** 3, -(up + 3) / 16


def _star() -> tuple[Plane, Plane]:
    corner = np.arange(11)
    points = np.where(corner % 2, 0.48, 1) * np.exp(1j * (corner * np.pi / 5 - np.pi / 2))
    outline = np.interp(np.linspace(0, 10, 720, endpoint=False), corner, points)
    return outline.real, outline.imag


def _iris(outline: tuple[Plane, Plane], width: int, height: int) -> Draw:
    """The outline grows from the centre until it clears the picture."""
    x, y = grid(width, height)
    across, down = outline
    reach = np.interp(np.arctan2(y, x), np.arctan2(down, across), np.hypot(across, down), period=2 * np.pi)
    size = (np.hypot(x, y) / reach).astype(np.float32)
    full = float(size.max()) + 2 * EDGE

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        return matte(a, b, (full * ease(time) ** 1.5 - size) / (2 * EDGE))

    return draw


def _windmill(width: int, height: int) -> Draw:
    """Four curved blades turn and widen."""
    x, y = grid(width, height)
    radius = np.hypot(x, y)
    blades = (np.arctan2(y, x) - 0.7 * radius) * (2 / np.pi)
    # The same feather in pixels spans more of a blade near the hub.
    feather = np.minimum(1.5 * EDGE / np.maximum(radius, EDGE), 0.5)

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        turned = blades - 1.25 * ease(time)
        from_spine = 2 * np.abs(turned - np.rint(turned))
        return matte(a, b, (ease(time) - from_spine) / feather + ease(time))

    return draw


def _pane(width: int, height: int) -> Draw:
    """Panes grow from their centres, one after another from the top left."""
    x, y = grid(width, height)
    columns, rows = (5, 3) if width >= height else (3, 5)
    across, column = np.modf((x / -x.min() + 1) * 0.4999 * columns)
    down, row = np.modf((y / -y.min() + 1) * 0.4999 * rows)
    from_centre = 2 * np.maximum(np.abs(across - 0.5), np.abs(down - 0.5))
    due = 0.55 * from_centre + 0.45 * (column + row) / (columns + rows - 2)

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        return matte(a, b, (ease(time) * (1 + 2 * EDGE) - due) / (2 * EDGE))

    return draw


DRAWERS: dict[str, Drawer] = {
    "heart_1": partial(_iris, _heart()),
    "star_1": partial(_iris, _star()),
    "windmill": _windmill,
    "pane": _pane,
}
