"""Videos whose frames show their own numbers, and whose sound tells its own time."""

from fractions import Fraction
from functools import cache

import av
import numpy as np

from engagecut.editors.contract import Suggestion

WIDTH, HEIGHT, SOUND_RATE = 96, 64, 16000
NTSC_FILM, PAL, NTSC, NTSC_60 = (
    Fraction(24000, 1001),
    Fraction(25),
    Fraction(30000, 1001),
    Fraction(60000, 1001),
)


def picture(number, width=WIDTH, height=HEIGHT):
    """Twelve black or white cells over an orange band. The band shows colour, and which way is up."""
    cells = np.full((4, 4, 3), (200, 110, 40), np.uint8)
    cells[:3] = np.array([40 + 170 * (number >> bit & 1) for bit in range(12)]).reshape(3, 4, 1)
    return cells[np.arange(height) * 4 // height][:, np.arange(width) * 4 // width]


def number_in(rgb):
    height, width = rgb.shape[:2]
    centres = rgb[np.arange(1, 6, 2) * height // 8][:, np.arange(1, 8, 2) * width // 8, 1]
    return sum(int(value > 125) << bit for bit, value in enumerate(centres.ravel()))


@cache
def noise(track):
    """Low noise that AAC keeps the shape of, so that any stretch has one place in it."""
    white = np.random.default_rng(track).normal(size=SOUND_RATE * 130)
    return (0.04 * np.convolve(white, np.hanning(9), "same")).astype(np.float32)


def write_numbered(
    path, frames, rate=PAL, *, first=0, size=(WIDTH, HEIGHT), layouts=("mono",), timecode=None, rotation=0,
    x264="keyint=24:scenecut=0:b-adapt=0", codec="libx264", colours=None, stamps=None, options=None,
    pcm=False,
):  # fmt: skip
    """`size` is as shown. `stamps` are the frames' times in frames, for a varying rate."""
    with av.open(f"file:{path}", "w") as container:
        if timecode:
            container.metadata["timecode"] = timecode
        settings = {"preset": "veryfast", "crf": "20", "x264-params": x264} if codec == "libx264" else {}
        video = container.add_stream(codec, rate, {**settings, **(options or {})})
        video.width, video.height = size[::-1] if rotation % 180 else size
        if rotation:
            video.set_display_rotation(rotation)
        if colours:
            colours.tag(video.codec_context)
        sounds = [
            container.add_stream("pcm_s16le", SOUND_RATE, layout=layout)
            if pcm
            else container.add_stream("aac", SOUND_RATE, {"aac_coder": "fast"}, layout=layout, bit_rate=48000)
            for layout in layouts
        ]
        packets = []
        for track, sound in enumerate(sounds):
            sound.metadata["language"] = ("eng", "fra", "deu")[track]
            samples = np.tile(noise(track)[: round(frames / rate * SOUND_RATE)], (sound.channels, 1))
            step = 32 if pcm else 1024
            for start in range(0, samples.shape[1], step):
                block = av.AudioFrame.from_ndarray(
                    samples[:, start : start + step].copy(), "fltp", sound.layout.name
                )
                block.sample_rate, block.pts = SOUND_RATE, start
                packets += sound.encode(block)
            packets += sound.encode(None)
        for number in stamps or range(frames):
            stored = np.ascontiguousarray(np.rot90(picture(first + number, *size), -rotation // 90))
            frame = av.VideoFrame.from_ndarray(stored, "rgb24").reformat(
                format="yuv420p",
                dst_colorspace="ITU709" if colours else None,
                dst_color_range="JPEG" if colours and colours.full_range else "MPEG",
                threads=1,
            )
            frame.pts = number
            packets += video.encode(frame)
        packets += video.encode(None)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def pictures_in(path):
    """Upright RGB frames, by a plain decode that also insists on evenly spaced times from zero."""
    with av.open(f"file:{path}") as container:
        stream, scaler = container.streams.video[0], av.video.reformatter.VideoReformatter()
        stream.codec_context.options = {"err_detect": "explode"}
        pictures = []
        for count, frame in enumerate(container.decode(stream)):
            assert frame.pts * frame.time_base * stream.guessed_rate == count
            rgb = scaler.reformat(frame, format="rgb24", threads=1).to_ndarray()
            pictures.append(np.rot90(rgb, frame.rotation // 90))
        return pictures


def numbers_in(path):
    return [number_in(rgb) for rgb in pictures_in(path)]


def sound_in(path, track=0):
    with av.open(f"file:{path}") as container:
        frames = list(container.decode(audio=track))
        assert frames[0].pts == 0
        return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def sound_error(sound, rate, at, source_frame, track=0, count=600):
    """By how many samples the sound at frame `at` is off from that of `source_frame`."""
    start, expected = (round(frame * SOUND_RATE / rate) for frame in (at, source_frame))
    heard, low = sound[start : start + count], max(0, expected - 2000)
    match = np.correlate(noise(track)[low : expected + 2000 + count], heard)
    assert match.max() > 0.6 * np.dot(heard, heard) > 0, "this is other sound"
    return low + int(match.argmax()) - expected


def suggestion(kind, start, end, edit=None, name=None, rank=1):
    return Suggestion(
        id=name or f"{kind}-{start}", rank=rank, kind=kind, start_frame=start, end_frame=end, edit=edit or {},
        cause="Viewers drifted.", action=f"Apply the {kind}.", fit=0.5, evidence={},
    )  # fmt: skip


def trims(*spans):
    return [suggestion("trim", start, end) for start, end in spans]


def surviving(frames, spans):
    return [frame for frame in range(frames) if not any(start <= frame < end for start, end in spans)]
