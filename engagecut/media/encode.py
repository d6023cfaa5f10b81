"""Writes H.264 video that browsers and editing programs play."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.frame import PictureType
from numpy.typing import NDArray

from engagecut.errors import EngagecutError
from engagecut.media.colours import Colours, Converter
from engagecut.media.mux import open_output
from engagecut.media.probe import MediaInfo
from engagecut.media.reader import read_frames
from engagecut.media.soundtrack import Soundtrack, kept, remixed
from engagecut.media.timecode import clock_of
from engagecut.progress import Progress, silent

X264 = {"preset": "superfast", "crf": "17", "mbtree": "1", "rc-lookahead": "10"}
"""As true as `veryfast` at 18, and quicker: the look-ahead, not the search, keeps its files small."""


def even(size: int) -> int:
    """H.264 in 4:2:0 has no odd sizes."""
    return max(2, size - size % 2)


def within(width: int, height: int, longest: int) -> tuple[int, int]:
    """The even size of that shape with no side over `longest`. It never enlarges."""
    scale = min(1, longest / max(width, height))
    return even(round(width * scale)), even(round(height * scale))


def source_colours(info: MediaInfo) -> Colours:
    """Those of its upright frames, which are limited-range SDR."""
    if info.require_video().hdr:
        return Colours()
    return Colours.of(next(read_frames(info, 0, 1)).upright())


def losses_of(info: MediaInfo, whole_sound: bool = True) -> list[str]:
    """Notes on what a video that we write cannot keep of this source."""
    hdr = [f"{info.path.name} is HDR, and was tone-mapped to SDR."] if info.require_video().hdr else []
    return [*hdr, *remixed(info, whole_sound)]


def set_up(codec: av.VideoCodecContext, width: int, height: int, rate: Fraction, colours: Colours) -> None:
    codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
    codec.framerate, codec.time_base = rate, 1 / rate
    codec.thread_type = "FRAME"  # PyAV's default, slices, is slower and compresses less.
    codec.options = dict(X264)
    colours.tag(codec)


def encode_frame(codec: av.VideoCodecContext, frame: av.VideoFrame, number: int) -> list[av.Packet]:
    # A decoded frame carries its old type, which the encoder would take as an order.
    frame.pts, frame.time_base, frame.pict_type, frame.duration = number, codec.time_base, PictureType.NONE, 1
    return codec.encode(frame)


class VideoWriter:
    """A context manager. The file appears only if the block succeeds, and never replaces one of `inputs`.

    Without `colours` it takes the first frame's tags, or BT.709 for RGB. An odd size loses one pixel.
    """

    def __init__(
        self,
        path: Path,
        width: int,
        height: int,
        rate: Fraction,
        *,
        sound: Sequence[Soundtrack] = (),
        colours: Colours | None = None,
        timecode: str | None = None,
        inputs: Iterable[Path] = (),
    ) -> None:
        self.frames = 0
        self._shape, self._sound, self._colours = (even(width), even(height), Fraction(rate)), sound, colours
        self._output, self._path = open_output(path, inputs, timecode), path

    def __enter__(self) -> "VideoWriter":
        self._stack = ExitStack()
        self._muxer = self._stack.enter_context(self._output)
        self._stack.push(self._finish)
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def write(self, picture: av.VideoFrame | NDArray[np.uint8]) -> None:
        if isinstance(picture, np.ndarray):
            picture = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(picture), "rgb24")
        if self.frames == 0:
            colours = self._colours or Colours.of(picture)
            self._stream = self._muxer.container.add_stream("libx264", self._shape[2])
            set_up(self._stream.codec_context, *self._shape, colours)
            self._convert = Converter(colours)
            self._muxer.start(self._sound)
        self._mux(encode_frame(self._stream.codec_context, self._convert(picture), self.frames))
        self.frames += 1

    def _finish(self, failure: object, *_: object) -> None:
        if failure is None:
            if self.frames == 0:
                raise EngagecutError(f"{self._path.name} would have no frames. Ask for a longer result.")
            self._mux(self._stream.codec_context.encode(None))

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.stream, packet.duration = self._stream, 1
        self._muxer.write(packets)


def rewrite_video(
    info: MediaInfo,
    out: Path,
    effect: Callable[[av.VideoFrame, int], av.VideoFrame],
    progress: Progress = silent,
    size: tuple[int, int] | None = None,
    inputs: Iterable[Path] = (),
) -> list[str]:
    """Passes each upright yuv420p frame and its number through `effect`, keeping sound, tags and timecode.

    The effect's frames have the same size, or `size` where that is given. Returns `losses_of`.
    """
    video = info.require_video()
    shown = even(video.width), even(video.height)
    with VideoWriter(
        out,
        *(size or shown),
        video.rate,
        sound=[kept(info, track) for track in range(len(info.audio))],
        colours=source_colours(info),
        timecode=clock_of(info).timecode(0) if info.timecode else None,
        inputs=[info.path, *inputs],
    ) as writer:
        for picture in read_frames(info):
            writer.write(effect(picture.upright(*shown), picture.index))
            progress(writer.frames / video.frames, "Rendering")
    return losses_of(info)
