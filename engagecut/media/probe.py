"""Opens a media file safely, and says what is in it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from engagecut.errors import EngagecutError
from engagecut.files import require_file
from engagecut.media.hdr import HLG, PQ
from engagecut.media.picture import orientation_of, shown_size
from engagecut.media.stream_clock import StreamClock

MAX_PIXELS = 8192 * 8192
MAX_HOURS = 24
_MOST_SPLICES = 2000

# Only formats that hold their own media: a playlist could name other files or addresses.
_FORMATS = (
    "mov,matroska,avi,mpeg,mpegts,mxf,flv,asf,dv,ogg,ivf,gif,yuv4mpegpipe,nut,"
    "wav,w64,aiff,caf,flac,mp3,aac,ac3,eac3,amr"
)
_RATES = [Fraction(n * 1000, 1001) for n in (24, 30, 48, 60, 120)] + [Fraction(n) for n in range(1, 241)]


@dataclass(frozen=True)
class VideoInfo:
    stream: int
    codec: str
    width: int
    """As shown: upright, in square pixels."""
    height: int
    rate: Fraction
    """The constant rate that frame numbers count in, also where the file's own rate varies."""
    frames: int
    rotation: int
    pixel_aspect: Fraction
    transfer: int
    interlaced: bool
    mirrored: bool = False
    offsets_s: tuple[float, ...] = ()
    """What is added to the timestamps of each part, where they restart or jump."""

    @property
    def hdr(self) -> bool:
        return self.transfer in (PQ, HLG)


@dataclass(frozen=True)
class AudioTrack:
    stream: int
    codec: str
    rate: int
    channels: int
    layout: str


@dataclass(frozen=True)
class MediaInfo:
    path: Path
    duration_s: float
    stated_s: float
    """The length in the file's header, which a truncated file does not reach."""
    origin_s: Fraction
    """The file's own timestamp at time 0: its first frame, unless sound comes well before it."""
    video: VideoInfo | None
    audio: tuple[AudioTrack, ...]
    timecode: str | None
    format: str

    def require_video(self) -> VideoInfo:
        if self.video is None:
            raise EngagecutError(f"{self.path.name} has sound but no picture. Give a video file.")
        return self.video


def open_media(path: Path, probed: bool = False) -> InputContainer:
    """`probed` skips the frame that FFmpeg would decode to learn what a first look has already told us."""
    require_file(path)
    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
    try:
        return av.open(
            f"file:{path.resolve()}",
            container_options=options,
            options={"skip_frame": "all"} if probed else None,
            metadata_errors="replace",
        )
    except PermissionError:
        raise EngagecutError(f"You may not read {path}. Check its permissions.") from None
    except av.FFmpegError:
        raise EngagecutError(
            f"{path.name} is not a video or audio file, or it was cut off before its index was written. "
            "Give a complete recording, such as an MP4, MOV, MKV, WebM or WAV file."
        ) from None


def probe(path: str | Path) -> MediaInfo:
    path = Path(path)
    with open_media(path) as container:
        brands = container.metadata.get("compatible_brands", "")
        if "mif1" in brands and "msf1" not in brands:  # FFmpeg would give one of its tiles as a video.
            raise EngagecutError(f"{path.name} is a HEIF photo, which we cannot read. Export it as a JPEG.")
        sounds = [stream for stream in container.streams.audio if stream.codec_context and stream.channels]
        pictures = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        stream = pictures[0] if pictures else None
        first = None if stream is None else _first_frame(path, container, stream)
        if first is None and not sounds:
            raise EngagecutError(f"{path.name} has no video or audio that can be read. Export it again.")

        origin_s = min(((s.start_time or 0) * (s.time_base or 0) for s in sounds), default=None)
        if stream is not None and first is not None:
            picture_s = (first.pts or 0) * (stream.time_base or 0)
            if origin_s is None or picture_s - origin_s < 1:
                origin_s = picture_s
        origin_s = Fraction(origin_s or 0)

        video = None
        if stream is not None and first is not None:
            video = _video_info(path, container, stream, first, origin_s)
        shared_s = video.offsets_s if video else ()
        ends_s = [
            _stated_end_s(container, sound) or _scan(path, sound.index, shared_s)[0] for sound in sounds
        ]
        if video:
            ends_s.append(float(origin_s + video.frames / video.rate))
        duration_s = max(ends_s) - float(origin_s)
        if duration_s > MAX_HOURS * 3600:
            raise EngagecutError(f"{path.name} is longer than the limit of {MAX_HOURS} hours. Split it.")
        audio = tuple(
            AudioTrack(s.index, s.codec_context.name, s.rate, s.channels, s.layout.name) for s in sounds
        )
        tags = [container.metadata, *(each.metadata for each in container.streams)]
        timecode = next(
            (value for tag in tags for key, value in tag.items() if key.lower() == "timecode"), None
        )
        name = container.format.name.split(",")[0]
        header_s = (container.duration or 0) / av.time_base - float(origin_s) if name == "matroska" else 0
        return MediaInfo(path, duration_s, max(duration_s, header_s), origin_s, video, audio, timecode, name)


