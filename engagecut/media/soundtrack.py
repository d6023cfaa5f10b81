"""The audio tracks of a file that is being written: new AAC, or a source's own packets."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from engagecut.media.ahead import ahead
from engagecut.media.probe import MediaInfo, open_media
from engagecut.media.reader import read_sound
from engagecut.media.sound import Sound

Samples = NDArray[np.float32]
"""Channels by samples."""

Soundtrack = Callable[[OutputContainer], Iterator[av.Packet]]
"""Adds its stream to a container at once, and makes its packets as they are asked for."""

BITS_PER_CHANNEL = 96_000
_LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 4: "4.0", 5: "5.0", 6: "5.1", 8: "7.1"}
_AAC_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 88200, 96000)


@dataclass(frozen=True)
class SoundFormat:
    rate: int
    channels: int

    @classmethod
    def nearest(cls, rate: int, channels: int) -> "SoundFormat":
        """The nearest that AAC holds and browsers play."""
        return cls(rate if rate in _AAC_RATES else 48000, channels if channels in _LAYOUTS else 2)

    @property
    def layout(self) -> str:
        return _LAYOUTS[self.channels]

    def silence(self, count: int) -> Samples:
        return np.zeros((self.channels, count), np.float32)


class SoundCursor:
    """Any stretch of one track, to the sample. What the file does not have is silence."""

    def __init__(self, info: MediaInfo, track: int, form: SoundFormat) -> None:
        self.info, self._track, self._form = info, track, form
        self._sounds: Iterator[Sound] | None = None
        self._next: Sound | None = None
        self._position = 0

    def read(self, start: int, count: int) -> Samples:
        rate = self._form.rate
        if self._sounds is None or start < self._position:
            self._sounds = read_sound(self.info, self._track, rate, self._form.layout, start / rate)
            self._next = next(self._sounds, None)
        block, self._position = self._form.silence(count), start + count
        while (sound := self._next) is not None:
            offset = round(sound.time_s * rate) - start
            end = offset + sound.samples.shape[1]
            first, last = max(0, offset), min(count, end)
            if first < last:
                block[:, first:last] = sound.samples[:, first - offset : last - offset]
            if end > count:
                break
            self._next = next(self._sounds, None)
        return block

    def blocks(self, start: int, end: int) -> Iterator[Samples]:
        return (self.read(at, min(self._form.rate, end - at)) for at in range(start, end, self._form.rate))


def encoded(blocks: Iterable[Samples], form: SoundFormat, tags: dict[str, str]) -> Soundtrack:
    def add(container: OutputContainer) -> Iterator[av.Packet]:
        bit_rate = min(BITS_PER_CHANNEL, 4 * form.rate) * form.channels
        # At this bit rate FFmpeg advises its fast coder, which takes half the time.
        stream = container.add_stream(
            "aac", form.rate, {"aac_coder": "fast"}, layout=form.layout, bit_rate=bit_rate
        )
        stream.metadata.update(tags)
        return packets(stream)

    def packets(stream: av.AudioStream) -> Iterator[av.Packet]:
        position = 0
        for block in ahead(blocks, batch=1, batches=4):
            if block.size:
                frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", form.layout)
                frame.sample_rate, frame.pts, frame.time_base = form.rate, position, Fraction(1, form.rate)
                position += frame.samples
                yield from stream.encode(frame)
        yield from stream.encode(None)

    return add


def kept(info: MediaInfo, track: int) -> Soundtrack:
    """A whole track. AAC from an MP4 or MOV keeps its very bytes."""
    audio, video = info.audio[track], info.require_video()
    if not _can_copy(info, track):
        form = SoundFormat.nearest(audio.rate, audio.channels)
        blocks = SoundCursor(info, track, form).blocks(0, round(video.frames / video.rate * form.rate))
        return encoded(blocks, form, track_tags(info, track))

    def add(container: OutputContainer) -> Iterator[av.Packet]:
        with open_media(info.path) as source:
            stream = container.add_stream_from_template(source.streams[audio.stream])
        stream.metadata.update(track_tags(info, track))
        return packets(stream)

    def packets(stream: av.stream.Stream) -> Iterator[av.Packet]:
        with open_media(info.path) as source:
            time_base = source.streams[audio.stream].time_base or 1
            origin, end = round(info.origin_s / time_base), video.frames / video.rate / time_base
            for packet in source.demux(source.streams[audio.stream]):
                if packet.size and packet.pts is not None and packet.pts - origin < end:
                    packet.pts = packet.dts = packet.pts - origin
                    packet.stream = stream
                    yield packet

    return add


def remixed(info: MediaInfo, whole: bool) -> list[str]:
    """Notes on the tracks whose channels AAC cannot hold one for one. It keeps only the bass of a .1.

    `whole` says that they go through `kept`.
    """
    return [
        f"Sound track {number} of {info.path.name} has the layout “{track.layout}”, "
        f"and is written as {layout}, so channels can be merged or lost."
        for number, track in enumerate(info.audio, 1)
        if track.channels > 2
        and not (whole and _can_copy(info, number - 1))
        and track.layout.removesuffix("(side)") != (layout := SoundFormat.nearest(0, track.channels).layout)
    ]


def _can_copy(info: MediaInfo, track: int) -> bool:
    return info.audio[track].codec == "aac" and info.format == "mov"


def track_tags(info: MediaInfo, track: int) -> dict[str, str]:
    """What tells the tracks apart in a player's menu."""
    with open_media(info.path) as source:
        tags = source.streams[info.audio[track].stream].metadata
        return {key: tags[key] for key in ("language", "title", "handler_name") if key in tags}
