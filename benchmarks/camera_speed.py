"""Camera moves beside ffmpeg, whole commands by the clock, in one run.

    python -m benchmarks.camera_speed SCRATCH [prepare] [read] [render] [others] [memory]

It needs an ffmpeg program with vidstab. `prepare` makes the inputs in SCRATCH.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from engagecut.media.encode import X264
from engagecut.media.images import load_image, save_image
from tests.camera import scenes
from tests.support.media import shipped, write_video

CAMERA = [Path(sys.executable).with_name("engagecut"), "camera"]
FFMPEG = ["ffmpeg", "-y"]
ENCODER = ["-c:v", "libx264", "-preset", X264["preset"], "-crf", X264["crf"], "-pix_fmt", "yuv420p"]
FRAMES = 300
HD = (1920, 1080)


def timed(name: str, *command: object) -> float:
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - began
    assert status == 0, command
    print(
        f"{name}: {wall_s:.2f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"{usage.ru_maxrss / 1024:.0f} MB"
    )
    return wall_s


def prepare() -> None:
    """A real photo, enlarged and given grain, filmed along a known path past a moving subject."""
    room, cat = (
        load_image(shipped("scikit-image", name)).rgb8 for name in ("motorcycle_left.png", "chelsea.png")
    )
    grain = np.random.default_rng(0).integers(0, 9, (1440, 2560, 1), np.uint8).repeat(3, axis=2)
    photo = cv2.add(cv2.resize(room[40:457], (2560, 1440), interpolation=cv2.INTER_CUBIC), grain)
    save_image(Path("photo.jpg"), photo)
    save_image(Path("small.jpg"), cv2.resize(photo, (640, 360), interpolation=cv2.INTER_AREA))
    disparity = np.load(shipped("scikit-image", "motorcycle_disp.npz"))["arr_0"][40:457]
    known = np.uint8(np.nan_to_num(disparity, posinf=0) * 4)
    save_image(
        Path("depth.png"), np.dstack([cv2.inpaint(known, np.uint8(known == 0), 3, cv2.INPAINT_TELEA)] * 3)
    )
    views = scenes.path(HD, FRAMES, pan=0.3, zoom=1.2, shake=0.001)
    write_video("rough.mp4", scenes.film(photo, views, HD, cat), rate=30)
    timed("preparing", *FFMPEG, "-i", "rough.mp4", *ENCODER, "reference.mp4")
    for frames in (150, 1500):
        write_video(
            f"{frames}.mp4", scenes.film(room, scenes.path((640, 360), frames, pan=0.3), (640, 360)), rate=30
        )


def read() -> None:
    ours = timed("camera read", *CAMERA, "read", "reference.mp4")
    peer = timed("vidstabdetect", *FFMPEG, "-i", "reference.mp4", "-vf", "vidstabdetect", "-f", "null", "-")
    print(f"reading: {peer / ours:.1f}x")


def render() -> None:
    """zoompan moves by whole source pixels, so it is smooth only on an enlarged source: here 4x."""
    push_in = [*CAMERA, "mimic", "push-in", "photo.jpg", "--seconds", FRAMES / 30, "--out", "ours.mp4"]
    ours = timed("camera mimic", *push_in)
    zoom = f"z='1+0.25*on/{FRAMES}':x='iw/2-iw/zoom/2':y='ih/2-ih/zoom/2':d={FRAMES}:s=1920x1080:fps=30"
    peer = timed(
        "zoompan",
        *FFMPEG,
        "-i",
        "photo.jpg",
        "-vf",
        f"scale=7680:4320,format=yuv420p,zoompan={zoom}",
        *ENCODER,
        "peer.mp4",
    )
    print(f"rendering: {peer / ours:.1f}x")
    timed("ffmpeg re-encoding our result", *FFMPEG, "-i", "ours.mp4", *ENCODER, "again.mp4")


def others() -> None:
    mimic = [*CAMERA, "mimic", "--out", "out.mp4"]
    timed("4 s at 360p", *mimic, "push-in", "small.jpg")
    timed("10 s on a 1080p shot", *mimic, "push-in", "reference.mp4", "--seconds", 10)
    timed("2 s at 1080p with depth", *mimic, "pan", "photo.jpg", "--depth", "depth.png", "--seconds", 2)


def memory() -> None:
    for video in ("150.mp4", "1500.mp4"):
        timed(f"read and render {video}", *CAMERA, "mimic", video, video, "--no-faces", "--out", "out.mp4")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    os.chdir(sys.argv[1])
    for part in sys.argv[2:]:
        {each.__name__: each for each in (prepare, read, render, others, memory)}[part]()
