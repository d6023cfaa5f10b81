"""Reads any frames of any source at a timeline's rate and size, with few files open at once."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import repeat

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from engagecut.editors.render.sources import info_of
from engagecut.editors.timeline.model import Source
from engagecut.media.colours import Colours, Converter
from engagecut.media.encode import even
from engagecut.media.filters import FilterChain
from engagecut.media.images import load_image
from engagecut.media.picking import Cursor

_SEEK_FRAMES = 100


class FrameReader:
    """Frames come upright, as limited-range yuv420p. Another shape is fitted between black bars."""

    def __init__(self, width: int, height: int, rate: Fraction, colours: Colours) -> None:
        self._size, self._rate = (width, height), rate
        self._convert = Converter(colours)
        self._idle: list[Cursor] = []
        self._still: tuple[Source, av.VideoFrame] | None = None

    def read(self, source: Source, frames: range, frozen: bool = False) -> Iterator[av.VideoFrame]:
        """`frames` count at the timeline's rate. Leave what it yields unchanged: it may come again."""
        size = self._fitted(source)
        pad = FilterChain("pad={}:{}:-1:-1".format(*self._size)) if size != self._size else None

        def conform(frame: av.VideoFrame) -> av.VideoFrame:
            frame = self._convert(frame, (source.width, source.height))
            frame.color_range = ColorRange.MPEG
            return pad.push(frame)[0] if pad else frame

        if source.frames is None:
            if self._still is None or self._still[0] != source:
                self._still = source, conform(_still(source, *size))
            yield from repeat(self._still[1], len(frames))
            return
        step, last = source.clock.rate / self._rate / 2, source.frames - 1
        cursor, shown, frame = None, -1, av.VideoFrame()
        for count, number in enumerate(frames, 1):
            # The source frame that is showing in the middle of the timeline's.
            number = min(max(0, int((2 * (frames.start if frozen else number) + 1) * step)), last)
            cursor = cursor or self._cursor(source, number)
            if number != shown:
                shown, frame = number, conform(cursor.advance(number).upright(*size))
            if count == len(frames):
                # An open decoder holds about 100 MB at 1080p, and a transition needs only two.
                self._idle = [*self._idle[-1:], cursor]
            yield frame

    def _cursor(self, source: Source, number: int) -> Cursor:
        info = info_of(source)
        near = [each for each in self._idle if each.info == info and each.reaches(number, _SEEK_FRAMES)]
        if near:
            cursor = max(near, key=lambda cursor: cursor.showing.index)
            self._idle.remove(cursor)
            return cursor
        self._idle = self._idle[-1:]
        return Cursor(info, number)

    def _fitted(self, source: Source) -> tuple[int, int]:
        width, height = self._size
        scale = min(width / source.width, height / source.height)
        fitted = even(round(source.width * scale)), even(round(source.height * scale))
        # Rounding to even sizes would otherwise leave bars of one pixel.
        return self._size if max(width - fitted[0], height - fitted[1]) <= 2 else fitted


def _still(source: Source, width: int, height: int) -> av.VideoFrame:
    photo = load_image(source.path, max(width, height))
    pixels = photo.rgb8
    if photo.alpha is not None:  # Editing programs show black through it.
        pixels = (pixels * (photo.alpha / np.iinfo(photo.alpha.dtype).max)[..., None]).astype(np.uint8)
    return av.VideoFrame.from_ndarray(
        cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC), "rgb24"
    )
