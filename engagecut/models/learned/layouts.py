"""Reads the label files of DAiSEE and EngageNet, as their authors lay them out."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from engagecut.errors import EngagecutError
from engagecut.sheets import cell_error, numbers, read_sheet

_ENGAGENET_LEVELS = {"not-engaged": 0, "barely-engaged": 1, "engaged": 2, "highly-engaged": 3}
_VIDEOS = (".avi", ".mp4")


def read_layout(folder: Path) -> pd.DataFrame:
    """A row for each clip: `person`, `label`, `path`, and `where` it was named. The rest are unlabelled."""
    daisee = sorted(folder.glob("Labels/*Labels.csv"))
    engagenet = sorted(
        path for path in folder.glob("[!~.]*_engagement_labels.*") if path.suffix.lower() in (".csv", ".xlsx")
    )
    if not daisee and not engagenet:
        raise EngagecutError(
            f"{folder} holds neither DAiSEE (Labels/TrainLabels.csv) nor EngageNet "
            "(train_engagement_labels.xlsx). Name one's top folder, or a CSV file of labels."
        )
    videos = {path.stem: path for path in sorted(folder.rglob("[!.]*")) if path.suffix.lower() in _VIDEOS}
    labels: dict[str, float] = {}
    absent = set()
    for file in daisee or engagenet:
        table, column, values = _daisee(file) if daisee else _engagenet(file)
        for row, (name, value) in enumerate(zip(table[column], values, strict=True)):
            stem = Path(name).stem  # DAiSEE lists some .mp4 clips as .avi.
            if value < 0:
                absent.add(stem)
            elif stem not in videos:
                raise cell_error(
                    table, row, column, f"That clip is not in {folder}. Add it, or remove the row"
                )
            labels[stem] = value
    rows = [
        {
            "person": _person(path, bool(daisee)),
            "label": labels.get(stem, np.nan),
            "path": path,
            "where": str(folder),
        }
        for stem, path in videos.items()
        if stem not in absent
    ]
    return pd.DataFrame(rows, columns=["person", "label", "path", "where"])


def _person(path: Path, daisee: bool) -> str:
    if daisee:
        return path.stem[:6]
    named = re.match(r"subject_\d+_[^_]+", path.stem)
    if named is None:
        raise EngagecutError(
            f"{path} is not named as EngageNet's clips are, subject_N_ID_vid_... Move it away."
        )
    return named[0]


def _daisee(file: Path) -> tuple[pd.DataFrame, str, list[float]]:
    table = read_sheet(file, ("clipid", "engagement"))
    return table, "clipid", numbers(table, "engagement", low=0).tolist()


def _engagenet(file: Path) -> tuple[pd.DataFrame, str, list[float]]:
    """-1 stands for SNP: the subject is not present."""
    table = read_sheet(file, ("chunk", "label"))
    levels: list[float] = []
    for row, text in enumerate(table["label"].str.strip().str.casefold()):
        if text and text not in _ENGAGENET_LEVELS and not text.startswith("snp"):
            raise cell_error(
                table, row, "label", f"EngageNet's labels are {', '.join(_ENGAGENET_LEVELS)} and SNP"
            )
        levels.append(_ENGAGENET_LEVELS.get(text, -1) if text else np.nan)
    return table, "chunk", levels
