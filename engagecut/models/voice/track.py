"""Gathers one side's sound as it arrives, and hands it over a second at a time, cut into frames."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engagecut.media.sound import ANALYSIS_RATE, Sound
from engagecut.models.voice.pitch import pitch_hz
from engagecut.models.voice.vad import CONTEXT, FRAME_S, Detector, Floats, Gate, Mask

MIN_HEARD = 0.25
_LOUDEST = 4.0  # Float samples may pass full scale, but a damaged file's may be anything.


@dataclass(frozen=True)
class Heard:
    """The frames that end within one second."""

    start_s: float
    frames: Floats
    probabilities: Floats
    level_db: Floats
    speech: Mask
    coverage: float

    @property
    def times_s(self) -> Floats:
        return (self.start_s + (np.arange(len(self.frames)) + 0.5) * FRAME_S).astype(np.float32)

    @cached_property
    def pitch_st(self) -> Floats:
        """Semitones above 1 Hz; NaN where there is no voiced speech."""
        pitch = np.full(len(self.frames), np.nan, np.float32)
        if self.speech.any():
            pitch[self.speech] = 12 * np.log2(pitch_hz(self.frames[self.speech]))
        return pitch

    def share(self, frames: Mask) -> float:
        """Of the part of the second that arrived."""
        return round(min(float(frames.mean()) / self.coverage, 1.0), 3)


class Track:
    def __init__(self) -> None:
        self._waiting: list[Sound] = []
        self._next_second: int | None = None

    def add(self, sound: Sound) -> None:
        self._waiting.append(sound)

    def close(self, second: int) -> Heard | None:
        """None where too little of the second arrived."""
        samples, coverage = self._mix(second * ANALYSIS_RATE)
        if coverage < MIN_HEARD:
            return None
        if second != self._next_second:
            self._detector, self._gate, self._start_s = Detector(), Gate(), float(second)
        probabilities = self._detector(samples)
        frames, start_s = self._detector.frames, self._start_s
        self._next_second, self._start_s = second + 1, start_s + len(frames) * FRAME_S
        level_db = 10 * np.log10(frames[:, CONTEXT:].var(axis=1) + np.float32(1e-10))
        return Heard(start_s, frames, probabilities, level_db, self._gate(probabilities), coverage)

    def _mix(self, start: int) -> tuple[Floats, float]:
        sources: dict[tuple[int, int], Floats] = {}
        arrived = np.zeros(ANALYSIS_RATE, bool)
        waiting, self._waiting = self._waiting, []
        for sound in waiting:
            channels, length = sound.samples.shape
            at = round(sound.time_s * ANALYSIS_RATE) - start
            first, last = max(at, 0), min(at + length, ANALYSIS_RATE)
            if first < last:
                if (key := (sound.track, channels)) not in sources:
                    sources[key] = np.zeros((channels, ANALYSIS_RATE), np.float32)
                sources[key][:, first:last] = sound.samples[:, first - at : last - at]
                arrived[first:last] = True
            if at + length > ANALYSIS_RATE:
                self._waiting.append(sound)
        if not sources:
            return np.zeros(0, np.float32), 0.0
        return downmix(np.concatenate(list(sources.values()))), float(arrived.mean())


def downmix(channels: Floats) -> Floats:
    """Weighs channels by strength, so that speech on only one, or in opposite phase, keeps its level."""
    if not np.abs(channels).max() <= _LOUDEST:
        channels = np.nan_to_num(channels).clip(-_LOUDEST, _LOUDEST)
    if len(channels) == 1:
        return channels[0]
    products = channels @ channels.T
    strength = np.sqrt(products.diagonal())
    opposed = products[strength.argmax()] < -0.5 * strength * strength.max()
    return (np.where(opposed, -strength, strength) / (strength.sum() + np.float32(1e-12))) @ channels
