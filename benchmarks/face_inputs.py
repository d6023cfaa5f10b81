"""What the face benchmarks share: their clips, and a way to run stock MediaPipe."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.media import face_clip

DATA = Path(__file__).parents[2] / "shared" / "data"
VIDEOS = DATA / "videos"
WORK = Path(tempfile.gettempdir(), "engagecut-face-benchmarks")
SOURCES = {
    "listening": VIDEOS / "proctoring" / "center_focus.mp4",
    "talking": VIDEOS / "grid" / "sbia1a.mpg",
    "crying, laughing": VIDEOS / "pyfeat" / "WolfgangLanger_Pexels.mp4",
    "talking in a moving car": face_clip(),
}


def ffmpeg(name, *arguments):
    """Makes a file once."""
    path = WORK / name
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        partial = path.with_stem("partial")
        subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments), partial], check=True)
        partial.replace(path)
    return path


def call_clip(name, length_s, height=720):
    """At 30 frames a second and 1.5 Mb/s, with noise, since enlarged footage would decode too easily."""
    width = height * 16 // 9
    fit = f"scale={width}:{height}:force_original_aspect_ratio=decrease"
    fit += f",pad={width}:{height}:-1:-1:gray,setsar=1"
    once = ffmpeg(
        f"{name}-{height}.mp4",
        *("-i", SOURCES[name], "-vf", f"{fit},fps=30,noise=alls=5:allf=t", "-ar", 48000),
        *("-c:v", "libx264", "-preset", "veryfast", "-b:v", round(1.5e6 * (height / 720) ** 2)),
    )
    return ffmpeg(
        f"{name}-{height}-{length_s}.mp4", "-stream_loop", -1, "-i", once, "-t", length_s, "-c", "copy"
    )


def stock(*inputs):
    """STOCK_PYTHON has mediapipe installed. It runs with no network, since it sends telemetry."""
    task = Path(os.environ["ENGAGECUT_MODELS"], "face_landmarker.task")
    script = Path(__file__).with_name("face_stock.py")
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.npz")
        command = ["unshare", "-n", os.environ["STOCK_PYTHON"], script, task, result, *inputs]
        began_s = time.monotonic()
        subprocess.run(command, check=True, capture_output=True)
        taken_s = time.monotonic() - began_s
        with np.load(result) as arrays:
            return dict(arrays) | {"total_clock_s": taken_s - arrays.get("uncharged_s", 0)}
