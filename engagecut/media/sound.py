"""Sound on the media clock, resampled to one rate and at most two channels."""

from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from numpy.typing import NDArray

ANALYSIS_RATE = 16_000
_JITTER_S = 0.05
"""Timestamps that are closer than this to the running count of samples are rounding, not a gap."""


@dataclass(frozen=True, slots=True)
class Sound:
    track: int
    time_s: float
    rate: int
    samples: NDArray[np.float32]
    """Channels by samples."""

    @property
    def end_s(self) -> float:
        return self.time_s + self.samples.shape[1] / self.rate


class SoundConverter:
    """Turns one track's decoded frames into `Sound`s that abut exactly, unless the track has a gap."""

    def __init__(
        self, track: int, layout: str, rate: int = ANALYSIS_RATE, block_s: float | None = 0.1
    ) -> None:
        """Without `block_s`, nothing is held back to fill a block."""
        self._track, self._layout, self._rate = track, layout, rate
        self._block = round(rate * block_s) if block_s else None
        self._resampler: av.AudioResampler | None = None
        self._source: tuple[str, str, int] | None = None
        self._expected_s = 0.0
        self._next_sample = 0

    def convert(self, frame: av.AudioFrame, time_s: float) -> Iterator[Sound]:
        source = (frame.format.name, frame.layout.name, frame.sample_rate)
        if self._resampler is None or source != self._source or abs(time_s - self._expected_s) > _JITTER_S:
            yield from self.flush()
            # A pool of threads would outlive each resampler until the next garbage collection.
            self._resampler = av.AudioResampler("fltp", self._layout, self._rate, self._block, threads=1)
            self._source, self._expected_s = source, time_s
            self._next_sample = round(time_s * self._rate)
        self._expected_s += frame.samples / frame.sample_rate
        frame.pts = None
        yield from self._sounds(self._resampler.resample(frame))

    def flush(self) -> Iterator[Sound]:
        resampler, self._resampler = self._resampler, None
        if resampler is not None:
            yield from self._sounds(resampler.resample(None))

    def _sounds(self, frames: list[av.AudioFrame]) -> Iterator[Sound]:
        for frame in frames:
            start, self._next_sample = self._next_sample, self._next_sample + frame.samples
            samples = np.asarray(frame.to_ndarray(), np.float32)[:, max(0, -start) :]
            if samples.size:
                yield Sound(self._track, max(0, start) / self._rate, self._rate, samples)
