"""A video's colour tags, and conversion of any frame to them."""

from dataclasses import dataclass, replace

import av
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

_UNTAGGED = 2
# By FFmpeg's number for a matrix. Its scaler takes any other, and none, for BT.601.
_MATRICES = {1: Colorspace.ITU709, 5: Colorspace.ITU601, 6: Colorspace.ITU601, 7: Colorspace.SMPTE240M,
             9: Colorspace.BT2020}  # fmt: skip


@dataclass(frozen=True)
class Colours:
    """ITU-T H.273 numbers. The default is limited-range BT.709."""

    matrix: int = 1
    primaries: int = 1
    transfer: int = 1
    full_range: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Colours":
        if frame.format.is_rgb:
            return cls()
        matrix = frame.colorspace if frame.colorspace in _MATRICES else _UNTAGGED
        primaries, transfer = (
            _UNTAGGED if n in (0, 3) else n for n in (frame.color_primaries, frame.color_trc)
        )
        return cls(matrix, primaries, transfer, frame.color_range == ColorRange.JPEG)

    def stated(self, width: int, height: int) -> "Colours":
        """Without a matrix, the one that players assume at this size, so that other pictures can match it."""
        if self.matrix != _UNTAGGED:
            return self
        return replace(self, matrix=1 if width >= 1280 or height > 576 else 6)

    def tag(self, target: av.VideoFrame | av.VideoCodecContext) -> None:
        target.colorspace, target.color_primaries, target.color_trc = (
            self.matrix,
            self.primaries,
            self.transfer,
        )
        target.color_range = ColorRange.JPEG if self.full_range else ColorRange.MPEG


class Converter:
    """Makes yuv420p in one set of colours. YUV without a tag is taken to be in them already."""

    def __init__(self, colours: Colours) -> None:
        self._colours = colours
        self._matrix = _MATRICES.get(colours.matrix, Colorspace.ITU601)
        self._scaler = VideoReformatter()

    def __call__(self, frame: av.VideoFrame, source_size: tuple[int, int] | None = None) -> av.VideoFrame:
        """It may return `frame` itself. With `source_size`, one without a tag is read as players read it."""
        matrix = _MATRICES.get(frame.colorspace, self._matrix)
        if source_size and self._colours.matrix != _UNTAGGED:
            matrix = _MATRICES[Colours.of(frame).stated(*source_size).matrix]
        other_matrix = frame.format.is_rgb or matrix != self._matrix
        other_range = (frame.color_range == ColorRange.JPEG) != self._colours.full_range
        if frame.format.name == "yuv420p" and not other_matrix and not other_range:
            return frame
        return self._scaler.reformat(
            frame,
            format="yuv420p",
            src_colorspace=matrix if other_matrix and not frame.format.is_rgb else None,
            dst_colorspace=self._matrix if other_matrix else None,
            dst_color_range=ColorRange.JPEG if self._colours.full_range else ColorRange.MPEG,
            threads=1,
        )
