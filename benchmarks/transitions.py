"""Times recommending and rendering at 1080p, beside ffmpeg's xfade at the same encoder settings.

python -m benchmarks.transitions prepare FOLDER FILM
python -m benchmarks.transitions recommend|xfade|own|whole FOLDER
"""

import argparse
import resource
import shutil
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.cost import ENCODER, ffmpeg, seconds
from engagecut.editors.export.files import write_timeline
from engagecut.editors.render.video import encode
from engagecut.editors.timeline.document import from_timeline
from engagecut.editors.timeline.join import Piece, join_clips
from engagecut.editors.transitions.api import transitions
from engagecut.editors.transitions.blends import xfade
from engagecut.editors.transitions.catalog import NAMES
from engagecut.media.probe import probe
from engagecut.progress import silent

RATE, CLIP_S = 30, 4
OWN = [name for name in NAMES[1:] if name not in xfade.DRAWERS]
PEERS = {
    "mix": "fade",
    "left": "slideleft",
    "circle_1": "circleopen",
    "blur": "hblur",
    "clock_wipe": "radial",
}


def prepare(folder: Path, film: Path) -> None:
    """A camera's clips have a keyframe each second. An export of this length has only its first."""
    folder.mkdir(parents=True, exist_ok=True)
    for kind, keyframes, length_s in (("camera", RATE, CLIP_S), ("export", 250, CLIP_S), ("short", RATE, 2)):
        for number, start_s in enumerate((11.9, 18)):
            first = folder / f"{kind}-{number:02}.mp4"
            picture = ["-vf", f"scale=1920:1080,setsar=1,fps={RATE}", "-preset", "veryfast", "-crf", 18]
            picture += ["-g", keyframes, "-sc_threshold", 0]
            ffmpeg("-ss", start_s, "-t", length_s, "-i", film, *picture, "-ac", 2, first)
            for copy in range(number + 2, 20, 2):
                shutil.copy(first, folder / f"{kind}-{copy:02}.mp4")


def recommend(folder: Path) -> None:
    transitions(sorted(folder.glob("camera-*"))[:2], model=False)
    for kind in ("camera", "export"):
        taken_s = seconds(partial(transitions, sorted(folder.glob(f"{kind}-*")), model=False))
        print(f"20 {kind} clips: {taken_s:.2f} s")


def beside_xfade(folder: Path) -> None:
    """Two clips of 2 s, with a transition of 29 frames."""
    clips, frames = sorted(folder.glob("short-*"))[:2], 29
    length_s, offset_s = frames / RATE, (probe(clips[0]).video.frames - frames) / RATE
    inputs = [argument for clip in clips for argument in ("-i", clip)]

    def render(name: str) -> None:
        write_timeline(join_clips(list(map(Piece, clips)), [(name, frames)]), folder / "ours.mp4")

    for name, peer in PEERS.items():
        graph = (
            f"[0:v][1:v]xfade={peer}:duration={length_s}:offset={offset_s};[0:a][1:a]acrossfade=d={length_s}"
        )
        ours = seconds(partial(render, name))
        theirs = seconds(partial(ffmpeg, *inputs, "-filter_complex", graph, *ENCODER, folder / "theirs.mp4"))
        print(f"{name:12} ours {ours:.2f} s, ffmpeg {theirs:.2f} s: {theirs / ours:.2f}x")


def own(folder: Path) -> None:
    """The hardest case: only the transition's frames, each with two decodes, a blend and an encode."""
    pieces, frames = list(map(Piece, sorted(folder.glob("camera-*"))[:2])), 59
    for name in OWN:
        cut = from_timeline(join_clips(pieces, [(name, frames)]))
        start = cut.video[1].at - cut.video[1].head
        taken_s = seconds(
            partial(encode, cut, range(start, start + frames), (1920, 1080), folder / "ours.mp4", silent)
        )
        print(f"{name:12} {frames / taken_s:.1f} frames a second")


def whole(folder: Path) -> None:
    """The Python call from clips of 2 s to a video, with our own transitions in turn at every join."""
    clips, out = sorted(folder.glob("short-*")), folder / "ours.mp4"
    for count in (4, 20):
        choose = dict(zip(range(1, count), cycle(OWN)))
        taken_s = seconds(partial(transitions, clips[:count], "slideshow", out, choose=choose, model=False))
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{count} clips: {probe(out).video.frames / taken_s:.1f} frames a second, peak {peak_mb:.0f} MB"
        )


if __name__ == "__main__":
    jobs = {"prepare": prepare, "recommend": recommend, "xfade": beside_xfade, "own": own, "whole": whole}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("paths", type=Path, nargs="+")
    options = parser.parse_args()
    jobs[options.job](*options.paths)
