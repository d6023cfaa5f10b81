"""Scenes made of the shipped talking face and the shipped portrait, and a way to run them without a file."""

from functools import cache

import av
import cv2
import numpy as np

from engagecut.media.picture import Picture
from engagecut.models.estimator import Estimator, Models
from engagecut.records import Options
from engagecut.settings import Settings
from tests.support.browser import face_frames
from tests.support.media import portrait

RATE = 5


@cache
def models():
    return Models(Settings(), threads=1)


@cache
def _talking():
    frames = face_frames()[:27:3]
    return frames + frames[-2:0:-1]


def talker(tick):
    return _talking()[tick % len(_talking())]


@cache
def poster():
    return portrait()[:240, 80:373]


def swaying(tick):
    """The portrait, made to move as a second person would."""
    shear = np.array([[1, 0.03 * np.sin(tick), 4 * np.sin(tick)], [0, 1, 0]])
    return cv2.warpAffine(poster(), shear, poster().shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def layout(*tiles, size=(360, 640)):
    """Each tile is pixels with their left, top and height."""
    frame = np.full((*size, 3), 40, np.uint8)
    for pixels, left, top, height in tiles:
        width = round(height * pixels.shape[1] / pixels.shape[0])
        frame[top : top + height, left : left + width] = cv2.resize(pixels, (width, height), interpolation=3)
    return frame


def picture(rgb, time_s):
    return Picture(av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24"), time_s)


class Call:
    def __init__(self, options=None, **arguments):
        self.estimator = Estimator(models(), options or Options(), **arguments)
        self.tick, self.followed_x = 0, []

    def play(self, seconds, scene):
        """Returns those seconds' records, and keeps where the followed face's centre was."""
        records, self.followed_x = [], []
        for _ in range(seconds * RATE):
            self.estimator.see(picture(scene(self.tick), self.tick / RATE))
            if box := self.estimator.followed:
                self.followed_x.append(box.left + box.width / 2)
            self.tick += 1
            if self.tick % RATE == 0:
                records.append(self.estimator.close(self.tick // RATE - 1))
        return records

    def statuses(self, seconds, scene):
        return [record.status for record in self.play(seconds, scene)]
