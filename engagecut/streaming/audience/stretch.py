"""A part of the video that stands out, and the search for such parts that every kind of evidence shares."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engagecut.records import Record

Kind = Literal["dip", "peak"]


class Stretch(Record):
    kind: Kind
    start_s: float
    end_s: float
    weight: float
    """How much it matters, for ranking: about the change of score times the seconds that it lasts."""
    source: Literal["scores", "leaving", "retention"]
    summary: str
    figures: dict[str, Any]

    def overlaps(self, other: "Stretch") -> bool:
        return self.start_s < other.end_s and other.start_s < self.end_s


LEAVING_WEIGHT = 10.0
"""Losing a tenth of the audience ranks with a dip of 0.1 that lasts ten seconds."""


def window_sums(values: NDArray[Any], widths: Sequence[int]) -> Iterator[NDArray[Any]]:
    """For each width, the sum of every window along the last axis."""
    totals = np.cumulative_sum(values, axis=-1, include_initial=True)
    return (totals[..., width:] - totals[..., :-width] for width in widths)


def strongest_windows(
    strengths: Sequence[NDArray[Any]], widths: Sequence[int], threshold: float
) -> list[tuple[int, int, float]]:
    """Start, end and strength of the windows over the threshold that overlap no stronger one."""
    passing = [
        (float(strength[start]), int(start), int(start) + width)
        for strength, width in zip(strengths, widths, strict=True)
        for start in np.flatnonzero(strength > threshold)
    ]
    taken = bytearray(max((end for _, _, end in passing), default=0))
    found = []
    for strength, start, end in sorted(passing, reverse=True):
        if 1 not in taken[start:end]:
            taken[start:end] = b"\1" * (end - start)
            found.append((start, end, strength))
    return sorted(found)
