"""Refuses what a later release wrote, in the same words for every stored format."""

from numbers import Real

from pydantic import ValidationError

from engagecut.errors import EngagecutError


def refuse_newer(version: object, name: object, known: int = 1) -> None:
    """A version that is no number is left to the format's own checks."""
    if isinstance(version, Real) and float(version) > known:
        raise EngagecutError(f"{name} was written by a newer engagecut. Upgrade this one to open it.")


def refuse_newer_record(error: ValidationError, name: object, known: int = 1) -> None:
    """Comes before any other message, since a newer record's other faults follow from its version."""
    for fault in error.errors():
        if fault["loc"] == ("version",):
            refuse_newer(fault["input"], name, known)
