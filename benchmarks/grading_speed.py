"""Speed of grading beside its peers, by the clock, in one run.

    python -m benchmarks.grading_speed PHOTO VIDEO SCRATCH [reverse] [video]

`reverse` needs color-matcher on PYTHONPATH, and `video` the ffmpeg program. Inputs are made once in SCRATCH.
"""

import statistics
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.cost import ENCODER, cost_of, ffmpeg, seconds
from engagecut.editors.grading.apply import apply_grade
from engagecut.editors.grading.effect import build
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.design import reverse_grade
from engagecut.media.filters import FilterChain
from engagecut.media.images import load_image, save_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames

# Not from `tests`, which color-matcher hides with a package of the same name.
ENGAGECUT = Path(sys.executable).with_name("engagecut")
WAVE = 0.04 * np.sin(np.arange(18))
LOOK = Recipe.of({"exposure": 0.4, "shadows": 0.4, "saturation": 0.2, "colour_curves": WAVE})


def prepare(photo: Path, video: Path, scratch: Path) -> None:
    """The large photo is an enlargement with added grain, so that it compresses as a camera's does."""
    scratch.mkdir(parents=True, exist_ok=True)
    small = load_image(photo).rgb
    grain = np.random.default_rng(0).integers(0, 9, (4000, 6000, 3), np.uint8)
    for name, rgb in (("small", small), ("24MP", cv2.add(cv2.resize(small, (6000, 4000)), grain))):
        save_image(scratch / f"{name}.jpg", rgb)
        save_image(scratch / f"{name}-edited.jpg", render(LOOK, rgb))
    ffmpeg("-i", video, "-t", 4, "-an", "-s", "1920x1080", "-preset", "veryfast", scratch / "1080p.mp4")
    for name in ("look.json", "look.cube"):
        apply_grade(LOOK, out=scratch / name)


def reverse(scratch: Path) -> None:
    from color_matcher import ColorMatcher

    for name in ("small", "24MP"):
        paths = scratch / f"{name}.jpg", scratch / f"{name}-edited.jpg"
        recover = partial(reverse_grade, *paths)
        recover()
        source, edited = (load_image(path).rgb for path in paths)
        ours, applying = seconds(recover, 3), seconds(partial(render, LOOK, source))
        peer = seconds(
            partial(ColorMatcher().transfer, source, edited, "hm-mkl-hm"), 1 if name == "24MP" else 3
        )
        print(f"{name}: from files {ours:.2f} s, applying {applying:.2f} s; color-matcher {peer:.2f} s")


def video(scratch: Path) -> None:
    clip, cube = scratch / "1080p.mp4", scratch / "look.cube"
    frames = [picture.upright() for picture in read_frames(probe(clip), 40, 60)]
    ours, peer = build(LOOK.data(), 1920, 1080, 1), FilterChain(f"lut3d={cube}", "format=yuv420p")
    for name, grade in (("engagecut", lambda frame: ours(frame, 0)), ("lut3d", peer.push)):
        first = seconds(partial(grade, frames[0]))
        each = statistics.median(seconds(partial(grade, frame)) for frame in frames[1:])
        print(f"{name}: first frame {first:.2f} s, then {1000 * each:.1f} ms a frame")
    out = scratch / "out.mp4"
    for name, command in {
        "engagecut": partial(cost_of, ENGAGECUT, "grade", "apply", scratch / "look.json", clip, "--out", out),
        "ffmpeg": partial(ffmpeg, "-i", clip, "-vf", f"lut3d={cube}", *ENCODER, out),
    }.items():
        print(f"{name} command, {probe(clip).require_video().frames} frames: {seconds(command, 2):.2f} s")


if __name__ == "__main__":
    photo_path, video_path, folder = map(Path, sys.argv[1:4])
    if not (folder / "look.cube").exists():
        prepare(photo_path, video_path, folder)
    for part in (reverse, video):
        if part.__name__ in sys.argv[4:]:
            part(folder)
