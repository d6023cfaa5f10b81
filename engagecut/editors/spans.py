"""Edits and findings as ranges of frames."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise

from engagecut.editors.contract import Finding, Footage, Proposal


def frames_of(stretch: Proposal | Finding) -> range:
    return range(stretch.start_frame, stretch.end_frame)


def shots_ending_at(ends: Iterable[int]) -> tuple[range, ...]:
    return tuple(range(*edges) for edges in pairwise([0, *ends]))


def overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop


def shots_in(footage: Footage, frames: range) -> tuple[range, ...]:
    """The shots that have any of these frames."""
    first = bisect_right(footage.shots, frames.start, key=lambda shot: shot.stop)
    return footage.shots[first : bisect_left(footage.shots, frames.stop, key=lambda shot: shot.start)]


def main_shot(footage: Footage, finding: Finding) -> range:
    """The shot that holds most of a finding."""
    frames = frames_of(finding)
    return max(
        shots_in(footage, frames),
        key=lambda shot: min(shot.stop, frames.stop) - max(shot.start, frames.start),
    )
