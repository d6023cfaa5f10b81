"""Edits and findings as ranges of frames."""

from engagecut.editors.contract import Finding, Proposal


def frames_of(stretch: Proposal | Finding) -> range:
    return range(stretch.start_frame, stretch.end_frame)


def overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop
