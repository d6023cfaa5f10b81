"""A camera for Chromium whose face turns away during one stretch of the video that the page plays."""

import base64

import cv2
import numpy as np

from tests.support.browser import face_frames

_SCRIPT = """
navigator.mediaDevices.getUserMedia = async () => {
  const decode = (text) => createImageBitmap(new Blob([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))]));
  const [facing, away] = await Promise.all(IMAGES.map((texts) => Promise.all(texts.map(decode))));
  const canvas = Object.assign(document.createElement("canvas"), { width: 264, height: 216 });
  let count = 0;
  setInterval(() => {
    const { currentTime } = document.getElementById("film");
    const images = FROM <= currentTime && currentTime < TO ? away : facing;
    canvas.getContext("2d").drawImage(images[count++ % images.length], 0, 0);
  }, 100);
  return canvas.captureStream();
};
"""


def faces(turn):
    """A second of the talking face, there and back, with its features slid round an imagined skull."""
    y, x = np.indices((216, 264), np.float32)
    source_x = x.copy()
    for _ in range(20):
        bulge = np.clip(1 - ((source_x - 134) / 50) ** 2 - ((y - 100) / 75) ** 2, 0, None)
        source_x = (source_x + x - turn * bulge) / 2
    frames = [cv2.remap(frame, source_x, y, cv2.INTER_LINEAR) for frame in face_frames(264, 216)[:12]]
    return frames + frames[-2:0:-1]


def camera_script(from_s, to_s):
    # In the clip's first frame the eyes point the way that the head is turned.
    turned = faces(-34)[0]
    images = [
        [base64.b64encode(cv2.imencode(".jpg", frame[..., ::-1])[1]).decode() for frame in frames]
        for frames in (faces(12), [np.roll(turned, sway, axis=1) for sway in (0, 1, 2, 1)])
    ]
    return _SCRIPT.replace("FROM", str(from_s)).replace("TO", str(to_s)).replace("IMAGES", str(images))
