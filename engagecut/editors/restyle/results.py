"""What a restyle leaves in scores.json."""

from typing import Any, Literal

from engagecut.editors.restyle.request import Search
from engagecut.records import Record

SCORES, SHEET = "scores.json", "sheet.jpg"


class Variant(Record):
    rank: int
    file: str
    gain: float
    """Over the original, by the judge."""
    predicted_gain: float
    """By the student, which the search followed."""
    strength: float
    structure_kept: float
    edit: dict[str, Any] | None = None
    """For a shot: the `edit` of its suggestion."""


class Restyled(Record):
    version: Literal[1] = 1
    attribute: str
    judge: str
    unit: str
    original_score: float
    beats_original: bool
    search: Search
    notes: list[str]
    variants: list[Variant]
    """The judge's best first."""

    def verdict(self, variant: Variant) -> str:
        return f"{variant.gain:+.2f} {self.unit} by {self.judge}, at {variant.strength:.0%} strength"
