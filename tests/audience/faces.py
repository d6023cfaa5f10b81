"""A camera for Chromium whose face looks away during one stretch of the video that the page plays."""

import base64

import cv2
import numpy as np

from tests.support.media import portrait

_SCRIPT = """
navigator.mediaDevices.getUserMedia = async () => {
  const [facing, away] = await Promise.all(IMAGES.map(async (text) =>
    createImageBitmap(new Blob([Uint8Array.from(atob(text), (each) => each.charCodeAt(0))]))));
  const canvas = Object.assign(document.createElement("canvas"), { width: 240, height: 240 });
  setInterval(() => {
    const { currentTime } = document.getElementById("film");
    const sway = 2 * Math.sin(performance.now() / 400);
    const image = FROM <= currentTime && currentTime < TO ? away : facing;
    canvas.getContext("2d").drawImage(image, sway, sway / 2);
  }, 100);
  return canvas.captureStream();
};
"""


def face(turn):
    """The portrait, with its features slid round an imagined skull."""
    picture = portrait()[:240, 104:344]
    y, x = np.indices((240, 240), np.float32)
    source_x = x.copy()
    for _ in range(20):
        bulge = np.clip(1 - ((source_x - 120) / 56) ** 2 - ((y - 120) / 85) ** 2, 0, None)
        source_x = (source_x + x - turn * bulge) / 2
    return cv2.remap(picture, source_x, y, cv2.INTER_LINEAR)


def camera_script(from_s, to_s):
    images = [base64.b64encode(cv2.imencode(".jpg", face(turn)[..., ::-1])[1]).decode() for turn in (14, -38)]
    return _SCRIPT.replace("FROM", str(from_s)).replace("TO", str(to_s)).replace("IMAGES", str(images))
