"""Applies a recipe to an image in memory."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.grading.spatial import frame_reach
from engagecut.media.images import Photo

_STRIP_PIXELS = 32_768  # Small enough that a strip's temporaries stay in the cache.


def planes(rgb: Pixels) -> Pixels:
    """From integers with the channels last to 0..1 with the channels first."""
    return np.moveaxis(rgb, -1, 0).astype(np.float32, order="C") / np.iinfo(rgb.dtype).max


def with_detail(recipe: Recipe, image: Pixels, long_side_px: float) -> Pixels:
    for step in recipe.stage("detail"):
        image = step.operation.function(image, *step.values, long_side_px)
    return image


def corner_gain(recipe: Recipe, reach: Pixels) -> Pixels:
    return np.prod(
        [step.operation.function(reach, *step.values) for step in recipe.stage("vignette")], axis=0
    )


def render(recipe: Recipe, rgb: Pixels, reach: Pixels | None = None, long_side_px: float = 0) -> Pixels:
    """uint8 or uint16 in, the same out. For a crop, `reach` and `long_side_px` describe the whole frame."""
    height, width = rgb.shape[:2]
    rgb = with_detail(recipe, rgb, long_side_px or max(height, width))
    result = np.empty(rgb.shape, rgb.dtype)
    step = max(1, _STRIP_PIXELS // width)

    def strip(top: int) -> None:
        rows = slice(top, top + step)
        graded = recipe.colours(planes(rgb[rows]))
        if recipe.stage("vignette"):
            gain = corner_gain(recipe, frame_reach(width, height, rows) if reach is None else reach[rows])
            graded = (graded * gain).clip(0, 1)
        result[rows] = cv2.merge(list((graded * np.iinfo(rgb.dtype).max + 0.5).astype(rgb.dtype)))

    with ThreadPoolExecutor(min(4, cv2.getNumberOfCPUs())) as pool:
        list(pool.map(strip, range(0, height, step)))
    return result


def preview(recipe: Recipe, photo: Photo) -> Pixels:
    """For a screen: 8 bits, with the alpha channel where there is one."""
    graded = render(recipe, photo.rgb8)
    return graded if photo.alpha is None else np.dstack([graded, Photo(photo.alpha).rgb8])
