"""A synthetic corpus: camera moves over pictures, joined in OTIO timelines by a made-up editor.

The editor's choices depend on the style, on the clips and on the choice before, with some chance.
Its rule shares nothing with the default recommender's cues.
"""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import opentimelineio as otio
from scipy.special import expit, logit

from engagecut.editors.transitions.style import BUILT_IN, read_style
from tests.support.media import write_video

RATE, FRAMES = 12, 18
MOVES = {"still": (0, 0, 0), "left": (-1, 0, 0), "right": (1, 0, 0), "down": (0, 1, 0), "in": (0, 0, 1)}
STYLES = {path.stem: read_style(path) for path in sorted(BUILT_IN.glob("*.json"))}


def moving(picture, move, gain=1.0, frames=FRAMES, size=(96, 54), rate=RATE):
    """The picture's content moves as named, at a fifth of the width a second."""
    right, down, zoom = MOVES[move]
    width, height = size
    picture = cv2.resize(picture, (2 * width, 2 * height), interpolation=cv2.INTER_AREA)
    picture = cv2.convertScaleAbs(picture, alpha=gain)
    for number in range(frames):
        travel = 0.2 * (number - frames / 2) / rate
        matrix = cv2.getRotationMatrix2D((width, height), 0, np.exp(zoom * travel))
        matrix[:, 2] += np.array([right, down]) * travel * width - (width / 2, height / 2)
        yield cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REFLECT)


def write_otio(path, clips, names, rate=RATE):
    """`clips` are (file, first frame, frames)."""
    track = otio.schema.Track()
    for (file, start, frames), name in zip(clips, ["cut", *names], strict=True):
        if name != "cut":
            half = otio.opentime.RationalTime(3, rate)
            track.append(otio.schema.Transition(name, "SMPTE_Dissolve", half, half))
        span = otio.opentime.TimeRange(*(otio.opentime.RationalTime(n, rate) for n in (start, frames)))
        track.append(otio.schema.Clip(Path(file).name, otio.schema.ExternalReference(str(file)), span))
    path.parent.mkdir(parents=True, exist_ok=True)
    otio.adapters.write_to_file(otio.schema.Timeline(tracks=[track]), str(path))
    return path


def _choose(style, move, light_changes, previous, random):
    effects = {name: weight for name, weight in style.weights.items() if name != "cut"}
    odds = (
        logit(1 - style.shares[0]) + (2.5 if light_changes else -2.5) + (0.7 if previous == "cut" else -0.7)
    )
    if random.random() > expit(odds):
        return "cut"
    if random.random() < 0.25:
        return str(random.choice(list(effects), p=np.array(list(effects.values())) / sum(effects.values())))
    return list(effects)[list(MOVES).index(move)]


def make_corpus(folder, pictures, videos_per_set, seed=0):
    """Each pair of pictures is one set of footage, which its videos share with no other set."""
    random = np.random.default_rng(seed)
    takes = [(move, gain) for move in MOVES for gain in (0.4, 1.3)]
    (folder / "media").mkdir(parents=True)
    for first in range(0, len(pictures) - 1, 2):
        files = []
        for number in (first, first + 1):
            level = 110 / pictures[number].mean()
            frames = (frame for move, gain in takes for frame in moving(pictures[number], move, gain * level))
            files.append(write_video(folder / "media" / f"{number}.mp4", frames, RATE))
        for video in range(videos_per_set):
            style_name = list(STYLES)[video % len(STYLES)]
            order = random.integers(len(takes), size=random.integers(5, 11))
            names = ["cut"]
            for a, b in pairwise(order):
                names.append(
                    _choose(STYLES[style_name], takes[a][0], takes[a][1] != takes[b][1], names[-1], random)
                )
            clips = [(files[at % 2], int(take) * FRAMES, FRAMES) for at, take in enumerate(order)]
            write_otio(folder / style_name / f"{first}-{video}.otio", clips, names[1:])
    return folder
