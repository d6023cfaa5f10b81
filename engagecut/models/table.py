"""Seconds as a table: the columns of seconds.csv."""

from collections.abc import Sequence

import pandas as pd

from engagecut.models.score.fusion import FACE_CUES
from engagecut.models.voice.cues import VOICE_CUES
from engagecut.models.words.cues import WORD_CUES
from engagecut.records import Second

_NUMBERS = ("coverage", "score", "attention", "affect", "speech", "own_speech", "other_speech", "uncertainty")


def seconds_table(seconds: Sequence[Second]) -> pd.DataFrame:
    """Every cue has its column, empty where it was not observed."""
    screened = any(second.media_second is not None for second in seconds)
    rates = ("sampled_fps", "media_second", "media_rate") if screened else ("sampled_fps",)

    def numbers(names: Sequence[str]) -> pd.DataFrame:
        rows = [[getattr(second, name) for name in names] for second in seconds]
        return pd.DataFrame(rows, columns=list(names), dtype=float)

    cues = pd.DataFrame([second.cues for second in seconds], dtype=float)
    cues = cues.reindex(columns=list(dict.fromkeys((*FACE_CUES, *VOICE_CUES, *WORD_CUES, *cues.columns))))
    first = {"second": [each.second for each in seconds], "status": [each.status.value for each in seconds]}
    reasons = pd.Series([" ".join(second.reasons) for second in seconds], name="reasons", dtype=str)
    model = pd.Series([second.model for second in seconds], name="model", dtype=str)
    parts = [pd.DataFrame(first), numbers(_NUMBERS), reasons, cues, numbers(rates), model]
    return pd.concat(parts, axis=1).round(4)
