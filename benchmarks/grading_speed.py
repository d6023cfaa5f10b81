"""Speed of grading beside its peers, by the clock, in one run.

    python -m benchmarks.grading_speed PHOTO VIDEO SCRATCH [reverse] [video] [commands]

`reverse` needs color-matcher on PYTHONPATH, and `video` the ffmpeg program. Inputs are made once in SCRATCH.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from engagecut.editors.grading.apply import apply_grade
from engagecut.editors.grading.context.style import context_grade
from engagecut.editors.grading.effect import build
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.design import reverse_grade
from engagecut.media.encode import X264
from engagecut.media.filters import FilterChain
from engagecut.media.images import load_image, save_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames

WAVE = 0.04 * np.sin(np.arange(18))
LOOK = Recipe.of({"exposure": 0.4, "shadows": 0.4, "saturation": 0.2, "colour_curves": WAVE})
ENGAGECUT = Path(sys.executable).with_name("engagecut")
ENCODER = ["-c:v", "libx264", "-preset", X264["preset"], "-crf", X264["crf"], "-pix_fmt", "yuv420p"]


def seconds(work: Callable[[], object], times: int = 1) -> float:
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)


def program(*command: object) -> Callable[[], object]:
    return partial(subprocess.run, list(map(str, command)), check=True, capture_output=True)


def prepare(photo: Path, video: Path, scratch: Path) -> None:
    """The large photo is an enlargement with added grain, so that it compresses as a camera's does."""
    scratch.mkdir(parents=True, exist_ok=True)
    small = load_image(photo).rgb
    grain = np.random.default_rng(0).integers(0, 9, (4000, 6000, 3), np.uint8)
    for name, rgb in (("small", small), ("24MP", cv2.add(cv2.resize(small, (6000, 4000)), grain))):
        save_image(scratch / f"{name}.jpg", rgb)
        save_image(scratch / f"{name}-edited.jpg", render(LOOK, rgb))
    program("ffmpeg", "-y", "-i", video, "-t", 4, "-an", "-s", "1920x1080", *ENCODER, scratch / "1080p.mp4")()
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
        peer = seconds(partial(ColorMatcher().transfer, source, edited, "hm-mkl-hm"))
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
        "engagecut": program(ENGAGECUT, "grade", "apply", scratch / "look.json", clip, "--out", out),
        "ffmpeg": program("ffmpeg", "-y", "-i", clip, "-vf", f"lut3d={cube}", *ENCODER, out),
    }.items():
        print(f"{name} command, {probe(clip).require_video().frames} frames: {seconds(command, 2):.2f} s")


def commands(scratch: Path) -> None:
    for name in ("small", "24MP"):
        source, out = scratch / f"{name}.jpg", scratch / "out.json"
        for arguments in (
            ("reverse", source, scratch / f"{name}-edited.jpg", "--out", out),
            ("apply", scratch / "look.json", source, "--out", scratch / "out.jpg"),
            ("context", source, "--background", "navy", "--out", out),
        ):
            print(f"{name}: grade {arguments[0]} {seconds(program(ENGAGECUT, 'grade', *arguments)):.2f} s")
        print(f"{name}: context_grade {seconds(partial(context_grade, source, background='navy')):.2f} s")


if __name__ == "__main__":
    photo_path, video_path, folder = map(Path, sys.argv[1:4])
    if not (folder / "look.cube").exists():
        prepare(photo_path, video_path, folder)
    for part in (reverse, video, commands):
        if part.__name__ in sys.argv[4:]:
            part(folder)
