"""Camera moves beside ffmpeg, whole commands by the clock, in one run.

    python -m benchmarks.camera_speed SCRATCH [prepare] [read] [render] [others]

It needs an ffmpeg program with vidstab. `prepare` makes the inputs in SCRATCH.
"""

import os
import sys
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.cost import ENCODER, FFMPEG, cost_of, ffmpeg, seconds
from engagecut.media.encode import VideoWriter
from engagecut.media.images import load_image, save_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from tests.camera import scenes
from tests.support.media import shipped, write_video
from tests.support.server import ENGAGECUT

CAMERA = [ENGAGECUT, "camera"]
FRAMES = 300
HD = (1920, 1080)


def timed(name: str, *command: object) -> float:
    cost = cost_of(*command)
    print(f"{name}: {cost}")
    return cost.wall_s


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
    ffmpeg("-i", "rough.mp4", "-preset", "veryfast", "-crf", 18, "reference.mp4")


def read() -> None:
    ours = timed("camera read", *CAMERA, "read", "reference.mp4")
    peer = timed("vidstabdetect", *FFMPEG, "-i", "reference.mp4", "-vf", "vidstabdetect", "-f", "null", "-")
    print(f"reading: {peer / ours:.1f}x")


def render() -> None:
    """zoompan moves by whole source pixels, so it is smooth only on an enlarged source."""
    push_in = [*CAMERA, "mimic", "push-in", "photo.jpg", "--seconds", FRAMES / 30, "--out", "ours.mp4"]
    ours = timed("camera mimic", *push_in)
    print(f"  jitter {jitter_px('ours.mp4'):.3f} px")
    zoom = f"z='1+0.25*on/{FRAMES}':x='iw/2-iw/zoom/2':y='ih/2-ih/zoom/2':d={FRAMES}:s=1920x1080:fps=30"
    for times in (4, 8):
        graph = f"scale={HD[0] * times}:{HD[1] * times},format=yuv420p,zoompan={zoom}"
        peer = timed(f"zoompan on {times}x", *FFMPEG, "-i", "photo.jpg", "-vf", graph, *ENCODER, "peer.mp4")
        print(f"  jitter {jitter_px('peer.mp4'):.3f} px; we are {peer / ours:.1f}x as fast")
    frames = [picture.upright() for picture in read_frames(probe(Path("ours.mp4")))]

    def encode() -> None:
        with VideoWriter(Path("again.mp4"), *HD, Fraction(30)) as writer:
            for frame in frames:
                writer.write(frame)

    print(f"the encoder alone, from frames in memory: {seconds(encode):.2f} s")


def jitter_px(video: str) -> float:
    """How much the centre's step changes from one frame to the next, as a root mean square."""
    pictures = read_frames(probe(Path(video)), 120, 180)
    centres = [picture.gray()[412:668, 832:1088] for picture in pictures]
    points = np.float32([[x, y] for x in range(48, 209, 32) for y in range(48, 209, 32)])
    flows = (cv2.calcOpticalFlowPyrLK(a, b, points, None, winSize=(63, 63))[0] for a, b in pairwise(centres))
    steps = [(flow - points).mean(axis=0) for flow in flows]
    return float(np.sqrt((np.diff(steps, axis=0) ** 2).sum(axis=1).mean()))


def others() -> None:
    mimic = [*CAMERA, "mimic", "--out", "out.mp4"]
    timed("4 s at 360p", *mimic, "push-in", "small.jpg")
    timed("10 s on a 1080p shot", *mimic, "push-in", "reference.mp4", "--seconds", 10)
    timed("2 s at 1080p with depth", *mimic, "pan", "photo.jpg", "--depth", "depth.png", "--seconds", 2)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    os.chdir(sys.argv[1])
    for part in sys.argv[2:]:
        {each.__name__: each for each in (prepare, read, render, others)}[part]()
