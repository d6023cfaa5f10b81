"""Suggestions with the editor's decisions, and how those outlast a change in the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

from sqlalchemy import Connection

from engagecut.editors.contract import Suggestion
from engagecut.editors.spans import frames_of, overlap
from engagecut.store.screenings import read_suggestions, replace_suggestions

Decision = Literal["open", "accepted", "rejected"]


@dataclass(frozen=True)
class Reviewed:
    suggestion: Suggestion
    decision: Decision = "open"

    @property
    def requires(self) -> str | None:
        """The trim whose jump cut this transition covers."""
        return self.suggestion.evidence.get("requires")

    @property
    def settled(self) -> bool:
        """The editor has decided on it, set its range or asked for it, so new evidence does not move it."""
        return self.decision != "open" or not {"adjusted", "requested"}.isdisjoint(self.suggestion.evidence)


def read_review(connection: Connection, screening_id: str) -> list[Reviewed]:
    stored = read_suggestions(connection, screening_id)
    return [Reviewed(Suggestion(**body), cast(Decision, decision)) for body, decision in stored]


def write_review(connection: Connection, screening_id: str, review: Sequence[Reviewed]) -> None:
    rows = [(each.suggestion.model_dump(mode="json"), each.decision) for each in review]
    replace_suggestions(connection, screening_id, rows)


def offered(review: Sequence[Reviewed]) -> list[Reviewed]:
    """A transition for a trim's jump cut is offered only while that trim is accepted, and lies there."""
    taken = {each.suggestion.id for each in review if each.decision == "accepted"}
    placed = (each for each in review if "stale" not in each.suggestion.evidence)
    return [each for each in placed if each.requires is None or each.requires in taken]


def accepted(review: Sequence[Reviewed]) -> list[Suggestion]:
    return [each.suggestion for each in offered(review) if each.decision == "accepted"]


def carry_over(earlier: Sequence[Reviewed], fresh: Sequence[Suggestion]) -> list[Suggestion]:
    """Gives fresh suggestions the ids of the earlier ones that they continue.

    A settled one keeps its edit and takes the new evidence, or stays at the end, marked as outdated.
    """
    earlier = sorted((each for each in earlier if each.requires is None), key=lambda each: not each.settled)
    used = {each.suggestion.id for each in earlier}
    result: dict[str, Suggestion] = {}
    for new in fresh:
        twins = [each for each in earlier if _continues(new, each.suggestion)]
        for old in (each.suggestion for each in twins if each.settled):
            marks = {"adjusted": True} if "adjusted" in old.evidence else {}
            result.setdefault(old.id, old.model_copy(update={"evidence": new.evidence | marks}))
        if not any(each.settled for each in twins):
            name = next((each.suggestion.id for each in twins if each.suggestion.id not in result), None)
            name = name or _unused(new.id, used | set(result))
            result[name] = new.model_copy(update={"id": name})
    for old in (each.suggestion for each in earlier if each.settled):
        marks = {} if "requested" in old.evidence else {"outdated": True}
        result.setdefault(old.id, old.model_copy(update={"evidence": old.evidence | marks}))
    return list(result.values())


def _continues(new: Suggestion, old: Suggestion) -> bool:
    if new.kind != old.kind:
        return False
    if new.kind in ("trim", "keep"):  # One for each finding, wherever the editor has moved it.
        return (
            new.evidence["start_s"] < old.evidence["end_s"]
            and old.evidence["start_s"] < new.evidence["end_s"]
        )
    return overlap(frames_of(new), frames_of(old))


def _unused(name: str, used: set[str]) -> str:
    return next(
        each for each in (name, *(f"{name}-{n}" for n in range(2, len(used) + 2))) if each not in used
    )
