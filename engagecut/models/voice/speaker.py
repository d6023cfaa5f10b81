"""Decides who is speaking. Where that is unclear it is unknown, never the participant."""

from collections import deque
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from engagecut.models.voice.track import Heard
from engagecut.models.voice.vad import Floats, Mask

Mouth = Sequence[tuple[float, float]]
"""Times in seconds, and the gap between the lips as a share of the distance between the eyes."""

MIN_SAMPLES_PER_S = 4
HISTORY_S = 5
NEAR_S = 0.45
MOVING = 0.02
MIN_SWINGS = 3
MIN_AGREEMENT = 0.38
VOICES_APART_ST = 4.0
_LAGS_S = (-0.08, 0.0, 0.08, 0.16)  # Lips lead the voice, and a link adds its own offset.
_SAME_VOICE = 0.7
_CLEARLY_LOUDER_DB, _FAR_LOUDER_DB = 4.0, 10.0


class Speakers(NamedTuple):
    """The frames in which each side speaks."""

    own: Mask
    other: Mask


class LipReader:
    """For one mixed track: a still mouth means someone else, and one that moves with the sound means them."""

    def __init__(self) -> None:
        self._recent: deque[tuple[Heard, Mouth]] = deque(maxlen=HISTORY_S)
        self._own_st: deque[float] = deque(maxlen=60)
        self._other_st: deque[float] = deque(maxlen=60)

    def attribute(self, heard: Heard, mouth: Mouth) -> Speakers | None:
        if self._recent and heard.start_s - self._recent[-1][0].start_s > 1.5:
            self._recent.clear()
        self._recent.append((heard, mouth))
        if not heard.speech.any():
            return Speakers(heard.speech, heard.speech)
        if len(mouth) < MIN_SAMPLES_PER_S:
            return None
        times_s, opening = np.array([sample for _, samples in self._recent for sample in samples]).T
        near = np.abs(heard.times_s[:, None] - times_s) <= NEAR_S
        if (near[heard.speech].sum(axis=1) < 2).any():
            return None
        widest, narrowest = np.where(near, opening, -np.inf).max(1), np.where(near, opening, np.inf).min(1)
        moving = heard.speech & (widest - narrowest >= MOVING)
        still = heard.speech & ~moving
        self._other_st.extend(_typical(heard.pitch_st[still]))
        if moving.any():
            pitch_st = _typical(heard.pitch_st[moving])
            # A few samples agree by chance, so they must agree better.
            agrees = self._agreement(times_s, opening) >= max(MIN_AGREEMENT, 1.8 / len(opening) ** 0.5)
            familiar = self._sounds_own(pitch_st[0]) if pitch_st else None
            swings = _swings(opening[times_s > heard.start_s - 1])
            if swings < MIN_SWINGS or not (agrees if familiar is None else familiar):
                return None  # Smiling, chewing or talking over someone.
            if agrees:
                self._own_st.extend(pitch_st)
        return Speakers(moving, still)

    def _sounds_own(self, pitch_st: float) -> bool | None:
        """Once lips have told two clearly different voices apart, pitch can vouch for one or rule it out."""
        if min(len(self._own_st), len(self._other_st)) < 5:
            return None
        own_st, other_st = median(self._own_st), median(self._other_st)
        if abs(own_st - other_st) < VOICES_APART_ST:
            return None
        nearer_own_st = abs(pitch_st - other_st) - abs(pitch_st - own_st)
        return False if nearer_own_st < 0 else nearer_own_st >= VOICES_APART_ST or None

    def _agreement(self, times_s: Floats, opening: Floats) -> float:
        """How well the lips' changes follow those of the loudness."""
        heard_s = np.concatenate([heard.times_s for heard, _ in self._recent])
        level_db = np.concatenate([heard.level_db for heard, _ in self._recent])
        loudness = 10 ** (level_db / 40)
        return max(
            _correlation(np.diff(opening), np.diff(np.interp(times_s + lag_s, heard_s, loudness)))
            for lag_s in _LAGS_S
        )


def without_crosstalk(own: Heard, other: Heard) -> Speakers | None:
    """For two microphones in one room: a voice that is on both belongs to the clearly louder one."""
    own_speech, other_speech = own.speech, np.resize(other.speech, len(own.speech))
    other_db = np.resize(other.level_db, len(own.speech))
    both = own_speech & other_speech
    if not both.any():
        return Speakers(own_speech, other_speech)
    lead_db = _smoothed_db(own.level_db) - _smoothed_db(other_db)
    if _correlation(own.level_db, other_db) < _SAME_VOICE:
        return Speakers(
            own_speech & (~both | (lead_db > -_FAR_LOUDER_DB)),
            other_speech & (~both | (lead_db < _FAR_LOUDER_DB)),
        )
    if np.abs(lead_db[both]).mean() < _CLEARLY_LOUDER_DB:
        return None
    return Speakers(own_speech & (lead_db > 0), other_speech & (lead_db < 0))


def _smoothed_db(level_db: Floats) -> Floats:
    """Over a third of a second, so that the gaps between words keep their speaker."""
    return 10 * np.log10(np.convolve(10 ** (level_db / 10), np.ones(11, np.float32), "same"))


def _swings(opening: Floats) -> int:
    """How often the lips open or close. Speech does both again and again; a smile or a yawn, once."""
    steps = np.diff(opening)
    directions = np.sign(steps[np.abs(steps) >= MOVING])
    return int(np.count_nonzero(np.diff(directions, prepend=0)))


def _typical(pitch_st: Floats) -> list[float]:
    """The median, or nothing where too few frames are voiced."""
    voiced = pitch_st[~np.isnan(pitch_st)].tolist()
    return [median(voiced)] if len(voiced) >= 5 else []


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / (np.sqrt((first @ first) * (second @ second)) + 1e-12))
