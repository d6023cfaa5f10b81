"""An effect in the terms that editing programs have. Its `effect.py` offers `native`, a `NativeBuilder`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Rgb = tuple[float, float, float]


@dataclass(frozen=True)
class Cdl:
    slope: Rgb
    offset: Rgb
    power: Rgb
    saturation: float


@dataclass(frozen=True)
class Keyframe:
    """The picture is scaled and turned about its own centre, then moved. Straight lines join keyframes."""

    frame: int
    """From the edit's start."""
    scale: float = 1.0
    x: float = 0.0
    """To the right, as a share of the frame's width."""
    y: float = 0.0
    """Downwards, as a share of the frame's height."""
    rotation_deg: float = 0.0
    """Clockwise."""


@dataclass(frozen=True)
class Native:
    cdl: Cdl | None = None
    """Only where it gives the same picture. EDL and OTIO carry it."""
    keyframes: tuple[Keyframe, ...] = ()
    """Both XML formats carry them."""
    files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)
    """By suffix, such as ".cube": what to write beside a timeline that cannot carry the effect."""
    lost: str = ""
    """What none of these hold, as a plain phrase: "the vignette"."""


NativeBuilder = Callable[[dict[str, Any], int, int, int], Native]
"""Takes the edit's parameters, the width, the height and the edit's length in frames."""
