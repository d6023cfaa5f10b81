"""Draws a short film with a tune, and with the faults that the editors look for."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.media.encode import VideoWriter
from engagecut.media.soundtrack import SoundFormat, encoded
from engagecut.progress import Progress

WIDTH, HEIGHT, RATE = 640, 360, 24
_SOUND = SoundFormat(16_000, 1)
Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Shot:
    seconds: int
    sky: Colour
    land: Colour
    speed: int
    """Pixels a frame. A shot that stands still is silent too."""
    balloons: int = 1
    light: float = 1.0
    reaction: float = 0.0
    """What the simulated viewers' scores do meanwhile."""


SHOTS = (
    Shot(8, (250, 170, 110), (90, 70, 120), 2),
    Shot(8, (90, 170, 240), (50, 130, 80), 4),
    Shot(10, (200, 205, 215), (120, 125, 110), 0, reaction=-0.26),
    Shot(8, (100, 190, 230), (200, 140, 70), 3),
    Shot(7, (240, 130, 150), (70, 60, 130), 7, balloons=9, reaction=0.2),
    Shot(7, (120, 180, 240), (60, 140, 110), 3),
    Shot(8, (120, 180, 240), (70, 140, 90), 2, light=0.25, reaction=-0.2),
    Shot(8, (130, 185, 235), (80, 140, 80), 4, balloons=2),
    Shot(8, (250, 140, 80), (80, 50, 90), 2),
)
SECONDS = sum(shot.seconds for shot in SHOTS)
_PAINTS = ((230, 60, 60), (250, 200, 50), (255, 255, 255), (40, 170, 190))


def draw_film(path: Path, progress: Progress) -> None:
    tune = [_tune(shot, seed) for seed, shot in enumerate(SHOTS)]
    with VideoWriter(path, WIDTH, HEIGHT, Fraction(RATE), sound=[encoded(tune, _SOUND, {})]) as writer:
        for seed, shot in enumerate(SHOTS):
            land = _landscape(shot, seed)
            places = np.random.default_rng(seed).uniform((60, 60), (WIDTH - 160, 190), (shot.balloons, 2))
            for number in range(shot.seconds * RATE):
                moved = number * shot.speed
                picture = land[:, moved : moved + WIDTH].copy()
                for index, (x, y) in enumerate(places):
                    _balloon(picture, x + moved / 9, y + 14 * np.sin(moved / 70 + index), _PAINTS[index % 4])
                writer.write(cv2.convertScaleAbs(picture, alpha=shot.light))
                progress(writer.frames / (SECONDS * RATE), "Drawing a sample film")


def _landscape(shot: Shot, seed: int) -> NDArray[np.uint8]:
    random, width = np.random.default_rng(seed), WIDTH + shot.speed * shot.seconds * RATE
    haze = np.array([255, 240, 220])
    column = np.linspace(shot.sky, haze, HEIGHT).astype(np.uint8)
    picture = np.repeat(column[:, None], width, axis=1)
    x = np.arange(0, width + 4, 4)
    for depth in range(4):
        waves = sum(np.sin(x / length + random.uniform(0, 7)) * length / 7 for length in (150, 61, 23))
        ridge = np.column_stack([x, 170 + 45 * depth + waves * (1 - depth / 6)])
        outline = np.vstack([ridge, [[width, HEIGHT], [0, HEIGHT]]]).astype(np.int32)
        colour = np.array(shot.land) * (1.2 - 0.2 * depth) + (haze - shot.land) * 0.4 / (1 + 2 * depth)
        cv2.fillPoly(picture, [outline], colour.clip(0, 255).tolist(), cv2.LINE_AA)
    return picture


def _balloon(picture: NDArray[np.uint8], x: float, y: float, paint: Colour) -> None:
    left, top, wood = round(x), round(y), (90, 55, 30)
    for side in (-1, 1):
        cv2.line(picture, (left + 14 * side, top + 18), (left + 4 * side, top + 40), wood, 1, cv2.LINE_AA)
    cv2.rectangle(picture, (left - 5, top + 40), (left + 5, top + 47), wood, -1)
    for half_width, colour in ((22, paint), (13, (255, 245, 225)), (5, paint)):
        cv2.ellipse(picture, (left, top), (half_width, 26), 0, 0, 360, colour, -1, cv2.LINE_AA)


def _tune(shot: Shot, seed: int) -> NDArray[np.float32]:
    time_s = np.arange(_SOUND.rate // 2) / _SOUND.rate
    steps = np.random.default_rng(seed).choice([0, 2, 4, 7, 9, 12], (2 * shot.seconds, 1))
    notes = (
        np.sin(2 * np.pi * 262 * 2 ** (steps / 12) * time_s)
        * np.exp(-6 * time_s)
        * np.minimum(time_s * 200, 1)
    )
    return (0.2 * bool(shot.speed) * notes).reshape(1, -1).astype(np.float32)
