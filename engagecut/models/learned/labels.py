"""Reads what a user gives the trainer: a CSV of clips, a CSV of feature rows, or a data set's folder."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd

from engagecut.errors import EngagecutError
from engagecut.models.learned.clips import measure_clips
from engagecut.models.learned.examples import Examples, check_labels, make_examples
from engagecut.models.learned.features import IDENTIFYING, WINDOW_S
from engagecut.models.learned.layouts import read_layout
from engagecut.progress import Progress, silent
from engagecut.records import Options
from engagecut.settings import Settings
from engagecut.sheets import cell_error, numbers, read_sheet

_PERSON = ("person", "person_id", "subject", "subject_id", "participant", "participant_id")
_CLIP = ("clip", "file", "path", "video")
_TIME = re.compile(r"(clip_|time_|frame_)?(start|begin|onset|from|end|stop|offset|to)(time|frame|_.*)?")
_RANGE = (-1e30, 1e30)
_BOOKKEEPING = {
    *_PERSON, *_CLIP, *IDENTIFYING, "label", "id", "session", "second", "start_s", "end_s", "time_s", "frame",
    "face", "status", "coverage", "uncertainty", "reasons", "model", "sampled_fps", "media_second",
    "media_rate", "index", "row", "clip_id", "version", "format_version", "rater", "note", "notes",
}  # fmt: skip


def read_examples(
    source: Path,
    settings: Settings,
    options: Options,
    participant: str | None = None,
    progress: Progress = silent,
) -> Examples:
    """Every row is checked before the first clip is analysed."""
    if source.is_dir():
        rated = read_layout(source)
    else:
        table = read_sheet(source, ("label",))
        rated = pd.DataFrame({"person": _people(table), "label": numbers(table, "label", *_RANGE)})
        column = next((name for name in _CLIP if name in table), None)
        # The tables of `analyze` and `frames` have their cues already.
        if column is None or {"attention", "yaw_deg"} <= set(table.columns):
            return _feature_rows(table, rated)
        rated = rated.join(_clips(table, column, source.parent))
    check_labels(str(source), rated)
    return make_examples(str(source), rated, *measure_clips(rated, settings, options, participant, progress))


def _people(table: pd.DataFrame) -> list[str]:
    column = next((name for name in _PERSON if name in table), None)
    if column is None:
        raise EngagecutError(
            f"{table.attrs['source']} has no column named person. Add one with an id for each person, "
            "so that a model can be judged on people that it has not seen."
        )
    word = column.removesuffix("_id")
    rivals = [name for name in _PERSON if name in table and not name.startswith(word)]
    if word != "person" and rivals:
        raise EngagecutError(
            f"{table.attrs['source']} has both {column} and {rivals[0]}. "
            "Rename the one that tells people apart to person."
        )
    if (blank := table[column] == "").any():
        raise cell_error(table, int(blank.argmax()), column, "Every row needs a person's id")
    if (summary := table[column].str.fullmatch("(?i)(grand )?totals?|sum|mean|average")).any():
        raise cell_error(table, int(summary.argmax()), column, "That sums up other rows, so remove it")
    return [" ".join(name.casefold().split()) for name in table[column]]


def _clips(table: pd.DataFrame, column: str, folder: Path) -> pd.DataFrame:
    paths = [folder / name.replace("\\", "/") for name in table[column]]
    for row, path in enumerate(paths):
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long.
            raise cell_error(
                table, row, column, f"There is no such file. Paths start from {folder.resolve()}"
            )
    times = {name: numbers(table, name, low=0) for name in ("start_s", "end_s") if name in table}
    unread = [name for name in table if name not in times and _TIME.fullmatch(name)]
    if unread and len(times) < 2:
        raise EngagecutError(
            f"{table.attrs['source']} has a column {unread[0]}, whose unit is not known. "
            "To pick a part of a clip, give seconds under start_s and end_s. Otherwise remove the column."
        )
    if len(times) == 2 and (backwards := times["end_s"] <= times["start_s"]).any():
        raise cell_error(table, int(backwards.argmax()), "end_s", "It must be later than start_s")
    where = [f"{table.attrs['source']}, line {line}" for line in table.index]
    return pd.DataFrame({"path": paths, "where": where, **times})


def _feature_rows(table: pd.DataFrame, rated: pd.DataFrame) -> Examples:
    source = table.attrs["source"]
    check_labels(source, rated)
    names = [name for name in table if name not in _BOOKKEEPING]
    texts = [name for name in names if _is_text(table[name])]
    windows = pd.DataFrame(
        {name: numbers(table, name, *_RANGE) for name in names if name not in texts}, rated.index
    )
    if "score" in windows and "model" in table:  # A learned score is not the transparent one.
        windows["score"] = windows["score"].mask(table["model"].str.contains("learned").to_numpy())
    if "second" in table:
        window = _windows_of(rated, numbers(table, "second", blank_ok=False))
        rated, windows = rated.groupby(window).first(), windows.groupby(window).mean()
    models = table["model"].replace("", None).dropna() if "model" in table else pd.Series()
    notes: tuple[str, ...] = (
        (f"These columns hold text, and were left out: {', '.join(texts)}.",) if texts else ()
    )
    if models.nunique() > 1:
        notes += ("The rows were measured with different packs or options, which the model may pick up on.",)
    return make_examples(
        source, rated, windows, re.sub(r"[^\w+ -]", "", " and ".join(models.unique()[:3])), notes
    )


def _is_text(cells: pd.Series) -> bool:
    """A column that is mostly numbers is not text: its odd cell is a mistake to point out."""
    sample = [cell for cell in cells.unique()[:200] if cell]
    return sum(bool(re.search(r"[^\W\deE]", cell)) for cell in sample) > len(sample) / 2


def _windows_of(rated: pd.DataFrame, second: np.ndarray) -> np.ndarray:
    """Numbers each run of up to three consecutive seconds with one person and one label."""
    label = rated["label"].fillna(np.inf)
    starts = (rated["person"] != rated["person"].shift()) | (label != label.shift())
    starts |= np.diff(second, prepend=np.nan) != 1
    return (rated.groupby(starts.cumsum()).cumcount() % WINDOW_S == 0).cumsum().to_numpy()
