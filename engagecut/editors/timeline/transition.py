"""Fits transitions between neighbouring clips."""

from dataclasses import replace

from engagecut.editors.timeline.model import Clip, Join
from engagecut.editors.transitions.catalog import CUT


def fitted(name: str, frames: int, room: int) -> Join | None:
    """None for a plain cut, and where too little room is left for a transition."""
    frames = min(frames, room)
    return Join(name, frames) if name != CUT and frames >= 2 else None


def half(frames: int) -> int:
    """How much of a clip one end's transition may cover, leaving a frame between it and the other's."""
    return (frames - 1) // 2


def with_hold(outgoing: Clip, incoming: Clip, join: Join) -> list[Clip]:
    """Where there are no handles, the last frame stays while `incoming` begins, and the length is kept.

    A frozen clip is how every format says that. The transition covers the first frames of `incoming`.
    """
    last = outgoing.end_at - 1
    held = Clip(
        outgoing.source, outgoing.source_frame(last), join.before + 1, last, None, True, outgoing.edits
    )
    moved = {"start": incoming.start + join.before, "at": incoming.at + join.before}
    return [
        replace(outgoing, frames=outgoing.frames - 1),
        held,
        replace(incoming, **moved, frames=incoming.frames - join.before, join=join),  # type: ignore[arg-type]
    ]


def shortened_note(name: str, asked: int, join: Join | None, place: str) -> list[str]:
    if name == CUT or asked < 2 or (join and join.frames == asked):
        return []
    result = f"has {join.frames} frames, not {asked}" if join else "became a plain cut"
    return [f"The transition {place} {result}, since a clip beside it is too short."]
