"""A decoded frame on the media clock, converted only when somebody asks."""

import math
import threading
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from engagecut.media.filters import FilterChain

_TURNS = {0: (), 90: ("transpose=cclock",), 180: ("hflip", "vflip"), 270: ("transpose=clock",)}


@dataclass(frozen=True, slots=True)
class Picture:
    frame: av.VideoFrame
    """As stored: not yet rotated or stretched."""
    time_s: float
    index: int = 0
    rotation: int = 0
    """The anticlockwise turn that makes it upright: 0, 90, 180 or 270 degrees."""
    pixel_aspect: Fraction = Fraction(1)
    mirrored: bool = False
    """After the turn, left and right change places."""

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
        if self.rotation or self.mirrored:
            (frame,) = _turner(threading.get_ident(), self.rotation, self.mirrored).push(frame)
        return frame

    def fitted(self, width: int, height: int) -> "Picture":
        """Upright at this size. Another shape, as when a phone is turned, stands between black bars."""
        scale = min(width / self.size[0], height / self.size[1])
        inner = [max(1, round(side * scale)) for side in self.size]
        if max(width / inner[0], height / inner[1]) < 1.02:  # Senders round their sizes.
            return Picture(self.upright(width, height), self.time_s, self.index)
        (frame,) = _padder(threading.get_ident(), width, height).push(self.upright(*inner))
        return Picture(frame, self.time_s, self.index)

    def _array(self, pixel_format: str, max_side: int | None) -> NDArray[np.uint8]:
        width, height = self.size
        scale = min(1.0, max_side / max(width, height)) if max_side else 1.0
        size = max(1, round(width * scale)), max(1, round(height * scale))
        pixels = self._convert(pixel_format, *size, "AREA" if scale < 1 else "BILINEAR").to_ndarray()
        turned = np.rot90(pixels, self.rotation // 90)
        return np.ascontiguousarray(turned[:, ::-1] if self.mirrored else turned, dtype=np.uint8)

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


def orientation_of(frame: av.VideoFrame) -> tuple[int, bool]:
    """The `rotation` and `mirrored` that its display matrix asks for."""
    tag = frame.side_data.get("DISPLAYMATRIX")
    if tag is None:
        return 0, False
    a, b, _, c, d, *_ = np.frombuffer(tag, np.int32).tolist()
    mirrored = a * d < b * c
    return round(math.degrees(math.atan2(-b, -a if mirrored else a)) / 90) % 4 * 90, mirrored


def shown_size(width: int, height: int, rotation: int, pixel_aspect: Fraction) -> tuple[int, int]:
    if pixel_aspect != 1:
        width = max(2, 2 * round(width * pixel_aspect / 2))
    return (height, width) if rotation % 180 else (width, height)


# Setting one up costs more than using it, and threads cannot share one.
@lru_cache(maxsize=64)
def _scaler(thread: int, conversion: tuple[object, ...]) -> VideoReformatter:
    return VideoReformatter()


@lru_cache(maxsize=4)
def _padder(thread: int, width: int, height: int) -> FilterChain:
    return FilterChain("format=yuv444p", f"pad={width}:{height}:-1:-1")  # 4:2:0 would round an odd size.


@lru_cache(maxsize=16)
def _turner(thread: int, rotation: int, mirrored: bool) -> FilterChain:
    return FilterChain(*_TURNS[rotation], *["hflip"] * mirrored, "sidedata=mode=delete:type=DISPLAYMATRIX")
