"""Small inputs that these tests make."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from engagecut.editors.contract import Finding, Footage
from engagecut.media.probe import MediaInfo, VideoInfo
from engagecut.streaming.audience.simulate import straight_through
from engagecut.streaming.audience.viewers import gather
from tests.support.media import write_video

RATE = 25
SECONDS = 40
CUTS_S = (7, 15, 23, 31)
DULL_S = (15, 23)
"""A still, silent shot."""


def audience_of(rows, seconds):
    return gather([straight_through(row) for row in rows], seconds)


def write_film(path, seconds=SECONDS, cuts_s=CUTS_S, dull_s=DULL_S, **options):
    """Shots of moving stripes over a steady tone, but for one that is still and silent."""
    time_s = np.arange(seconds * 16_000) / 16_000
    sound = 0.2 * np.sin(2 * np.pi * 330 * time_s) * ((time_s < dull_s[0]) | (time_s >= dull_s[1]))
    colours = np.array([(220, 120, 90), (90, 200, 120), (150, 150, 150), (110, 140, 240), (230, 210, 90)])

    def frame(number):
        shot = np.searchsorted(cuts_s, number / RATE, "right")
        moved = 0 if dull_s[0] <= number / RATE < dull_s[1] else number
        stripes = 0.75 + 0.2 * np.sin((np.arange(128) + moved) / (5 + shot))
        return np.tile(stripes[:, None] * colours[shot], (72, 1, 1)).astype(np.uint8)

    return write_video(path, map(frame, range(seconds * RATE)), RATE, sound, **options)


def write_viewers(folder, rows):
    folder.mkdir(exist_ok=True)
    paths = [folder / f"viewer{number}.csv" for number in range(len(rows))]
    for path, row in zip(paths, rows, strict=True):
        path.write_text(
            "second,score\n" + "".join(f"{second},{score:.3f}\n" for second, score in enumerate(row))
        )
    return paths


def footage(cuts=(), words=(), frames=1000):
    """Measurements without a file. `words` are frame ranges of speech, and the rest is room tone."""
    video = VideoInfo(0, "h264", 128, 72, Fraction(RATE), frames, 0, Fraction(1), False, False)
    info = MediaInfo(Path("film.mp4"), frames / RATE, frames / RATE, Fraction(0), video, (), None, "mov")
    speech = np.zeros(frames, bool)
    for word in words:
        speech[word.start : word.stop] = True
    shots = tuple(map(range, (0, *cuts), (*cuts, frames)))
    colour, flat = np.full((frames, 3), (55, 0, 0), np.float32), np.ones(frames, np.float32)
    loudness_db, tones = np.where(speech, -20, -60).astype(np.float32), flat[:, None] * np.float32([10, 95])
    return Footage(info, shots, colour, 20 * flat, 0.02 * flat, loudness_db, speech, tones)


def dip(start, end):
    return Finding(kind="dip", start_frame=start, end_frame=end, evidence={})
