"""A decoded frame on the media clock, converted only when somebody asks."""

import threading
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from engagecut.media.filters import FilterChain

_TURNS = {90: ("transpose=cclock",), 180: ("hflip", "vflip"), 270: ("transpose=clock",)}


@dataclass(frozen=True, slots=True)
class Picture:
    frame: av.VideoFrame
    """As stored: not yet rotated or stretched."""
    time_s: float
    index: int = 0
    rotation: int = 0
    """The anticlockwise turn that makes it upright: 0, 90, 180 or 270 degrees."""
    pixel_aspect: Fraction = Fraction(1)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height as shown."""
        return shown_size(self.frame.width, self.frame.height, self.rotation, self.pixel_aspect)

    def rgb(self, max_side: int | None = None) -> NDArray[np.uint8]:
        return self._array("rgb24", max_side)

    def gray(self, max_side: int | None = None) -> NDArray[np.uint8]:
        return self._array("gray", max_side)

    def upright(self, width: int | None = None, height: int | None = None) -> av.VideoFrame:
        """As limited-range yuv420p, stretched to this size. It may be `frame` itself: leave it unchanged."""
        shown_width, shown_height = self.size
        frame = self._convert("yuv420p", width or shown_width, height or shown_height, "BICUBIC")
        if self.rotation:
            (frame,) = _turner(threading.get_ident(), self.rotation).push(frame)
        return frame

    def _array(self, pixel_format: str, max_side: int | None) -> NDArray[np.uint8]:
        width, height = self.size
        scale = min(1.0, max_side / max(width, height)) if max_side else 1.0
        size = max(1, round(width * scale)), max(1, round(height * scale))
        pixels = self._convert(pixel_format, *size, "AREA" if scale < 1 else "BILINEAR").to_ndarray()
        return np.ascontiguousarray(np.rot90(pixels, self.rotation // 90), dtype=np.uint8)

    def _convert(self, pixel_format: str, width: int, height: int, interpolation: str) -> av.VideoFrame:
        if self.rotation % 180:
            width, height = height, width
        source = self.frame
        full_range = source.color_range == ColorRange.JPEG
        key = (source.format.name, source.width, source.height, pixel_format, width, height)
        return _scaler(threading.get_ident(), key).reformat(
            source,
            width,
            height,
            pixel_format,
            interpolation=interpolation,
            src_color_range=ColorRange.JPEG if full_range else None,
            dst_color_range=ColorRange.MPEG if full_range and pixel_format == "yuv420p" else None,
            threads=1,
        )


def shown_size(width: int, height: int, rotation: int, pixel_aspect: Fraction) -> tuple[int, int]:
    if pixel_aspect != 1:
        width = max(2, 2 * round(width * pixel_aspect / 2))
    return (height, width) if rotation % 180 else (width, height)


# Setting one up costs more than using it, and threads cannot share one.
@lru_cache(maxsize=64)
def _scaler(thread: int, conversion: tuple[object, ...]) -> VideoReformatter:
    return VideoReformatter()


@lru_cache(maxsize=16)
def _turner(thread: int, rotation: int) -> FilterChain:
    return FilterChain(*_TURNS[rotation], "sidedata=mode=delete:type=DISPLAYMATRIX")
