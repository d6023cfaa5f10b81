"""Pictures and joins for the tests."""

import numpy as np

from engagecut.editors.transitions.ends import Join, Motion
from engagecut.media.images import load_image
from tests.support.media import shipped

PHOTOS = (
    "astronaut.png", "coffee.png", "chelsea.png", "rocket.jpg", "motorcycle_left.png", "ihc.png",
    "camera.png", "coins.png", "brick.png", "gravel.png",
)  # fmt: skip


def photo(number):
    return load_image(shipped("scikit-image", PHOTOS[number]), 256).rgb8


def join(motion=None, brightness=(0.5, 0.5), length_s=(5, 5), picture=0.0, colours=0.66, speech=False):
    """By default no cue speaks for or against anything."""
    return Join((motion or Motion(0.15), Motion(0.15)), brightness, length_s, picture, colours, speech)


def most_flashes_in_a_second(levels, rate):
    """A flash is a pair of opposite swings of a tenth of the range or more."""
    swings, extreme, direction = [], levels[0], 0
    for number, level in enumerate(levels):
        if (level - extreme) * direction > 0:
            extreme = level
        elif abs(level - extreme) >= 22:
            direction, extreme = np.sign(level - extreme), level
            swings.append(number)
    return max((sum(0 <= other - first < rate for other in swings) // 2 for first in swings), default=0)
