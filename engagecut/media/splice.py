"""Writes a video from an H.264 file's own packets, encoding only the frames between them.

The new frames get parameter sets with ids of their own, and the header lists both kinds. The result is
one ordinary stream, which changes parameters only at keyframes.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import av

from engagecut.media.colours import Converter
from engagecut.media.encode import encode_frame, set_up
from engagecut.media.h264 import PROFILES, Copy, Header, Index, video_packets
from engagecut.media.mux import open_output
from engagecut.media.picture import Picture
from engagecut.media.probe import open_media
from engagecut.media.soundtrack import Soundtrack
from engagecut.progress import Progress

Paint = Callable[[range], Iterator[av.VideoFrame]]
"""Gives these frames of the result, upright."""

_X264_DELAY = 2
_COPY_COST = 0.03
"""A copied frame's time beside an encoded one's, for an even progress bar."""


def splice(
    index: Index,
    copies: Sequence[Copy],
    frames: int,
    paint: Paint,
    sound: Sequence[Soundtrack],
    path: Path,
    timecode: str | None,
    progress: Progress,
) -> None:
    rate = index.info.require_video().rate
    delay = max(map(index.delay, copies))
    # A player that started without reordering frames may drop some when that begins.
    reorder = delay > 0 and index.header.profile != 66
    delay = max(delay, _X264_DELAY if reorder else 0)
    copied = sum(copy.frames for copy in copies)
    done, work = 0.0, frames - copied + copied * _COPY_COST

    with open_output(path, [index.info.path], timecode) as muxer:
        stream = muxer.container.add_stream("libx264", rate)
        _open(stream.codec_context, index, reorder)
        header = Header.parse(stream.codec_context.extradata or b"")
        assert header is not None
        stream.codec_context.extradata = index.header.merged(header)
        stream.set_display_matrix(index.display_matrix)
        muxer.start(sound)
        for count, (packet, cost) in enumerate(_packets(index, copies, frames, paint, reorder)):
            packet.stream, packet.time_base, packet.dts, packet.duration = stream, 1 / rate, count - delay, 1
            muxer.write([packet])
            done += cost
            progress(min(1, done / work), "Rendering")


def _packets(
    index: Index, copies: Sequence[Copy], frames: int, paint: Paint, reorder: bool
) -> Iterator[tuple[av.Packet, float]]:
    """In decoding order, each with its frame of the result as `pts`, and with its cost."""
    with open_media(index.info.path) as container:
        packets = video_packets(container, index.info.require_video().stream)
        at = read = 0
        for copy in copies:
            yield from ((packet, 1) for packet in _encode(index, range(at, copy.at), paint, reorder))
            skip = copy.packet - read
            for number, packet in enumerate(islice(packets, skip, skip + copy.frames), copy.packet):
                packet.pts = int(index.numbers[number]) - copy.start + copy.at
                yield packet, _COPY_COST
            at, read = copy.at + copy.frames, copy.packet + copy.frames
        yield from ((packet, 1) for packet in _encode(index, range(at, frames), paint, reorder))


def _encode(index: Index, frames: range, paint: Paint, reorder: bool) -> Iterator[av.Packet]:
    if not frames:
        return
    codec = av.CodecContext.create("libx264", "w")
    _open(codec, index, reorder)
    convert, video = Converter(index.colours), index.info.require_video()
    turn_back = video.rotation if video.mirrored else -video.rotation % 360  # A reflection undoes itself.
    for number, frame in zip(frames, paint(frames), strict=True):
        stored = frame
        if turn_back or video.mirrored:
            stored = Picture(frame, 0, rotation=turn_back, mirrored=video.mirrored).upright()
        yield from encode_frame(codec, convert(stored), number)
    yield from codec.encode(None)


def _open(codec: av.VideoCodecContext, index: Index, reorder: bool) -> None:
    set_up(codec, *index.size, index.info.require_video().rate, index.colours)
    # "stitchable" makes every stretch's parameter sets the same.
    params = f"annexb=0:stitchable=1:sps-id={index.header.free_id()}" + ("" if reorder else ":bframes=0")
    codec.options |= {"profile": PROFILES[index.header.profile], "x264-params": params}
    codec.flags |= av.codec.context.Flags.global_header
    codec.open()
