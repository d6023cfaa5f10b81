"""What a command made, read with code that did not write it, and how that differs from the plain file's."""

from dataclasses import dataclass
from functools import singledispatch

import av
import cv2
import numpy as np
import pandas as pd

SOUND_RATE = 8000
_THUMBNAIL = (44, 36)


@dataclass
class Video:
    size: tuple[int, int]
    rate: object
    frames: np.ndarray
    tracks: list[np.ndarray]
    hdr: bool


@dataclass
class Near:
    """Numbers that may differ from the plain file's by `slack`, on average."""

    values: object
    slack: float


@dataclass
class Tolerance:
    colour: float = 2.5
    """In 8-bit levels, on average."""
    sync_s: float = 0.012
    slack: float = 1
    """Multiplies that of each `Near`."""


def thumbnail(rgb):
    return cv2.resize(np.ascontiguousarray(rgb), _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)


def watch(path):
    """As a player shows it: FFmpeg's own filters turn the pictures, and sound lies where its times say."""
    with av.open(f"file:{path}") as container:
        stream, frames = container.streams.video[0], []
        for count, frame in enumerate(container.decode(stream)):
            assert abs(frame.time * stream.guessed_rate - count) < 0.01, f"frame {count} is at {frame.time} s"
            rgb = frame.to_ndarray(format="rgb24", src_color_range=frame.color_range or None)
            frames.append(thumbnail(_displayed(rgb, frame)))
        size = round(stream.width * (stream.sample_aspect_ratio or 1)), stream.height
        size, rate, count = (
            size[::-1] if frame.rotation % 180 else size,
            stream.guessed_rate,
            len(container.streams.audio),
        )
    tracks = [_listen(path, track, len(frames) / rate) for track in range(count)]
    return Video(size, rate, np.array(frames), tracks, frame.color_trc in (16, 18))


def timecode_in(path):
    with av.open(f"file:{path}") as container:
        return container.streams.video[0].metadata.get("timecode")


def _displayed(rgb, frame):
    side = frame.side_data.get("DISPLAYMATRIX")
    if side is None:
        return rgb
    a, b, _, c, d, *_ = np.sign(np.frombuffer(bytes(side), np.int32))
    return rgb[::d, ::a] if a else rgb.swapaxes(0, 1)[::b, ::c]


def _listen(path, track, length_s):
    with av.open(f"file:{path}") as container:
        frames = list(container.decode(audio=track))
    resampler = av.AudioResampler("fltp", "mono", SOUND_RATE)
    start = round(frames[0].time * SOUND_RATE)
    samples = np.concatenate(
        [f.to_ndarray()[0] for each in (*frames, None) for f in resampler.resample(each)]
    )
    count = round(length_s * SOUND_RATE)
    return np.pad(samples[max(0, -start) :], (max(0, start), count))[:count]


@singledispatch
def differences(plain, got, tolerance):
    """Yields a few words for each."""
    if plain != got:
        yield f"{got!r}, not {plain!r}"


@differences.register
def _(plain: dict, got, tolerance):
    for name, value in plain.items():
        yield from (f"{name}: {text}" for text in differences(value, got.get(name), tolerance))


@differences.register
def _(plain: Near, got, tolerance):
    expected, found = (np.asarray(each.values, float) for each in (plain, got))
    if expected.shape != found.shape or (np.isnan(expected) != np.isnan(found)).any():
        yield f"{pd.notna(found).sum()} values, not {pd.notna(expected).sum()}"
    elif (error := np.nan_to_num(np.abs(found - expected)).mean()) > plain.slack * tolerance.slack:
        yield f"off by {error:.3f}"


@differences.register
def _(plain: np.ndarray, got, tolerance):
    if (error := np.abs(got - plain).mean()) > tolerance.colour:
        yield f"colours off by {error:.1f}"


@differences.register
def _(plain: Video, got, tolerance):
    if np.abs(np.subtract(got.size, plain.size)).max() > 2:  # An odd size loses a pixel.
        yield f"size {got.size}, not {plain.size}"
    if got.hdr:
        yield "tagged as HDR"
    if (got.rate, len(got.frames)) != (plain.rate, len(plain.frames)):
        yield f"{len(got.frames)} frames at {got.rate}, not {len(plain.frames)} at {plain.rate}"
        return
    yield from differences(plain.frames, got.frames, tolerance)
    for part in np.array_split(np.arange(2, len(plain.frames) - 2), 2):
        # By the changes from frame to frame, which other colours hardly move.
        ours, theirs = np.diff(got.frames, axis=0), np.diff(plain.frames, axis=0)
        fits = {shift: (ours[part] * theirs[part + shift]).sum() for shift in (-1, 0, 1)}
        if shift := max(fits, key=lambda shift: fits[shift] + (shift == 0)):
            yield f"pictures off by {shift} frame from frame {part[0]}"
    if plain.tracks:
        yield from _sound_differences(plain.tracks[0], sum(got.tracks, 0 * plain.tracks[0]), tolerance)


def _sound_differences(plain, got, tolerance):
    for half, (expected, heard) in enumerate(
        zip(np.array_split(plain, 2), np.array_split(got, 2), strict=True)
    ):
        if expected.std() < 0.003:
            continue
        length = 2 * len(expected)
        fit = np.fft.irfft(np.fft.rfft(heard, length) * np.fft.rfft(expected, length).conj())
        lag_s = ((fit.argmax() + len(expected)) % length - len(expected)) / SOUND_RATE
        if (
            fit.max() <= 0.6 * np.linalg.norm(expected) * np.linalg.norm(heard)
            or heard.std() < expected.std() / 4
        ):
            yield f"other sound, or none, in half {half + 1}"
        elif abs(lag_s) > tolerance.sync_s:
            yield f"sound off by {lag_s * 1000:.0f} ms in half {half + 1}"
