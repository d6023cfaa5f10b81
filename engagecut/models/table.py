"""Seconds as a table: the columns of seconds.csv."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from engagecut.models.score.fusion import FACE_CUES
from engagecut.models.voice.cues import VOICE_CUES
from engagecut.models.words.cues import WORD_CUES
from engagecut.records import Second

if TYPE_CHECKING:
    import pandas as pd

CUES = (*FACE_CUES, *VOICE_CUES, *WORD_CUES)
FORMAT_VERSION = 1
_NUMBERS = ("coverage", "score", "attention", "affect", "speech", "own_speech", "other_speech", "uncertainty")
_NOT_FLOATS = {"second": int, "status": str, "reasons": str, "model": str, "format_version": int}


def seconds_rows(seconds: Sequence[Second]) -> tuple[list[str], Iterator[list[object]]]:
    """The columns and the rows. Every cue has its column, with None where it was not observed."""
    screened = any(second.media_second is not None for second in seconds)
    rates = ("sampled_fps", "media_second", "media_rate") if screened else ("sampled_fps",)
    cues = dict.fromkeys(chain(CUES, *(second.cues for second in seconds)))
    columns = ["second", "status", *_NUMBERS, "reasons", *cues, *rates, "model", "format_version"]

    def row(second: Second) -> list[object]:
        texts = {"status": second.status.value, "reasons": " ".join(second.reasons)}
        return cells(second.cues | vars(second) | texts | {"format_version": FORMAT_VERSION}, columns)

    return columns, map(row, seconds)


def seconds_table(seconds: Sequence[Second]) -> "pd.DataFrame":
    import pandas as pd

    columns, rows = seconds_rows(seconds)
    table = pd.DataFrame(list(rows), columns=columns)
    return table.astype({name: _NOT_FLOATS.get(name, float) for name in columns})


def cells(values: dict[str, object], columns: Sequence[str]) -> list[object]:
    return [round(cell, 4) if isinstance(cell, float) else cell for cell in map(values.get, columns)]
