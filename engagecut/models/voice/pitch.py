"""Pitch by YIN (de Cheveigné and Kawahara, 2002).

librosa's `yin` is our reference, but it cannot say which frames are unvoiced, and loading it compiles code:
seconds of CPU and 200 MB in every process. We normalise each lag by its own energy, as frames are short.
"""

import numpy as np

from engagecut.media.sound import ANALYSIS_RATE
from engagecut.models.voice.vad import Floats

LOWEST_HZ, HIGHEST_HZ = 65, 500
_RATE = ANALYSIS_RATE // 2
_SHORTEST, _LONGEST = _RATE // HIGHEST_HZ, _RATE // LOWEST_HZ
_VOICED_BELOW = 0.3
_NEAR_BEST = 0.1


def pitch_hz(frames: Floats) -> Floats:
    """For each frame of 16 kHz sound; NaN where it is unvoiced."""
    halved = frames[:, ::2] + frames[:, 1::2]
    halved -= halved.mean(axis=1, keepdims=True)
    spectrum = np.fft.rfft(halved, 512)
    products = np.fft.irfft(spectrum.real**2 + spectrum.imag**2)[:, : _LONGEST + 2]
    energy = np.cumsum(halved**2, axis=1)
    overlap = energy[:, : -_LONGEST - 2 : -1][:, 1:], energy[:, -1:] - energy[:, :_LONGEST]
    difference = 1 - 2 * products[:, 1:-1] / (overlap[0] + overlap[1] + 1e-12)
    difference *= np.arange(1, _LONGEST + 1) / (np.cumsum(difference, axis=1) + 1e-12)

    before, here, after = (difference[:, _SHORTEST - 2 + shift : _LONGEST - 2 + shift] for shift in range(3))
    depth = np.where((here < before) & (here <= after), here, np.inf)
    best = depth.min(axis=1, keepdims=True)
    lag = (depth <= best + _NEAR_BEST).argmax(axis=1)  # The first deep trough: later ones are its multiples.
    left, middle, right = (part[np.arange(len(frames)), lag] for part in (before, here, after))
    period = _SHORTEST + lag + ((left - right) / (2 * (left - 2 * middle + right) + 1e-12)).clip(-1, 1)
    return np.where(best[:, 0] < _VOICED_BELOW, _RATE / period, np.nan).astype(np.float32)
