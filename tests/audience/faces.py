"""A camera for Chromium whose face turns away during one stretch of the video that the page plays."""

import base64
from functools import cache

import cv2
import numpy as np

from tests.support.media import portrait

_SCRIPT = """
navigator.mediaDevices.getUserMedia = async () => {
  const decode = (text) => createImageBitmap(new Blob([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))]));
  const [facing, away] = await Promise.all(IMAGES.map((texts) => Promise.all(texts.map(decode))));
  const canvas = Object.assign(document.createElement("canvas"), { width: 240, height: 240 });
  let count = 0;
  setInterval(() => {
    const { currentTime } = document.getElementById("film");
    const images = FROM <= currentTime && currentTime < TO ? away : facing;
    canvas.getContext("2d").drawImage(images[count++ % images.length], 0, 0);
  }, 100);
  return canvas.captureStream();
};
"""


def face(turn, jaw):
    """The portrait, with its features slid round an imagined skull, and its jaw lowered."""
    y, x = np.indices((240, 240), np.float32)
    source_x = x.copy()
    for _ in range(20):
        bulge = np.clip(1 - ((source_x - 120) / 56) ** 2 - ((y - 120) / 85) ** 2, 0, None)
        source_x = (source_x + x - turn * bulge) / 2
    source_y = y - jaw * np.clip((y - 140) / 12, 0, 1)
    picture = cv2.remap(portrait()[:240, 104:344, ::-1].copy(), source_x, source_y, cv2.INTER_LINEAR)
    return base64.b64encode(cv2.imencode(".jpg", picture)[1]).decode()


@cache
def camera_script(from_s, to_s):
    # A face that never changes shape would be taken for a poster.
    steps = [*range(6), *range(6, 0, -1)]
    images = [[face(turn + step * sway, step) for step in steps] for turn, sway in ((8, 2), (-38, 0.3))]
    return _SCRIPT.replace("FROM", str(from_s)).replace("TO", str(to_s)).replace("IMAGES", str(images))
