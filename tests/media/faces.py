"""Calls in which the face is absent, printed, covered or small. All are synthetic."""

from functools import cache

import cv2
import numpy as np

from engagecut.models.face.canvas import Canvas
from engagecut.models.face.finder import main_face
from tests.face.scenes import RATE, layout, models, poster, swaying, talker

_SKIN = (205, 160, 135)


@cache
def _landmarks(tick):
    return main_face(models().networks, Canvas(talker(tick))).points[:, :2]


def _place(tick, *indices):
    return _landmarks(tick % 16)[list(indices)].mean(axis=0).round().astype(int).tolist()


def glasses(tick, tint=0.1):
    """A `tint` of 1 hides the eyes."""
    frame, lenses, eyes = (
        talker(tick).copy(),
        talker(tick).copy(),
        (_place(tick, 33, 133), _place(tick, 362, 263)),
    )
    for eye in eyes:
        cv2.ellipse(lenses, eye, (21, 15), -14, 0, 360, (25, 25, 30), -1, cv2.LINE_AA)
    frame = cv2.addWeighted(lenses, tint, frame, 1 - tint, 0)
    for eye in eyes:
        cv2.ellipse(frame, eye, (21, 15), -14, 0, 360, (30, 25, 25), 2, cv2.LINE_AA)
        cv2.line(frame, (eye[0] + 8, eye[1] - 10), (eye[0] + 15, eye[1] - 7), (235, 240, 245), 2, cv2.LINE_AA)
    return frame


def sunglasses(tick):
    return glasses(tick, 1)


def _hand(tick, landmark, size):
    frame, (x, y) = talker(tick).copy(), _place(tick, landmark)
    for finger in range(-2, 2):
        centre = x, y + round((finger + 0.5) * size / 4)
        cv2.ellipse(frame, centre, (75, size // 7), 0, 0, 360, _SKIN, -1, cv2.LINE_AA)
        cv2.ellipse(frame, centre, (75, size // 7), 0, 0, 360, (150, 110, 95), 1, cv2.LINE_AA)
    return frame


def hand_on_mouth(tick):
    return _hand(tick, 14, 46) if 2 * RATE <= tick < 5 * RATE else talker(tick)


def hand_on_eyes(tick):
    return _hand(tick, 168, 46) if 2 * RATE <= tick < 5 * RATE else talker(tick)


def hand_on_face(tick):
    return _hand(tick, 4, 150) if 2 * RATE <= tick < 5 * RATE else talker(tick)


def gallery(tick):
    """The talker is one of nine callers, with a face of 5% of the width."""
    places = [(left, top) for top in (10, 190, 370) for left in (60, 380, 700)]
    tiles = [(talker(tick) if n == 5 else swaying(tick + n), *place, 140) for n, place in enumerate(places)]
    return layout(*tiles, size=(540, 960))


def _noisy(frame, tick):
    return cv2.add(frame, np.random.default_rng(tick % 7).integers(0, 14, frame.shape, np.uint8))


def lone_poster(tick):
    return cv2.add(_noisy(poster()[:, :292], tick), (4.0 * (tick % 2),) * 3)


def poster_beside(tick):
    return _noisy(layout((talker(tick), 0, 100, 160), (poster(), 200, 0, 360)), tick)


def absence(length_s):
    """Two seconds there, an empty room, and back in another seat."""

    def scene(tick):
        if 2 * RATE <= tick < (2 + length_s) * RATE:
            return layout(size=(180, 320))
        return layout((talker(tick), 0 if tick < 2 * RATE else 130, 20, 144), size=(180, 320))

    return scene
