"""Dissolves with light in them. Each brightens once and settles, so it is one flash at most."""

import cv2
import numpy as np

from engagecut.editors.transitions.blends.easing import between, ease, swell
from engagecut.editors.transitions.blends.planes import (
    BLACK,
    WHITE,
    Draw,
    Drawer,
    Plane,
    Planes,
    blurred,
    grid,
    matte,
    mix,
    resized,
    tinted,
)

LAMP = (235, 112, 140)
SEPIA = (190, 113, 140)


def _screen(luma: Plane, light: Plane, strength: float) -> Plane:
    """Adds light as a second exposure does, so it never passes white."""
    room = cv2.subtract(np.full_like(luma, WHITE[0]), luma)
    glow = resized(cv2.subtract(light, np.full_like(light, BLACK[0])), luma)
    return cv2.add(luma, cv2.multiply(room, glow, scale=strength / (WHITE[0] - BLACK[0])))


def _superimpose(width: int, height: int) -> Draw:
    """The incoming highlights arrive first, both pictures hold, and the outgoing highlights leave last."""

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        both = [_screen(a[0], b[0], 0.85), *mix(a[1:], b[1:], 0.5)]
        return mix(a, both, between(time, 0, 0.4)) if time < 0.5 else mix(both, b, between(time, 0.6, 1))

    return draw


def _floodlight(width: int, height: int) -> Draw:
    """A warm lamp sweeps along the top and blooms the highlights."""
    x, y = (axis[::4, ::4] for axis in grid(width, height))

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        luma, *chroma = mix(a, b, between(time, 0.35, 0.65))
        lit = [_screen(luma, blurred(luma, 0.04), swell(time)), *chroma]
        beam = np.exp(-1.1 * ((x - 1.8 * (ease(time) - 0.5)) ** 2 + (y + 0.35) ** 2))
        light = [np.full_like(plane, value) for plane, value in zip(lit, LAMP, strict=True)]
        return matte(lit, light, beam * swell(time))

    return draw


def _blanch(width: int, height: int) -> Draw:
    """The picture overexposes and loses its colour, until only its shadows are left."""
    levels = np.arange(256)
    darkness = ((WHITE[0] - levels) / (WHITE[0] - BLACK[0])).clip(0, 1)

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        luma, *chroma = tinted(mix(a, b, between(time, 0.4, 0.6)), WHITE, (0, swell(time)))
        lift = (darkness - darkness ** (1 + 5 * swell(time))) * (WHITE[0] - BLACK[0])
        return [cv2.LUT(luma, np.rint(levels + lift).astype(np.uint8)), *chroma]

    return draw


def _sepia_memory(width: int, height: int) -> Draw:
    """An old photograph: sepia, with edges that go soft and dark."""
    rim = np.hypot(*grid(width, height))[::4, ::4] ** 1.5

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        old = tinted(mix(a, b, between(time, 0.25, 0.75)), SEPIA, (0.2 * swell(time), 0.9 * swell(time)))
        soft = cv2.convertScaleAbs(blurred(old[0], 0.02), alpha=0.5, beta=BLACK[0] / 2)
        return matte(old, [resized(soft, old[0]), *old[1:]], (0.15 + rim) * swell(time))

    return draw


DRAWERS: dict[str, Drawer] = {
    "superimpose": _superimpose,
    "floodlight": _floodlight,
    "blanch": _blanch,
    "memory_1": _sepia_memory,
}
