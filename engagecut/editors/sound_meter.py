"""How loud one audio track is during each frame, and whether somebody speaks."""

import numpy as np
from numpy.typing import NDArray

from engagecut.media.probe import VideoInfo
from engagecut.media.sound import ANALYSIS_RATE, Sound
from engagecut.models.voice.vad import FRAME_S, Detector

SILENCE_DB = -90.0
_HOP = 64
_BLOCK = 512 * round(FRAME_S * ANALYSIS_RATE)
_SPEAKING = 0.35
"""Lower than usual: a pause that is missed costs less than a word that is cut."""


class SoundMeter:
    def __init__(self) -> None:
        self._block = np.zeros(_BLOCK, np.float32)
        self._power: list[NDArray[np.float32]] = []
        self._speech: list[NDArray[np.float32]] = []
        self._detector = Detector()

    def hear(self, sound: Sound) -> None:
        """Takes mono sound in order of time. A gap is silence."""
        samples = sound.samples[0]
        at = round(sound.time_s * ANALYSIS_RATE) - len(self._power) * _BLOCK
        while at + len(samples) > 0:
            first, last = max(at, 0), min(at + len(samples), _BLOCK)
            if first < last:
                self._block[first:last] = samples[first - at : last - at]
            if last < _BLOCK:
                return
            self._measure_block()
            at -= _BLOCK

    def by_frame(self, video: VideoInfo) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Decibels below full scale, and speech. Call it once, after the last sound."""
        self._measure_block()
        edges_s = np.arange(video.frames + 1) / float(video.rate)
        power = _means(np.concatenate(self._power), _HOP / ANALYSIS_RATE, edges_s)
        speech = _means(np.concatenate(self._speech), FRAME_S, edges_s) > _SPEAKING
        return (10 * np.log10(np.maximum(power, 10 ** (SILENCE_DB / 10)))).astype(np.float32), speech

    def _measure_block(self) -> None:
        self._power.append(np.square(self._block).reshape(-1, _HOP).mean(axis=1))
        self._speech.append(self._detector(self._block))
        self._block = np.zeros(_BLOCK, np.float32)


def _means(values: NDArray[np.float32], step_s: float, edges_s: NDArray[np.float64]) -> NDArray[np.float64]:
    totals = np.cumulative_sum(values, dtype=float, include_initial=True)
    return np.diff(np.interp(edges_s / step_s, np.arange(len(totals)), totals)) / np.diff(edges_s / step_s)
