"""Synthetic speech from espeak-ng, and ways to play it to a listener."""

import io
import subprocess
from functools import cache

import av
import numpy as np

from engagecut.media.sound import Sound, SoundConverter
from engagecut.models.voice.listener import Listener
from tests.support.needs import program

RATE = 16000
STORY = "I went to the park on Sunday morning, and then we had a really good dinner with my family."


@cache
def say(text=STORY, voice="en-us", pitch=50, speed=150):
    command = [program("espeak-ng"), "--stdout", "-v", voice, "-p", str(pitch), "-s", str(speed), text]
    wav = subprocess.run(command, capture_output=True, check=True).stdout
    converter = SoundConverter(0, "mono")
    with av.open(io.BytesIO(wav)) as container:
        sounds = [s for frame in container.decode(audio=0) for s in converter.convert(frame, frame.time)]
    return np.trim_zeros(np.concatenate([sound.samples[0] for sound in (*sounds, *converter.flush())]))


def lay(length_s, *parts):
    """Each part is a start in seconds and its samples, over faint noise."""
    track = np.random.default_rng(len(parts)).normal(0, 1e-4, length_s * RATE).astype(np.float32)
    for start_s, samples in parts:
        room = track[round(start_s * RATE) :][: len(samples)]
        room += samples[: len(room)]
    return track


def music(length_s):
    """Plucked chords over a drum."""
    random, time_s = np.random.default_rng(0), np.arange(RATE // 2) / RATE
    beats = []
    for _ in range(2 * length_s):
        notes_hz = 110 * 2 ** ((random.integers(12) + np.array([0, 4, 7, 12])) / 12)
        chord = sum(np.sin(2 * np.pi * hz * k * time_s) / k for hz in notes_hz for k in range(1, 6))
        beats.append(
            0.05 * chord * np.exp(-3 * time_s) + random.normal(0, 0.2, len(time_s)) * np.exp(-40 * time_s)
        )
    return np.concatenate(beats).astype(np.float32)


def lips(samples, per_s=10):
    """A simulated mouth that opens with the sound."""
    starts = range(0, len(samples), RATE // per_s)
    return [(at / RATE, float(0.4 * samples[max(at - 400, 0) : at + 400].std() ** 0.5)) for at in starts]


def play(tracks, mouth=(), listener=None, block=1600):
    """Yields each `VoiceSecond` of `tracks`, which maps sides to samples."""
    listener = listener or Listener()
    for second in range(max(samples.shape[-1] for samples in tracks.values()) // RATE):
        for side, samples in tracks.items():
            for at in range(second * RATE, min((second + 1) * RATE, samples.shape[-1]), block):
                listener.hear(Sound(0, at / RATE, RATE, np.atleast_2d(samples)[:, at : at + block]), side)
        yield listener.close(second, [sample for sample in mouth if int(sample[0]) == second])