def _first_frame(path: Path, container: InputContainer, stream: av.VideoStream) -> av.VideoFrame | None:
    if stream.codec_context is None:
        raise EngagecutError(f"The video in {path.name} has a codec that we cannot read. Export it as H.264.")
    if stream.width * stream.height > MAX_PIXELS:
        raise EngagecutError(f"{path.name} is larger than the limit of 8192 by 8192 pixels. Scale it down.")
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    return frame
    return None


def _video_info(
    path: Path, container: InputContainer, stream: av.VideoStream, first: av.VideoFrame, origin_s: Fraction
) -> VideoInfo:
    end_s, mean_rate = _stated_end_s(container, stream), stream.average_rate
    offsets_s: list[float] = []
    if end_s is None or not mean_rate or mean_rate > _RATES[-1]:
        end_s, mean_rate, offsets_s = _scan(path, stream.index)
    rate = _constant_rate(stream.guessed_rate, mean_rate)
    rotation, mirrored = orientation_of(first)
    aspect = Fraction(stream.sample_aspect_ratio or 1)
    if abs(aspect - 1) < 0.01:  # Scalers leave such remainders, and nobody can see them.
        aspect = Fraction(1)
    return VideoInfo(
        stream.index,
        stream.codec_context.name,
        *shown_size(first.width, first.height, rotation, aspect),
        rate=rate,
        frames=max(1, round((end_s - origin_s) * rate)),
        rotation=rotation,
        pixel_aspect=aspect,
        transfer=int(first.color_trc),
        interlaced=bool(first.interlaced_frame),
        mirrored=mirrored,
        offsets_s=tuple(offsets_s[:_MOST_SPLICES]),
    )


def _constant_rate(stated: Fraction | None, mean: Fraction) -> Fraction:
    """A variable-rate file may state the rate of its clock, far above that of its frames."""
    if stated and 0.9 <= stated / mean <= 1.5 and stated <= _RATES[-1]:
        nearest = min(_RATES, key=lambda rate: abs(rate - stated))
        return nearest if abs(nearest / stated - 1) < 0.0004 else Fraction(stated)
    return min(_RATES, key=lambda rate: abs(rate - mean))


def _stated_end_s(container: InputContainer, stream: av.stream.Stream) -> float | None:
    """Only an index gives a stream's exact end: other formats estimate it, or round it."""
    if container.format.name.split(",")[0] in ("mov", "mxf", "wav", "flac") and stream.duration:
        return float(((stream.start_time or 0) + stream.duration) * (stream.time_base or 0))
    return None


def _scan(path: Path, index: int, shared_s: Sequence[float] = ()) -> tuple[float, Fraction, list[float]]:
    """A stream's end, its packets a second and its offsets, by reading it through without decoding."""
    first_s, end_s, count = float("inf"), 0.0, 0
    with open_media(path) as container, suppress(av.FFmpegError):
        stream = container.streams[index]
        tick_s, clock = float(stream.time_base or 0), StreamClock(container, shared_s)
        for packet in container.demux(stream):
            if packet.size:
                length_s = (packet.duration or 0) * tick_s
                time_s = clock.place(None if packet.pts is None else packet.pts * tick_s, length_s)
                first_s, end_s, count = min(first_s, time_s), max(end_s, time_s + length_s), count + 1
    return end_s, Fraction(count / (end_s - first_s)) if end_s > first_s else Fraction(25), clock.offsets_s
