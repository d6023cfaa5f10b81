"""Transitions that handle the pictures as objects: a cube, two cards and a page."""

import math

import cv2
import numpy as np

from engagecut.editors.transitions.blends.easing import ease, swell
from engagecut.editors.transitions.blends.planes import (
    BLACK,
    WHITE,
    Draw,
    Drawer,
    Plane,
    Planes,
    grid,
    matte,
    moved,
    resized,
    tinted,
)

UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def _lay(canvas: Planes, picture: Planes, corners: Plane, shade: float) -> None:
    """Draws the picture between four corners, in shares of the frame. Its sides must be upright."""
    lit = tinted(picture, BLACK, (shade, shade))
    for target, plane, black in zip(canvas, lit, BLACK, strict=True):
        size = np.array(plane.shape[::-1])
        places = corners * size
        (left, top), (right, bottom) = (
            edge.clip(0, size).astype(int) for edge in (np.floor(places.min(0)), np.ceil(places.max(0)))
        )
        if right - left < 2:
            continue
        ends = (UNIT_SQUARE * size, places - (left, top))
        matrix = cv2.getPerspectiveTransform(*((end - 0.5).astype(np.float32) for end in ends))
        # Sampling against a black border is what smooths the slanted edges.
        target[top:bottom, left:right] = cv2.warpPerspective(
            plane, matrix, (right - left, bottom - top), borderValue=black
        )


def _dark(like: Planes) -> Planes:
    return [np.full_like(plane, value) for plane, value in zip(like, BLACK, strict=True)]


def _cube(width: int, height: int) -> Draw:
    """The cube backs away as it turns, so that its near edge stays in the frame."""
    eye = 2.2

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        canvas, turn = _dark(a), ease(time) * math.pi / 2
        centre = eye + 0.5 + 0.5 * math.sin(2 * turn)
        for picture, angle in ((a, -turn), (b, math.pi / 2 - turn)):
            if centre * math.cos(angle) <= 0.5:  # It faces away.
                continue
            across, down = (UNIT_SQUARE - 0.5).T
            x = across * math.cos(angle) + 0.5 * math.sin(angle)
            depth = centre + across * math.sin(angle) - 0.5 * math.cos(angle)
            corners = np.column_stack([x, down]) * (eye / depth)[:, None] + 0.5
            _lay(canvas, picture, corners, 0.6 * (1 - math.cos(angle)))
        return canvas

    return draw


def _switch(width: int, height: int) -> Draw:
    """Two cards circle each other, and pass side by side."""

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        canvas, turn = _dark(a), ease(time) * math.pi
        cards = [(a, turn), (b, turn - math.pi)]
        for picture, angle in cards if time > 0.5 else cards[::-1]:
            distance = (1 - math.cos(angle)) / 2
            corners = (UNIT_SQUARE - 0.5) / (1 + 2.3 * distance) + (0.5 - 0.25 * math.sin(angle), 0.5)
            _lay(canvas, picture, corners, max(0, 1.6 * distance - 0.8))
        return canvas

    return draw


def _turn_page(width: int, height: int) -> Draw:
    """The page folds back from its bottom right corner, and shows through its own back."""
    x, y = grid(width, height)
    normal = np.array([0.94, 0.342])
    place = x * float(normal[0]) + y * float(normal[1])
    reach, sample = float(place.max()) + 0.02, 4 / math.hypot(width, height)
    mirror = np.eye(2) - 2 * np.outer(normal, normal)
    sheet = np.ones_like(place)

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        fold = reach * (1 - 2 * ease(time))
        beyond = place - fold
        shift = tuple(normal * fold * math.hypot(width, height) / width)
        flap = moved(sheet, mirror, shift, borderMode=cv2.BORDER_CONSTANT)
        faint = tinted([resized(a[0], a[1]), *a[1:]], WHITE, (0.72, 0.8))
        back = [
            resized(moved(plane, mirror, shift, borderMode=cv2.BORDER_CONSTANT, borderValue=paper), like)
            for plane, like, paper in zip(faint, a, WHITE, strict=True)
        ]
        turned = matte(matte(a, back, flap), b, beyond / sample + 0.5)
        # One shadow rounds the fold and falls on the next page; another lies under the flap's edge.
        under, near = flap[::2, ::2].copy(), beyond[::2, ::2].copy()
        cast = cv2.blur(under, (1 + width // 80,) * 2) * (1 - under) * (near < 0)
        dark = np.exp(np.abs(near) * -11) * np.where(near < 0, 0.45 * under, np.float32(0.6)) + 0.8 * cast
        shade = cv2.convertScaleAbs(1 - dark * min(1, 5 * swell(time)), alpha=255)
        return [cv2.multiply(turned[0], resized(shade, turned[0]), scale=1 / 255), *turned[1:]]

    return draw


DRAWERS: dict[str, Drawer] = {"cube": _cube, "switch": _switch, "turn_page": _turn_page}
