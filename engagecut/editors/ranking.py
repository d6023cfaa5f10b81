"""Asks every editor about each dip and peak, and puts their proposals in order."""

import pkgutil
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from engagecut import editors
from engagecut.editors.causes import Causes
from engagecut.editors.contract import Advisor, Finding, Footage, Proposal, Suggestion
from engagecut.editors.spans import frames_of, overlap
from engagecut.editors.thumbnails import best_frame
from engagecut.editors.transitions.advise import after_trim
from engagecut.editors.trim import propose_trim
from engagecut.media.probe import MediaInfo
from engagecut.media.timecode import clock_of
from engagecut.streaming.audience.stretch import Stretch

_BEATS_THE_TRIM = 0.5


def propose(
    footage: Footage, stretches: Sequence[Stretch], protected: Sequence[range] = ()
) -> list[Suggestion]:
    """Dips first, the costliest on top. For each: the edits that fit its cause, the trim, then the others."""
    by_rank = sorted(stretches, key=lambda stretch: (stretch.kind == "peak", -stretch.weight))
    findings = [finding for stretch in by_rank if (finding := _finding(footage.media, stretch))]
    if not findings:
        return []
    offers = [offer for advise in _advisors() for offer in advise(footage, findings)]
    offers = [each for each in offers if not any(overlap(frames_of(each[1]), part) for part in protected)]
    causes, suggestions = Causes(footage), dict[str, Suggestion]()
    spared = list(protected)
    for finding in findings:
        others = [frames_of(other) for other in findings if other is not finding]
        if finding.kind == "peak":
            own: Proposal | None = _keep(footage, finding, causes.of(finding))
        elif own := propose_trim(footage, finding, causes.of(finding), [*spared, *others]):
            spared.append(frames_of(own))
        gentler = [proposal for about, proposal in offers if about == finding]
        gentler.sort(key=lambda proposal: -proposal.fit)
        ahead = sum(proposal.fit >= _BEATS_THE_TRIM for proposal in gentler)
        for proposal in filter(None, [*gentler[:ahead], own, *gentler[ahead:]]):
            name = f"{proposal.kind}-{proposal.start_frame}"
            suggestions.setdefault(name, suggestion_of(footage.media, proposal, name, finding.evidence))
    return list(suggestions.values())


def finish(footage: Footage, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
    """Puts the transition for a trim's jump cut right after that trim, and numbers them all."""

    def with_follower(each: Suggestion) -> Iterator[Suggestion]:
        yield each
        if each.kind == "trim" and (join := after_trim(footage, each)):
            evidence = {**each.evidence, "requires": each.id}
            yield suggestion_of(footage.media, join, f"transition-after-{each.id}", evidence)

    listed = [each for suggestion in suggestions for each in with_follower(suggestion)]
    return [each.model_copy(update={"rank": rank}) for rank, each in enumerate(listed, 1)]


def suggestion_of(info: MediaInfo, proposal: Proposal, name: str, evidence: dict[str, Any]) -> Suggestion:
    fields = {field: getattr(proposal, field) for field in Proposal.model_fields}
    timecode = clock_of(info).timecode(proposal.start_frame)
    return Suggestion(**fields, id=name, rank=0, timecode=timecode, evidence=evidence)


def _finding(info: MediaInfo, stretch: Stretch) -> Finding | None:
    video = info.require_video()
    start, end = (
        min(video.frames, round(time_s * video.rate)) for time_s in (stretch.start_s, stretch.end_s)
    )
    evidence = {
        "kind": stretch.kind,
        "source": stretch.source,
        "summary": stretch.summary,
        "start_s": round(stretch.start_s, 2),
        "end_s": round(stretch.end_s, 2),
        **stretch.figures,
    }
    return (
        Finding(kind=stretch.kind, start_frame=start, end_frame=end, evidence=evidence)
        if start < end
        else None
    )


def _keep(footage: Footage, peak: Finding, cause: str) -> Proposal:
    action = "Keep this as it is. Once accepted, no trim may cut into it."
    return Proposal(
        kind="keep",
        start_frame=peak.start_frame,
        end_frame=peak.end_frame,
        cause=cause,
        action=action,
        fit=0.5,
        edit={"thumbnail_frame": best_frame(footage, frames_of(peak))},
    )


@cache
def _advisors() -> list[Advisor]:
    names = (
        f"{editors.__name__}.{each.name}.advise"
        for each in pkgutil.iter_modules(editors.__path__)
        if each.ispkg
    )
    return [import_module(name).advise for name in names if find_spec(name)]
