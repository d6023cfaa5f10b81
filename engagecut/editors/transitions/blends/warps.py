"""Transitions that bend the whole picture: zooms, the ripple and the kaleidoscope."""

from functools import partial

import cv2
import numpy as np

from engagecut.editors.transitions.blends.easing import between, ease, snap, swell
from engagecut.editors.transitions.blends.planes import (
    WHITE,
    Draw,
    Drawer,
    Plane,
    Planes,
    grid,
    mix,
    moved,
    resized,
    tinted,
)


def _zoomed(picture: Planes, scale: float) -> Planes:
    return [moved(plane, np.eye(2) * scale) for plane in picture]


def _halved(picture: Planes) -> Planes:
    return [resized(plane, plane[::2, ::2]) for plane in picture]


def _pull(factor: float, width: int, height: int) -> Draw:
    """One zoom runs through both shots, and is fastest at the join, where its blur hides the change."""

    def zoom(a: Planes, b: Planes, time: float) -> Planes:
        share = between(time, 0.42, 0.58)
        return mix(
            _zoomed(a, factor ** snap(time)) if share < 1 else a,
            _zoomed(b, factor ** (snap(time) - 1)) if share > 0 else b,
            share,
        )

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        speed = swell(time) ** 2
        if speed < 0.1:
            return zoom(a, b, time)
        # The blur hides the halved size too. Four doublings make 16 samples along the radius.
        small = zoom(_halved(a), _halved(b), time)
        for part in (1 / 2, -1 / 4, -1 / 8, 1 / 16):
            small = mix(small, _zoomed(small, 1 + 0.16 * speed * part), 0.5)
        return [resized(plane, like) for plane, like in zip(small, a, strict=True)]

    return draw


def _remapped(picture: Planes, x: Plane, y: Plane) -> Planes:
    """`x` and `y` say where each chroma sample comes from, in chroma samples."""
    places = cv2.merge([x, y])
    maps = [cv2.resize(2 * places + 0.5, picture[0].shape[::-1]), places, places]
    return [
        cv2.remap(plane, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        for plane, where in zip(picture, maps, strict=True)
    ]


def _ripple_memory(width: int, height: int) -> Draw:
    """The flashback: the picture waves like water, and pales."""
    columns, rows = np.meshgrid(*(np.arange(size // 2, dtype=np.float32) for size in (width, height)))

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        wave = np.sin(rows[:, :1] * (50 / height) - 9 * time) * (0.012 * width * swell(time))
        waved = _remapped(mix(a, b, between(time, 0.2, 0.8)), columns + wave, rows)
        return tinted(waved, WHITE, (0.08 * swell(time), 0.6 * swell(time)))

    return draw


def _kaleidoscope(width: int, height: int) -> Draw:
    """Six pairs of mirrors show one turning wedge of the picture."""
    x, y = grid(width, height)
    wedge = np.abs(np.arctan2(y, x) % (np.pi / 3) - np.pi / 6)
    radius = np.hypot(x, y) * (0.8 * float(np.hypot(width, height)) / 4)
    along, aside = radius * np.cos(wedge), radius * np.sin(wedge)

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        picture = mix(a, b, between(time, 0.4, 0.6))
        angle = 1.2 * (ease(time) - 0.5)
        cos, sin = float(np.cos(angle)), float(np.sin(angle))
        mirrored = _remapped(
            picture,
            cv2.addWeighted(along, cos, aside, -sin, width / 8),
            cv2.addWeighted(along, sin, aside, cos, height / 4),
        )
        return mix(picture, mirrored, between(min(time, 1 - time), 0, 0.3))

    return draw


DRAWERS: dict[str, Drawer] = {
    "pull_in": partial(_pull, 3),
    "pull_out": partial(_pull, 1 / 3),
    "memory_2": _ripple_memory,
    "kaleidoscope": _kaleidoscope,
}
