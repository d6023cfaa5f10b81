"""What a restyle leaves: the names of its files, and the contents of scores.json."""

from typing import Any, Literal

from engagecut.editors.restyle.request import Search
from engagecut.media.images import Photo
from engagecut.records import Record

SCORES, SHEET = "scores.json", "sheet.jpg"
_JPEG_SIDE = 65_500


def variant_name(rank: int, photo: Photo) -> str:
    """A JPEG, unless that would lose transparency or depth, or cannot hold the size."""
    plain = photo.alpha is None and photo.rgb.itemsize == 1 and max(photo.rgb.shape) <= _JPEG_SIDE
    return f"{rank:02}{'.jpg' if plain else '.png'}"


def preview_name(rank: int) -> str:
    """Rank 0 is the original."""
    return f"preview-{rank}.jpg"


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
