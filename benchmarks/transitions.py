"""Times recommending and rendering at 1080p, beside ffmpeg's xfade at the same encoder settings.

python -m benchmarks.transitions prepare FOLDER FILM
python -m benchmarks.transitions recommend|xfade|own|memory FOLDER
"""

import argparse
import resource
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path

from engagecut.editors.transitions.api import transitions
from engagecut.editors.transitions.blends import xfade
from engagecut.editors.transitions.catalog import NAMES
from engagecut.media.encode import X264
from engagecut.media.probe import probe

RATE, CLIP_S = 30, 4
ENCODE = ["-c:v", "libx264", "-preset", X264["preset"], "-crf", X264["crf"], "-pix_fmt", "yuv420p"]
PEERS = {
    "mix": "fade",
    "left": "slideleft",
    "circle_1": "circleopen",
    "blur": "hblur",
    "clock_wipe": "radial",
}


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def timed(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def prepare(folder: Path, film: Path) -> None:
    """A camera's clips have a keyframe each second. An export of this length has only its first."""
    folder.mkdir(parents=True, exist_ok=True)
    for kind, keyframes, length_s in (("camera", RATE, CLIP_S), ("export", 250, CLIP_S), ("short", RATE, 2)):
        for number, start_s in enumerate((11.9, 18)):
            first = folder / f"{kind}-{number:02}.mp4"
            picture = [
                "-vf",
                f"scale=1920:1080,setsar=1,fps={RATE}",
                *ENCODE,
                "-g",
                keyframes,
                "-sc_threshold",
                0,
            ]
            ffmpeg("-ss", start_s, "-t", length_s, "-i", film, *picture, "-ac", 2, first)
            for copy in range(number + 2, 20, 2):
                shutil.copy(first, folder / f"{kind}-{copy:02}.mp4")


def recommend(folder: Path) -> None:
    transitions(sorted(folder.glob("camera-*"))[:2], model=False)
    for kind in ("camera", "export"):
        seconds = timed(partial(transitions, sorted(folder.glob(f"{kind}-*")), model=False))
        print(f"20 {kind} clips: {seconds:.2f} s")


def _render(folder: Path, name: str) -> tuple[float, int, list[Path]]:
    clips, out = sorted(folder.glob("short-*"))[:2], folder / "ours.mp4"
    start = time.perf_counter()
    (choice,) = transitions(clips, "nature", out, choose={1: name}, model=False)
    return time.perf_counter() - start, choice.frames, clips


def beside_xfade(folder: Path) -> None:
    """Our time includes reading the clips and recommending."""
    transitions(sorted(folder.glob("short-*"))[:2], model=False)
    for name, peer in PEERS.items():
        ours, frames, clips = _render(folder, name)
        length_s, offset_s = frames / RATE, (probe(clips[0]).video.frames - frames) / RATE
        graph = (
            f"[0:v][1:v]xfade={peer}:duration={length_s}:offset={offset_s};[0:a][1:a]acrossfade=d={length_s}"
        )
        inputs = [argument for clip in clips for argument in ("-i", clip)]
        theirs = timed(partial(ffmpeg, *inputs, "-filter_complex", graph, *ENCODE, folder / "theirs.mp4"))
        print(f"{name:12} ours {ours:.2f} s, ffmpeg {theirs:.2f} s: {theirs / ours:.2f}x")


def own(folder: Path) -> None:
    transitions(sorted(folder.glob("short-*"))[:2], model=False)
    for name in (name for name in NAMES[1:] if name not in xfade.DRAWERS):
        seconds, frames, _ = _render(folder, name)
        total = probe(folder / "ours.mp4").video.frames
        print(f"{name:12} {total / RATE / seconds:.2f}x real time, with {frames} of {total} frames in it")


def memory(folder: Path) -> None:
    clips = sorted(folder.glob("short-*"))
    for count in (2, 20):
        transitions(clips[:count], "slideshow", folder / "ours.mp4", model=False)
        print(
            f"{count} clips: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at the peak"
        )


if __name__ == "__main__":
    jobs = {"prepare": prepare, "recommend": recommend, "xfade": beside_xfade, "own": own, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("paths", type=Path, nargs="+")
    options = parser.parse_args()
    jobs[options.job](*options.paths)
