"""The one reader of media files: pictures and sound in a single pass, on one clock."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import av
from av.container import InputContainer

from engagecut.errors import EngagecutError
from engagecut.media.ahead import ahead
from engagecut.media.filters import FilterChain
from engagecut.media.hdr import tone_map_filters
from engagecut.media.picture import Picture
from engagecut.media.probe import MediaInfo, VideoInfo, open_media
from engagecut.media.sound import ANALYSIS_RATE, Sound, SoundConverter
from engagecut.media.stream_clock import StreamClock

INDEXED_FORMATS = ("mov", "matroska", "mxf")
_PIXELS_A_BATCH = 8 * 1280 * 720
_DEINTERLACE = "bwdif=mode=send_frame:deint=interlaced"


class Reader:
    """Yields in the file's order, so pictures and sound may be about a second apart.

    Pictures carry their real times. HDR comes tone-mapped and interlaced video deinterlaced.
    A damaged packet is skipped, and a truncated file is read as far as it goes.
    """

    def __init__(
        self,
        info: MediaInfo,
        video: bool = True,
        tracks: Sequence[int] = (0,),
        *,
        rate: int = ANALYSIS_RATE,
        layout: str | None = None,
        start_s: float = 0.0,
        decoder_options: dict[str, str] | None = None,
    ) -> None:
        """Reading starts at or before `start_s`. Tracks that the file lacks are left out."""
        self.info = info
        self.ended_s = 0.0
        self._video = info.video if video else None
        self._tracks = [track for track in tracks if track < len(info.audio)]
        self._rate, self._layout, self._start_s = rate, layout, start_s
        self._decoder_options = decoder_options or {}

    @property
    def truncated(self) -> bool:
        """After reading: whether it ended well before the length that the file states."""
        return self.ended_s < self.info.stated_s - 1

    def ahead(self) -> Iterator[Picture | Sound]:
        """Decodes on another core, while the caller works on what came before."""
        pixels = self._video.width * self._video.height if self._video else 1
        return ahead(self, batch=min(16, max(1, _PIXELS_A_BATCH // pixels)), batches=2)

    def __iter__(self) -> Iterator[Picture | Sound]:
        with open_media(self.info.path, probed=self.info.format == "mov") as container:
            decoders: dict[int, _Pictures | _Sounds] = {}
            if self._video:
                decoders[self._video.stream] = _Pictures(
                    container, self.info, self._video, self._decoder_options
                )
            for track in self._tracks:
                layout = self._layout or ("mono" if self.info.audio[track].channels == 1 else "stereo")
                converter = SoundConverter(track, layout, self._rate)
                decoders[self.info.audio[track].stream] = _Sounds(container, self.info, converter)
            if not decoders:
                return
            if self._start_s > 0 and self.info.format in INDEXED_FORMATS:
                with suppress(av.FFmpegError):
                    container.seek(int((self.info.origin_s + self._start_s) * av.time_base))
            for index, frame in _decode(container, list(decoders)):
                decoder = decoders[index]
                yield from decoder.take(frame)  # type: ignore[arg-type]
                self.ended_s = max(self.ended_s, decoder.ended_s)
            for decoder in decoders.values():
                yield from decoder.flush()
                self.ended_s = max(self.ended_s, decoder.ended_s)


def read_frames(info: MediaInfo, start_frame: int = 0, end_frame: int | None = None) -> Iterator[Picture]:
    """Exactly these frames at the video's constant rate: where its own rate varies, what is showing then.

    All have the video's size, also where the file's own changes.
    """
    video = info.require_video()
    end_frame = video.frames if end_frame is None else min(end_frame, video.frames)
    rate, number = float(video.rate), start_frame
    showing: Picture | None = None

    def repeat(picture: Picture, until: int) -> Iterator[Picture]:
        numbers = range(number, min(until, end_frame))
        if numbers and picture.size != (video.width, video.height):
            picture = picture.fitted(video.width, video.height)
        return (replace(picture, index=n, time_s=n / rate) for n in numbers)

    for picture in _pictures_from(info, start_frame / rate, 0.5 / rate):
        due = round(picture.time_s * rate)
        yield from repeat(showing or picture, due)
        number, showing = max(number, due), picture
        if number >= end_frame:
            return
    if showing is None or (info.format == "mov" and showing.time_s < end_frame / rate - 2 and _cut_off(info)):
        raise EngagecutError(
            f"{info.path.name} is damaged or cut off after {showing.time_s if showing else 0:.1f} s. "
            "Copy or export it again."
        )
    yield from repeat(showing, end_frame)


def read_sound(
    info: MediaInfo,
    track: int = 0,
    rate: int = ANALYSIS_RATE,
    layout: str | None = None,
    start_s: float = 0.0,
) -> Iterator[Sound]:
    """One track, from `start_s` or earlier. A gap in it shows as a later `time_s`."""
    # A decoder needs a few packets to settle after a seek.
    reader = Reader(info, False, (track,), rate=rate, layout=layout, start_s=start_s - 0.5)
    return (item for item in reader if isinstance(item, Sound))


def _pictures_from(info: MediaInfo, start_s: float, slack_s: float) -> Iterator[Picture]:
    """Seeks further back until the first picture is early enough, since an index goes by decode order."""
    back_s = -slack_s
    while True:
        from_s = start_s - back_s if start_s else 0.0
        pictures = (item for item in Reader(info, tracks=(), start_s=from_s) if isinstance(item, Picture))
        first = next(pictures, None)
        if from_s <= 0 or (first is not None and first.time_s < start_s + slack_s):
            if first is not None:
                yield first
            yield from pictures
            return
        back_s = max(1.0, back_s * 4)


def _cut_off(info: MediaInfo) -> bool:
    """Tells a truncated file from one whose last frame is held for long."""
    with open_media(info.path) as container:
        entries = container.streams[info.require_video().stream].index_entries
        return len(entries) > 0 and entries[-1].pos + entries[-1].size > info.path.stat().st_size


def _decode(container: InputContainer, indices: list[int]) -> Iterator[tuple[int, object]]:
    try:
        for packet in container.demux(*(container.streams[index] for index in indices)):
            if packet.size:
                with suppress(av.FFmpegError):
                    yield from ((packet.stream.index, frame) for frame in packet.decode())
    except (av.FFmpegError, IndexError):  # IndexError: a stream that was not in the header has appeared.
        pass
    for index in indices:
        with suppress(av.FFmpegError):
            yield from ((index, frame) for frame in container.streams[index].decode(None))  # type: ignore[attr-defined]


class _Pictures:
    def __init__(
        self, container: InputContainer, info: MediaInfo, video: VideoInfo, options: dict[str, str]
    ) -> None:
        stream = container.streams[video.stream]
        assert isinstance(stream, av.VideoStream)
        stream.thread_type = "AUTO"
        stream.codec_context.options = dict(options)
        self._time_base = stream.time_base
        filters = (
            *([_DEINTERLACE] if video.interlaced else []),
            *(tone_map_filters(video.transfer) if video.hdr else []),
        )
        self._chain = FilterChain(*filters, threads=0) if filters else None
        self._clock = StreamClock(container, video.offsets_s)  # A decoder may lose a frame at a splice.
        self._origin_s, self._video = float(info.origin_s), video
        self._count, self._last_s = 0, -1.0
        self.ended_s = 0.0

    def take(self, frame: av.VideoFrame) -> Iterator[Picture]:
        frame.time_base = self._time_base
        return map(self._place, self._chain.push(frame) if self._chain else [frame])

    def flush(self) -> Iterator[Picture]:
        return map(self._place, self._chain.flush() if self._chain else [])

    def _place(self, frame: av.VideoFrame) -> Picture:
        length_s = float(frame.duration * (frame.time_base or 0) or 1 / self._video.rate)
        time_s = max(0.0, self._last_s, self._clock.place(frame.time, length_s) - self._origin_s)
        self._last_s, self.ended_s = time_s, time_s + length_s
        self._count += 1
        video = self._video
        return Picture(frame, time_s, self._count - 1, video.rotation, video.pixel_aspect, video.mirrored)


class _Sounds:
    def __init__(self, container: InputContainer, info: MediaInfo, converter: SoundConverter) -> None:
        self._clock = StreamClock(container, info.video.offsets_s if info.video else ())
        self._origin_s, self._converter = float(info.origin_s), converter
        self.ended_s = 0.0

    def take(self, frame: av.AudioFrame) -> Iterator[Sound]:
        length_s = frame.samples / frame.sample_rate
        stamp_s = frame.time if frame.time_base else None
        time_s = self._clock.place(stamp_s, length_s) - self._origin_s
        self.ended_s = time_s + length_s
        return self._converter.convert(frame, time_s)

    def flush(self) -> Iterator[Sound]:
        return self._converter.flush()
