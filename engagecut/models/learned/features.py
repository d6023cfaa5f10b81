"""What a learned estimator reads: each cue's mean over a window of three seconds."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engagecut.models.voice.cues import VOICE_CUES
from engagecut.models.words.cues import WORD_CUES
from engagecut.records import Record, Second

WINDOW_S = 3
Modality = Literal["face", "voice", "words"]
Table = NDArray[np.float64]

FIELDS = ("attention", "affect", "speech", "own_speech", "other_speech")
"""The parts of a `Second` that count as cues."""
# These tell people and their equipment apart, rather than how engaged they are.
IDENTIFYING = ("pitch_hz", "loudness_db", "face_width", "yaw_deg", "pitch_deg", "roll_deg")
_LIMIT = 4.0


class Feature(Record):
    name: str
    centre: float
    spread: float


def modality_of(name: str) -> Modality:
    """A column that is not one of our cues can name its modality as a prefix, as in `voice_jitter`."""
    if name in WORD_CUES or name.startswith("words_"):
        return "words"
    return "voice" if name in VOICE_CUES or name.endswith("speech") or name.startswith("voice_") else "face"


def cues_of(second: Second) -> dict[str, float]:
    fields = {name: value for name in FIELDS if (value := getattr(second, name)) is not None}
    if second.status != "ok":  # Without a face, these two only restate the voice.
        fields.pop("attention", None)
        fields.pop("affect", None)
    return second.cues | fields


def window_means(window: Sequence[dict[str, float]]) -> dict[str, float]:
    """Over the seconds in which each cue was seen."""
    seen: dict[str, list[float]] = {}
    for cues in window:
        for name, value in cues.items():
            seen.setdefault(name, []).append(value)
    return {name: sum(values) / len(values) for name, values in seen.items()}


def window_row(seconds: Sequence[Second]) -> dict[str, float]:
    """One window's cues, and its `score` for the trainer to compare with."""
    scored = [cues_of(s) | ({} if s.score is None else {"score": s.score}) for s in seconds]
    return {name: value for name, value in window_means(scored).items() if name not in IDENTIFYING}


def describe_features(names: Sequence[str], values: Table) -> list[Feature]:
    seen = np.ma.masked_invalid(values)
    centres, spreads = seen.mean(axis=0).filled(0), seen.std(axis=0).filled(0)
    return [
        Feature(name=name, centre=centre, spread=spread if spread > 1e-9 else 1.0)
        for name, centre, spread in zip(names, centres, spreads, strict=True)
    ]


def standardise(features: Sequence[Feature], values: Table) -> NDArray[np.float32]:
    """A missing cue becomes the usual value, so that it pulls the score neither way."""
    centres, spreads = np.array([(feature.centre, feature.spread) for feature in features]).T
    return np.nan_to_num(((values - centres) / spreads).clip(-_LIMIT, _LIMIT)).astype(np.float32)
