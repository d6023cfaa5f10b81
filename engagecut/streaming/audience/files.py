"""Reads audience files: one viewer's seconds.csv, or a retention export from YouTube Studio."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engagecut.errors import EngagecutError
from engagecut.records import Status
from engagecut.sheets import cell_error, numbers, read_sheet
from engagecut.streaming.audience.retention import MIN_POINTS, Retention
from engagecut.streaming.audience.viewers import MAX_RATE, PLAYED, Audience, Viewing, gather

_VIEWER = ("second", "score")
_RETENTION = ("video_position", "absolute_audience_retention")
_FINGERPRINT_SCORES = 10
"""Two people do not share this many different scores, second for second."""
_PAST_END_S = 1.0
_FASTEST_GUESS = 2.5
"""Without `media_rate`, a longer step from one row to the next is a seek."""


def read_audience(paths: Sequence[Path], duration_s: float) -> tuple[Audience, Retention | None]:
    viewings, retention = read_files(paths, duration_s)
    return gather(viewings, duration_s), retention


def read_files(paths: Sequence[Path], duration_s: float) -> tuple[list[Viewing], Retention | None]:
    """A folder means its tables, and a file named twice, or a copy of one, counts once."""
    files = [file for path in paths for file in _tables_in(path)]
    if not files:
        raise EngagecutError("No audience was given. Name viewers' seconds.csv files, or a retention export.")
    viewings: dict[bytes | Path, Viewing] = {}
    retention = None
    for path in {file.resolve(): file for file in files}.values():
        table = read_sheet(path, _VIEWER, _RETENTION)
        if set(_VIEWER) <= set(table.columns):
            viewing = _viewing(table, duration_s)
            detailed = table["score"].nunique() >= _FINGERPRINT_SCORES
            viewings[viewing.played.tobytes() if detailed else path] = viewing
        elif retention is None:
            retention = _retention(table)
        else:
            raise EngagecutError(f"{path} is a second retention export. Give only the one of this video.")
    return list(viewings.values()), retention


def _tables_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted(file for file in path.rglob("[!.~]*") if file.suffix.lower() in (".csv", ".xlsx")):
        return files
    raise EngagecutError(
        f"The folder {path} holds no CSV files or workbooks. Name the audience files themselves."
    )


def _viewing(table: pd.DataFrame, duration_s: float) -> Viewing:
    table = _in_order(table.drop_duplicates() if table["second"].duplicated().any() else table, "second")
    second, score = numbers(table, "second"), numbers(table, "score", 0, 1)
    if np.isnan(score).all() and "status" not in table:
        raise EngagecutError(f"{table.attrs['source']} has no value under score. Export it again.")
    clock, start, rate = "second", second, np.minimum(np.diff(second, append=np.inf), 1)
    if "media_second" in table and not np.isnan(media := numbers(table, "media_second", 0)).all():
        clock, start, rate = "media_second", media, _rates(table, media, rate)
    if (late := start > duration_s + _PAST_END_S).any():
        remedy = (
            f"That is past the video's end at {duration_s:.1f} s. Check that the file belongs to this cut"
        )
        raise cell_error(table, int(late.argmax()), clock, remedy)
    played = np.zeros(len(table), PLAYED)
    played["media_second"], played["media_rate"], played["score"] = start, rate, score
    if "status" in table:
        played["absent"] = np.isnan(score) & (table["status"].str.lower() == Status.NO_FACE).to_numpy()
    return Viewing(played[(start >= 0) & (rate > 0)])


def _rates(
    table: pd.DataFrame, media: NDArray[np.float64], usual: NDArray[np.float64]
) -> NDArray[np.float64]:
    step = np.diff(media, append=np.nan)
    guessed = np.where((step >= 0) & (step <= _FASTEST_GUESS), step, usual)
    if "media_rate" not in table:
        return guessed
    stated = numbers(table, "media_rate", 0, MAX_RATE)
    return np.where(np.isnan(stated), guessed, stated)


def _retention(table: pd.DataFrame) -> Retention:
    table = _in_order(table, _RETENTION[0])
    position, watching = numbers(table, _RETENTION[0], 0, 100), numbers(table, _RETENTION[1], 0)
    known = ~np.isnan(watching)
    if known.sum() < MIN_POINTS:
        raise EngagecutError(
            f"{table.attrs['source']} has {known.sum()} retention values, and a trend needs {MIN_POINTS}. "
            "Export the whole curve."
        )
    # A spreadsheet may save cells formatted as percentages as shares of one.
    position, watching = (
        each[known] * (100 if each[known].max() <= 2 else 1) for each in (position, watching)
    )
    return Retention(position=tuple(position.tolist()), watching=tuple(watching.tolist()))


def _in_order(table: pd.DataFrame, column: str) -> pd.DataFrame:
    values = numbers(table, column, 0, blank_ok=False)
    if (np.diff(values) > 0).all():
        return table
    order = np.argsort(values, kind="stable")
    if (repeated := np.diff(values[order]) == 0).any():
        remedy = "An earlier row has the same. Each viewer, or each retention curve, needs a file of its own"
        raise cell_error(table, int(order[repeated.argmax() + 1]), column, remedy)
    return table.iloc[order]
