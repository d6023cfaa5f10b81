"""How the participant speaks, over their last few seconds and against their own usual voice."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from engagecut.models.voice.track import Heard
from engagecut.models.voice.vad import FRAME_S, Floats, Mask

WINDOW_S = 3
MIN_FRAMES = 8
SYLLABLE_DIP_DB = 1.5
USUAL_AFTER_S, USUAL_MEMORY_S = 5, 120
# The change in each that counts as one step livelier.
_STEPS = {"loudness_db": 6.0, "pitch_st": 3.0, "pitch_range_st": 4.0}


class _Stretch(NamedTuple):
    own: Mask
    level_db: Floats
    pitch_st: Floats


class Prosody:
    def __init__(self) -> None:
        self._recent: deque[_Stretch] = deque(maxlen=WINDOW_S)
        self._usual: dict[str, tuple[float, int]] = {}

    def interrupt(self) -> None:
        """Someone else's turn, or a gap in the sound, is not a pause."""
        self._recent.clear()

    def add(self, heard: Heard, own: Mask) -> dict[str, float]:
        pitch_st = np.where(own, heard.pitch_st, np.float32(np.nan))
        self._recent.append(_Stretch(own, heard.level_db, pitch_st))
        if np.count_nonzero(own) < MIN_FRAMES:
            return {}
        window = _Stretch(*(np.concatenate(part) for part in zip(*self._recent, strict=True)))
        cues = {"loudness_db": 10 * math.log10(np.mean(10 ** (heard.level_db[own] / 10))), **_timing(window)}
        voiced = np.sort(window.pitch_st[~np.isnan(window.pitch_st)])
        if len(voiced) >= 5:
            middle = voiced[len(voiced) // 2]
            voiced = voiced[np.abs(voiced - middle) < 10]  # Further off is an octave error.
            cues["pitch_st"] = float(middle)
            cues["pitch_range_st"] = float(voiced[-1 - len(voiced) // 10] - voiced[len(voiced) // 10])
        cues |= self._against_usual(cues)
        if "pitch_st" in cues:
            cues["pitch_hz"] = 2 ** (cues.pop("pitch_st") / 12)
        return {name: round(value, 2) for name, value in cues.items()}

    def _against_usual(self, cues: dict[str, float]) -> dict[str, float]:
        changes = {}
        for name in _STEPS:
            if name in cues:
                mean, count = self._usual.get(name, (0.0, 0))
                if count >= USUAL_AFTER_S:
                    changes[name] = cues[name] - mean
                count = min(count + 1, USUAL_MEMORY_S)
                self._usual[name] = (mean + (cues[name] - mean) / count, count)
        if not changes:
            return {}
        steps = sum(change / _STEPS[name] for name, change in changes.items()) / len(_STEPS)
        named = {"loudness_change_db": changes.get("loudness_db"), "pitch_change_st": changes.get("pitch_st")}
        known = {name: change for name, change in named.items() if change is not None}
        return {**known, "liveliness": 0.5 + 0.5 * math.tanh(steps)}


def _timing(window: _Stretch) -> dict[str, float]:
    """From the first to the last frame of speech, where that is a second or more."""
    spoken = np.flatnonzero(window.own)
    length = int(spoken[-1] - spoken[0]) + 1
    if length * FRAME_S < 1:
        return {}
    syllables = _count_syllables(window.level_db[spoken], ~np.isnan(window.pitch_st[spoken]))
    return {"syllables_per_s": syllables / (len(spoken) * FRAME_S), "pause_share": 1 - len(spoken) / length}


def _count_syllables(level_db: Floats, voiced: Mask) -> int:
    """Voiced peaks of loudness with a dip on both sides, after de Jong and Wempe (2009)."""
    floor_db = float(level_db.max()) - 25
    count, rising, extreme, has_voice = 0, True, -math.inf, False
    for level, is_voiced in zip([*level_db.tolist(), -math.inf], [*voiced.tolist(), False], strict=True):
        if rising and level < extreme - SYLLABLE_DIP_DB:
            count += (has_voice or is_voiced) and extreme > floor_db
            rising, extreme = False, level
        elif not rising and level > extreme + SYLLABLE_DIP_DB:
            rising, extreme, has_voice = True, level, False
        extreme = max(extreme, level) if rising else min(extreme, level)
        has_voice |= is_voiced
    return count
