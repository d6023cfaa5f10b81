"""What an editor does on the Review page. Each change is checked against the rest."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from engagecut.editors.contract import Suggestion
from engagecut.editors.screening.decisions import Decision, Reviewed, accepted, read_review, write_review
from engagecut.editors.spans import frames_of, overlap
from engagecut.editors.timeline.combine import combine
from engagecut.editors.trim import removal
from engagecut.errors import EngagecutError, NotFound
from engagecut.media.probe import MediaInfo
from engagecut.media.timecode import clock_of
from engagecut.store.screenings import change_screening, read_screening

MAX_PROTECTED = 200


def decide(connection: Connection, screening_id: str, info: MediaInfo, name: str, decision: Decision) -> None:
    protected, review = _locked(connection, screening_id)
    chosen = find(review, name)
    review = [replace(each, decision=decision) if each is chosen else each for each in review]
    if decision == "accepted":
        _check(info, review, protected)
    write_review(connection, screening_id, review)


def add_requested(connection: Connection, screening_id: str, info: MediaInfo, new: Suggestion) -> None:
    """Accepts an edit that the editor made, in place of an earlier one of its kind on those frames."""
    protected, review = _locked(connection, screening_id)
    review = [
        each
        for each in review
        if each.suggestion.kind != new.kind or not overlap(frames_of(each.suggestion), frames_of(new))
    ]
    rank = 1 + max((each.suggestion.rank for each in review), default=0)
    review = [each for each in review if each.suggestion.id != new.id]
    review.append(Reviewed(new.model_copy(update={"rank": rank}), "accepted"))
    _check(info, review, protected)
    write_review(connection, screening_id, review)


def adjust(
    connection: Connection, screening_id: str, info: MediaInfo, name: str, start_s: float, end_s: float
) -> None:
    """Moves an edit's edges. A trim's transition keeps its decision, and waits for a refresh to move it."""
    protected, review = _locked(connection, screening_id)
    chosen, frames = find(review, name), _frames(info, start_s, end_s)
    old = chosen.suggestion
    if old.kind == "transition":
        raise EngagecutError("A transition stays on its join. Adjust the trim beside it instead.")
    changes = {
        "start_frame": frames.start,
        "end_frame": frames.stop,
        "timecode": clock_of(info).timecode(frames.start),
        "evidence": old.evidence | {"adjusted": True},
        "action": removal(float(len(frames) / info.require_video().rate))
        if old.kind == "trim"
        else old.action,
    }
    moved = replace(chosen, suggestion=old.model_copy(update=changes))
    review = [moved if each is chosen else _stale(each) if each.requires == name else each for each in review]
    _check(info, review, protected)
    write_review(connection, screening_id, review)


def protect(connection: Connection, screening_id: str, info: MediaInfo, start_s: float, end_s: float) -> None:
    """No edit may touch a protected range, and the next refresh suggests none that does."""
    protected, review = _locked(connection, screening_id)
    frames = _frames(info, start_s, end_s)
    if len(protected) >= MAX_PROTECTED:
        raise EngagecutError(f"A cut may have {MAX_PROTECTED} protected ranges. Release one first.")
    _check(info, review, [frames])
    parts = sorted({(part.start, part.stop) for part in (*protected, frames)})
    change_screening(connection, screening_id, protected=parts)


def release(connection: Connection, screening_id: str, start_frame: int, end_frame: int) -> None:
    parts = read_screening(connection, screening_id, lock=True).protected
    change_screening(connection, screening_id, protected=[p for p in parts if p != (start_frame, end_frame)])


def find(review: Sequence[Reviewed], name: str) -> Reviewed:
    for each in review:
        if each.suggestion.id == name:
            return each
    raise NotFound(
        f"The suggestion {name} is gone: new viewers changed the evidence. Choose from the list again."
    )


def _stale(each: Reviewed) -> Reviewed:
    evidence = each.suggestion.evidence | {"stale": True}
    return replace(each, suggestion=each.suggestion.model_copy(update={"evidence": evidence}))


def _locked(connection: Connection, screening_id: str) -> tuple[list[range], list[Reviewed]]:
    screening = read_screening(connection, screening_id, lock=True)
    return [range(*part) for part in screening.protected], read_review(connection, screening_id)


def _frames(info: MediaInfo, start_s: float, end_s: float) -> range:
    video = info.require_video()
    frames = range(round(start_s * video.rate), round(end_s * video.rate))
    if not 0 <= frames.start < frames.stop <= video.frames:
        length_s = float(video.frames / video.rate)
        raise EngagecutError(
            f"The end must come after the start, and both must be from 0 to {length_s:.2f} s."
        )
    return frames


def _check(info: MediaInfo, review: Sequence[Reviewed], protected: Sequence[range]) -> None:
    edits = accepted(review)
    for edit in edits:
        if edit.kind != "keep" and any(overlap(frames_of(edit), part) for part in protected):
            raise EngagecutError(
                f"The {edit.kind} at {edit.timecode} would change a protected range. "
                "Adjust or undo it, or release the range."
            )
    combine(info, edits)
