"""What an editor is: evidence in, proposals out, and a way to draw a proposal that was accepted.

An editor's package has `advise.py` with `advise` (an `Advisor`). One that changes pictures also has
`effect.py` with `build` (an `EffectBuilder`), whose parameters are its proposal's `edit`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import av
import numpy as np
from numpy.typing import NDArray

from engagecut.media.probe import MediaInfo
from engagecut.records import Record

Kind = Literal["trim", "transition", "grade", "camera", "restyle", "keep"]


@dataclass(frozen=True)
class Footage:
    """What a video does, measured in one decode. Arrays have one row for each frame."""

    media: MediaInfo
    shots: tuple[range, ...]
    """Frame ranges that tile the video."""
    colour: NDArray[np.float32]
    """Mean CIELAB: L from 0 to 100, a, b."""
    contrast: NDArray[np.float32]
    """The deviation of L."""
    motion: NDArray[np.float32]
    """Mean absolute change of brightness since the frame before, from 0 to 1."""
    loudness_db: NDArray[np.float32] | None
    """None without audio."""
    speech: NDArray[np.bool_] | None
    tones: NDArray[np.float32]
    """The L of the darkest and of the lightest hundredth."""
    folder: Path | None = None
    """Where an advisor may keep small files between refreshes."""


class Finding(Record):
    """A stretch where the audience stands out from its own level. `end_frame` is excluded."""

    kind: Literal["dip", "peak"]
    start_frame: int
    end_frame: int
    evidence: dict[str, Any]


class Proposal(Record):
    """An edit of source frames `start_frame` to `end_frame` (excluded).

    A transition's `edit` is {"transition": name, "frames": length, "at_frame": first frame after the join}.
    """

    kind: Kind
    start_frame: int
    end_frame: int
    cause: str
    """The likely cause, in plain words."""
    action: str
    """What the edit does, in plain words."""
    fit: float
    """How well the cause explains the finding, from 0 to 1. From 0.5 it ranks above the trim."""
    edit: dict[str, Any] = {}


class Suggestion(Proposal):
    id: str
    rank: int
    timecode: str = ""
    evidence: dict[str, Any]


Advisor = Callable[[Footage, list[Finding]], list[tuple[Finding, Proposal]]]

Effect = Callable[[av.VideoFrame, int], av.VideoFrame]
"""Takes an upright frame and its number from the edit's start (outside the edit in a transition's handle).

It returns a frame of the same size, in any pixel format, and leaves its input unchanged.
"""

EffectBuilder = Callable[[dict[str, Any], int, int, int], Effect]
"""Takes the edit's parameters, the width, the height and the edit's length in frames."""

Blend = Callable[[av.VideoFrame, av.VideoFrame, int], av.VideoFrame]
"""Takes the outgoing and incoming yuv420p frames and their number in the transition, in rising order.

`transitions.effect.build(name, width, height, frames)` makes one.
"""
