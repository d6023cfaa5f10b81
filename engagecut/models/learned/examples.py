"""Windows of cues with their people and labels, and the checks that come before any training."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engagecut.errors import EngagecutError
from engagecut.models.learned.features import Table

MIN_PEOPLE, MIN_LABELS = 3, 10
MAX_FEATURES = 1024


@dataclass(frozen=True)
class Examples:
    """One entry for each window. NaN is unknown."""

    names: tuple[str, ...]
    values: Table
    people: NDArray[np.intp]
    items: NDArray[np.intp]
    """The clip or row that the window came from."""
    labels: Table
    scores: Table
    """The transparent score."""
    cues_from: str = ""
    notes: tuple[str, ...] = ()

    @cached_property
    def labelled_people(self) -> NDArray[np.intp]:
        return np.unique(self.people[~np.isnan(self.labels)])

    @cached_property
    def unit_labels(self) -> Table:
        low, high = np.nanmin(self.labels), np.nanmax(self.labels)
        return (self.labels - low) / (high - low)


def check_labels(source: str, rated: pd.DataFrame) -> None:
    """`rated` has a `person` and a `label` for each clip or row."""
    labelled = rated.dropna(subset="label")
    if (people := labelled["person"].nunique()) < MIN_PEOPLE:
        raise EngagecutError(
            f"{source} has labels for too few people: {people}. A model is judged on people that it has not "
            f"seen, so label at least {MIN_PEOPLE}, and ten or more if you can."
        )
    if labelled["label"].nunique() < 2:
        raise EngagecutError(
            f"Every label in {source} is {labelled['label'].iloc[0]:g}, so there is nothing to learn. "
            "Label both more and less engaged moments."
        )
    if len(labelled) < MIN_LABELS:
        raise EngagecutError(f"{source} has only {len(labelled)} labels. Give at least {MIN_LABELS}.")


def make_examples(
    source: str, rated: pd.DataFrame, windows: pd.DataFrame, cues_from: str = "", notes: tuple[str, ...] = ()
) -> Examples:
    """`windows` has a column for each cue and perhaps a `score`. Its index is that of its row in `rated`."""
    cues = windows.drop(columns="score", errors="ignore")
    cues = cues.loc[:, cues.max() > cues.min()]
    if cues.columns.empty:
        raise EngagecutError(
            f"{source} gives no cue that varies. Add a `clip` column that names videos with a face "
            "or a voice, or columns of numbers."
        )
    if len(cues.columns) > MAX_FEATURES:
        raise EngagecutError(f"{source} has more than {MAX_FEATURES} columns of cues. Remove some.")
    usable = cues.notna().any(axis=1).to_numpy()
    cues, kept = cues[usable], rated[rated.index.isin(cues.index[usable])]
    if left_out := len(rated) - len(kept):
        notes += (f"{left_out} of {len(rated)} examples have no cues, such as a face, and were left out.",)
        check_labels(f"what could be measured of {source}", kept)
    each = rated.loc[cues.index]
    return Examples(
        names=tuple(cues.columns),
        values=cues.to_numpy(float),
        people=pd.factorize(each["person"])[0],
        items=pd.factorize(cues.index)[0],
        labels=each["label"].to_numpy(float),
        scores=windows.reindex(columns=["score"]).to_numpy(float)[usable, 0],
        cues_from=cues_from,
        notes=notes,
    )
