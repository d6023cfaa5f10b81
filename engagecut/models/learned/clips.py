"""Measures the clips and stills that a label file names, and cuts them into windows."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from engagecut.errors import EngagecutError
from engagecut.media.images import is_image, load_image
from engagecut.media.probe import probe
from engagecut.models.analysis import analyze_seconds
from engagecut.models.face.finder import load_networks
from engagecut.models.frames import score_still
from engagecut.models.learned.features import WINDOW_S, window_row
from engagecut.progress import Progress
from engagecut.records import Options, Second, Status
from engagecut.settings import Settings

_STILL_SIDE = 1024
_NOTES_SHOWN = 5


def measure_clips(
    rated: pd.DataFrame, settings: Settings, options: Options, participant: str | None, progress: Progress
) -> tuple[pd.DataFrame, str, tuple[str, ...]]:
    """The windows, indexed by their row in `rated`, the models that measured them, and their warnings."""
    rows_of: dict[Path, list[Any]] = {}
    for row in rated.reindex(columns=["path", "where", "start_s", "end_s"]).itertuples():
        rows_of.setdefault(row.path, []).append(row)
    for path, rows in rows_of.items():
        progress(0, "Checking the clips")
        _check(path, rows)
    networks, warned = load_networks(settings, 1), dict[Path, list[str]]()

    def measure(path: Path) -> list[tuple[int, dict[str, float]]]:
        if not is_image(path):
            analysis = analyze_seconds(path, settings, options, participant=participant)
            seconds, warned[path] = analysis.seconds, analysis.notes
            return [(row.Index, window) for row in rows_of[path] for window in _windows(seconds, row)]
        still = score_still(networks, load_image(path, _STILL_SIDE).rgb8)
        return [(row.Index, _still_window(still, options)) for row in rows_of[path]] if still else []

    windows: list[tuple[int, dict[str, float]]] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for done, found in enumerate(pool.map(measure, rows_of), start=1):
            windows += found
            progress(done / len(rows_of), "Measuring the clips")
    table = pd.DataFrame([cues for _, cues in windows], index=[row for row, _ in windows], dtype=float)
    notes = list(dict.fromkeys(note for path in rows_of for note in warned.get(path, ())))
    if len(notes) > _NOTES_SHOWN:
        notes[_NOTES_SHOWN:] = [
            f"The clips gave {len(notes) - _NOTES_SHOWN} more notes, which `analyze` shows."
        ]
    return table, networks.pack, tuple(notes)


def _check(path: Path, rows: list[Any]) -> None:
    try:
        length_s = math.inf if is_image(path) else probe(path).duration_s
    except EngagecutError as error:
        raise EngagecutError(f"{rows[0].where}: {error}") from None
    for row in rows:
        if row.start_s >= length_s:
            raise EngagecutError(
                f"{row.where}: start_s is {row.start_s:g}, but {path.name} is only {length_s:.1f} s long. "
                "Give the time in seconds."
            )


def _windows(seconds: list[Second], row: Any) -> list[dict[str, float]]:
    start = 0 if math.isnan(row.start_s) else math.floor(row.start_s)
    clip = seconds[start : None if math.isnan(row.end_s) else math.ceil(row.end_s)]
    # A remainder too short for a window of its own is left out, unless it is all there is.
    windows = (clip[at : at + WINDOW_S] for at in range(0, max(len(clip) - 1, 1), WINDOW_S))
    return [window_row(window) for window in windows if any(second.score is not None for second in window)]


def _still_window(still: dict[str, Any], options: Options) -> dict[str, float]:
    left_out = {"face", "reasons", "attention", *(() if options.affect else ("expression",))}
    cues = {name: value for name, value in still.items() if name not in left_out}
    attention = still["attention"]
    return window_row([Second(second=0, status=Status.OK, score=attention, attention=attention, cues=cues)])
