"""A production style: which transitions it uses, how often and how fast. Each is one JSON file."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, ValidationError, field_validator

from engagecut.editors.transitions.catalog import CATALOG, CUT, NAMES
from engagecut.editors.transitions.timelines import read_joins
from engagecut.errors import EngagecutError
from engagecut.files import output_file, require_file
from engagecut.records import Record
from engagecut.versions import refuse_newer_record

BUILT_IN = Path(__file__).with_name("styles")
MAX_BYTES = 100_000
PACES = (0.2, 5.0)


class Style(Record):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    description: str = Field("", max_length=500)
    pace: float = Field(1, ge=PACES[0], le=PACES[1])
    """Multiplies each transition's usual length."""
    variety: int = Field(3, ge=1)
    """The most kinds of transition in one video, besides the cut."""
    weights: dict[str, Annotated[float, Field(ge=0, le=1e9)]]
    """How often each is used, in any unit."""

    @field_validator("weights")
    @classmethod
    def _known(cls, weights: dict[str, float]) -> dict[str, float]:
        if unknown := sorted(set(weights) - set(NAMES)):
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(NAMES)}")
        if not any(weights.values()):
            raise ValueError("at least one must be above 0")
        return weights

    @property
    def shares(self) -> NDArray[np.float64]:
        """In the catalog's order."""
        weights = np.array([self.weights.get(name, 0) for name in NAMES], float)
        return weights / weights.sum()


def style_files(own: Path) -> dict[str, Path]:
    """The built-in styles, and then those in the user's `own` folder."""
    return {path.stem: path for folder in (BUILT_IN, own) for path in sorted(folder.glob("*.json"))}


def find_style(name: str, own: Path) -> Style:
    """`name` is a style's, or a file's."""
    return read_style(Path(name)) if name.lower().endswith(".json") else named_style(name, own)


def named_style(name: str, own: Path) -> Style:
    files = style_files(own)
    if name.lower() not in files:
        raise EngagecutError(
            f"There is no style called {name!r}. Choose {', '.join(files)}, or give a style's .json file."
        )
    return read_style(files[name.lower()])


def read_style(path: Path) -> Style:
    require_file(path)
    if path.stat().st_size > MAX_BYTES:
        raise EngagecutError(f"{path.name} is larger than a style's limit of {MAX_BYTES // 1000} kB.")
    try:
        return Style.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        refuse_newer_record(error, path.name)
        fault = error.errors()[0]
        where = "".join(f"{part}: " for part in fault["loc"])
        raise EngagecutError(
            f"{path.name} is not a valid style ({where}{fault['msg']}). "
            'The smallest one is {"weights": {"cut": 3, "mix": 1}}.'
        ) from None


def save_style(style: Style, name: str, own: Path) -> Path:
    name = name.strip().lower()
    if not re.fullmatch(r"\w[\w -]{0,39}", name):
        raise EngagecutError("Give the style a name of up to 40 letters, digits, spaces or hyphens.")
    if (BUILT_IN / f"{name}.json").exists():
        raise EngagecutError(f"{name} is a built-in style. Choose another name.")
    path = own / f"{name}.json"
    with output_file(path) as scratch:
        scratch.write_text(style.model_dump_json(indent=2) + "\n", "utf-8")
    return path


def style_from(paths: Sequence[Path]) -> Style:
    """From one style's file, or measured from timelines."""
    if len(paths) == 1 and paths[0].suffix.lower() == ".json":
        return read_style(paths[0])
    return measure_style([read_joins(path) for path in paths])


def measure_style(videos: list[list[tuple[str, float]]]) -> Style:
    """Takes each video's joins, as a transition and its seconds."""
    joins = [join for video in videos for join in video]
    if not joins:
        raise EngagecutError("There is no join between two pictures to measure. Give an edited timeline.")
    paces = [length_s / CATALOG[name].length_s for name, length_s in joins if name != CUT]
    return Style(
        description=f"Measured from {len(joins)} joins.",
        pace=round(float(np.clip(median(paces or [1]), *PACES)), 2),
        variety=max(1, *(len({name for name, _ in video} - {CUT}) for video in videos)),
        weights=dict(Counter(name for name, _ in joins).most_common()),
    )
