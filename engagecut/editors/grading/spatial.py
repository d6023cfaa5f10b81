"""The operations that depend on a pixel's place or neighbours. Sizes follow the picture's long side."""

import cv2
import numpy as np

from engagecut.editors.grading.colour import Pixels

BLUR_SIGMA = 0.01
SHARPEN_SIGMA = 0.0015


def blur(image: Pixels, amount: float, long_side_px: float) -> Pixels:
    return gaussian(image, amount * BLUR_SIGMA * long_side_px)


def sharpen(image: Pixels, amount: float, long_side_px: float) -> Pixels:
    return cv2.addWeighted(image, 1 + amount, gaussian(image, SHARPEN_SIGMA * long_side_px), -amount, 0)


def vignette(reach: Pixels, amount: float) -> Pixels:
    """The gain at each place, given its `reach`."""
    return 1 - amount * reach * (0.5 + 0.5 * reach)


def reach(across: Pixels, down: Pixels) -> Pixels:
    """From places given as shares of the width and height: 0 in the centre, 1 in the corners."""
    return 2 * (across - 0.5) ** 2 + 2 * (down - 0.5) ** 2


def frame_reach(width: int, height: int, rows: slice = slice(None)) -> Pixels:
    across, down = ((np.arange(count, dtype=np.float32) + 0.5) / count for count in (width, height))
    return reach(across, down[rows, None])


def gaussian(image: Pixels, sigma_px: float) -> Pixels:
    if sigma_px < 0.1:
        return image
    if sigma_px < 4:
        return cv2.GaussianBlur(image, (0, 0), sigma_px)
    # A wide blur loses nothing by being made on a smaller copy, and then costs the same at any width.
    height, width = image.shape[:2]
    step = int(sigma_px / 2)
    small = cv2.resize(image, (-(-width // step), -(-height // step)), interpolation=cv2.INTER_AREA)
    rest = ((sigma_px / step) ** 2 - 0.25) ** 0.5  # The two resizings blur a little too.
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), rest), (width, height))
