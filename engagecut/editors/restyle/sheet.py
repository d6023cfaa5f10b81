"""The overview: the original and its variants on one page, each with its gain."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

_GAP, _CAPTION, _SIDE = 12, 34, 480


def contact_sheet(pictures: Sequence[tuple[NDArray[np.uint8], str]], columns: int = 4) -> NDArray[np.uint8]:
    """Takes pictures with their captions. The first one's shape sets the cells'."""
    columns, font = min(columns, len(pictures)), ImageFont.load_default(20)
    height, width = pictures[0][0].shape[:2]
    cell = [max(_SIDE * 2 // 3, round(side * _SIDE / max(height, width))) for side in (width, height)]
    cell[1] = min(cell[1], max(1, round(cell[0] * height / width)))
    across, down = cell[0] + _GAP, cell[1] + _CAPTION + _GAP
    page = Image.new(
        "RGB", (columns * across + _GAP, math.ceil(len(pictures) / columns) * down + _GAP), "#1c1c1e"
    )
    for number, (rgb, caption) in enumerate(pictures):
        left, top = _GAP + number % columns * across, _GAP + number // columns * down
        page.paste(ImageOps.pad(Image.fromarray(rgb), (cell[0], cell[1]), color="#1c1c1e"), (left, top))
        ImageDraw.Draw(page).text((left, top + cell[1] + 6), caption, "#f2f2f2", font)
    return np.asarray(page)
