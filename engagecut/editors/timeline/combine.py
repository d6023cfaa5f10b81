"""Decides what accepted edits mean together, or refuses them. It reads no media."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

from pydantic import Field, ValidationError

from engagecut.editors.contract import Proposal, Suggestion
from engagecut.editors.spans import frames_of, overlap
from engagecut.editors.transitions.catalog import require_transition
from engagecut.errors import EngagecutError
from engagecut.media.probe import MediaInfo
from engagecut.media.timecode import Clock, clock_of
from engagecut.records import Record
from engagecut.reports.shared import Shared

EFFECT_KINDS = ("grade", "restyle", "camera")
"""In the order in which they apply to one frame."""


class Switch(Record):
    """A transition proposal's `edit`."""

    transition: str
    frames: int = Field(ge=0)
    at_frame: int
    after_trim: tuple[int, int] | None = None
    hold: bool = False


@dataclass(frozen=True)
class Plan:
    rate: Fraction
    kept: list[range]
    """The source frames that stay."""
    edits: list[Proposal]
    """Those that are left to apply, in the video's order."""
    switches: dict[int, Switch]
    """By the first source frame after the join."""
    notes: list[str]

    @property
    def frames(self) -> int:
        return self._offsets[-1]

    @property
    def shared(self) -> list[Shared]:
        """Where each stretch that stays is in the old cut and in the new."""
        return [
            Shared(float(frames.start / self.rate), float(at / self.rate), float(len(frames) / self.rate))
            for frames, at in zip(self.kept, self._offsets, strict=False)
        ]

    def position(self, frame: int) -> int:
        """Where a source frame is in the new cut. One that is trimmed gives the frame after the trim."""
        index = max(0, bisect_right(self.kept, frame, key=lambda frames: frames.start) - 1)
        frames = self.kept[index]
        return self._offsets[index] + min(max(0, frame - frames.start), len(frames))

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self.kept))]


def combine(info: MediaInfo, accepted: Iterable[Proposal]) -> Plan:
    """Trims merge, and effects of different kinds stack. An edit that a trim removes goes, with a note."""
    total, clock = info.require_video().frames, clock_of(info)
    edits: list[Proposal] = []
    running: list[Proposal] = []
    for edit in sorted(accepted, key=lambda edit: (edit.start_frame, edit.end_frame)):
        _check(edit, total, clock)
        running = [other for other in running if other.end_frame >= edit.start_frame]
        if not any(_same(other, edit) for other in running):
            for other in running:
                if reason := _clash(other, edit):
                    names = f"{_name(other, clock)} and {_name(edit, clock)}"
                    raise EngagecutError(f"Cannot apply both {names}: {reason}. Accept only one of them.")
            running.append(edit)
            edits.append(edit)

    kept = _without(total, [edit for edit in edits if edit.kind == "trim"])
    if not kept:
        raise EngagecutError("These trims remove the whole video. Accept fewer, or make them shorter.")
    plan = Plan(clock.rate, kept, [], {}, [])
    for edit in edits:
        if edit.kind == "transition":
            stays = _place(plan, edit, clock)
        else:
            stays = edit.kind == "trim" or plan.position(edit.start_frame) < plan.position(edit.end_frame)
        if stays:
            plan.edits.append(edit)
        else:
            plan.notes.append(f"Left out {_name(edit, clock)}: a trim removes what it would change.")
    return plan


def without_clashes(info: MediaInfo, suggestions: Sequence[Suggestion]) -> tuple[list[Suggestion], list[str]]:
    """Every suggestion but those that clash with one of a better rank, and a note on each of those."""
    total, clock = info.require_video().frames, clock_of(info)
    chosen: list[Suggestion] = []
    notes = []
    for edit in sorted(suggestions, key=lambda edit: edit.rank):
        _check(edit, total, clock)
        near = (o for o in chosen if o.start_frame <= edit.end_frame and edit.start_frame <= o.end_frame)
        if rival := next((other for other in near if _clash(other, edit)), None):
            notes.append(f"Left out {_name(edit, clock)}: it overlaps {rival.id}, which ranks higher.")
        else:
            chosen.append(edit)
    return chosen, notes


def _check(edit: Proposal, total: int, clock: Clock) -> None:
    shortest = 0 if edit.kind == "transition" else 1
    if not 0 <= edit.start_frame <= edit.end_frame - shortest <= total - shortest:
        raise EngagecutError(
            f"The {edit.kind} {getattr(edit, 'id', 'edit')} runs from frame {edit.start_frame} to "
            f"{edit.end_frame}, but the video has frames 0 to {total}. Give it a start and a later end in it."
        )
    if edit.kind == "transition":
        try:
            require_transition(Switch.model_validate(edit.edit).transition)
        except ValidationError as error:
            field = error.errors()[0]["loc"][0]
            raise EngagecutError(
                f"The edit of {_name(edit, clock)} needs a valid {field}. Mend it."
            ) from None


def _same(first: Proposal, second: Proposal) -> bool:
    return all(
        getattr(first, key) == getattr(second, key) for key in ("kind", "start_frame", "end_frame", "edit")
    )


def _clash(first: Proposal, second: Proposal) -> str | None:
    if _same(first, second):
        return None
    if first.kind == second.kind == "transition":
        return "they are for the same join" if first.edit["at_frame"] == second.edit["at_frame"] else None
    if not overlap(frames_of(first), frames_of(second)):
        return None
    if {first.kind, second.kind} == {"trim", "keep"}:
        return "one removes frames that the other keeps"
    return "they change the same frames" if first.kind == second.kind in EFFECT_KINDS else None


def _without(total: int, trims: list[Proposal]) -> list[range]:
    kept, position = [], 0
    for trim in trims:
        kept.append(range(position, trim.start_frame))
        position = max(position, trim.end_frame)
    return [frames for frames in (*kept, range(position, total)) if frames]


def _place(plan: Plan, edit: Proposal, clock: Clock) -> bool:
    """Finds a transition's join, which moves with its trim where that was adjusted."""
    switch = Switch.model_validate(edit.edit)
    gaps = [range(before.stop, after.start) for before, after in zip(plan.kept, plan.kept[1:], strict=False)]
    if switch.after_trim:
        start, end = switch.after_trim
        if plan.position(end) - plan.position(start) == end - start:
            raise EngagecutError(
                f"There is no jump cut for {_name(edit, clock)} to soften without its trim. "
                "Accept both, or neither."
            )
        at = next((gap.stop for gap in gaps if overlap(gap, range(start, end))), None)
    else:
        inside = any(frames.start < switch.at_frame < frames.stop for frames in plan.kept)
        edges = (gap.stop for gap in gaps if switch.at_frame in (gap.start, gap.stop))
        # At a trim's edge it is on a shot's boundary, so the handles would show the shot that was removed.
        at, switch = (
            switch.at_frame if inside else next(edges, None),
            switch.model_copy(update={"hold": True}),
        )
    if at is None or at in plan.switches:
        return False
    plan.switches[at] = switch
    return True


def _name(edit: Proposal, clock: Clock) -> str:
    which = f" ({edit.id})" if isinstance(edit, Suggestion) else ""
    return f"the {edit.kind} at {clock.timecode(edit.start_frame)}{which}"
