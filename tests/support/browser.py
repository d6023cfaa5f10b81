"""Chromium, with real face footage as its camera."""

from itertools import chain

import av

from tests.support.media import face_clip
from tests.support.needs import program

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE 10.*",
]


def write_camera(path, frames, rate=15):
    """Writes RGB arrays as the .y4m file that Chromium plays in a loop."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("rawvideo", rate=rate)
        frames = iter(frames)
        first = next(frames)
        stream.height, stream.width = first.shape[:2]
        for pixels in chain([first], frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
    return path


def face_frames(width=352, height=288):
    """The shipped talking face at 15 frames a second."""
    with av.open(str(face_clip())) as container:
        frames = list(container.decode(video=0))[::2]
        return [frame.to_ndarray(format="rgb24", width=width, height=height) for frame in frames]


def launch(playwright, camera, *arguments, executable=None):
    """`camera` is a .y4m file. Prompts for the camera and microphone are accepted,
    and a page that asks to share a tab gets the one titled "The call".
    """
    return playwright.chromium.launch(
        executable_path=executable or program("chromium"),
        args=[
            *QUIET,
            *([] if executable else ["--allow-loopback-in-peer-connection"]),
            "--autoplay-policy=no-user-gesture-required",
            "--use-fake-device-for-media-stream",
            "--auto-accept-camera-and-microphone-capture",
            "--auto-select-tab-capture-source-by-title=The call",
            f"--use-file-for-fake-video-capture={camera}",
            *arguments,
        ],
    )
