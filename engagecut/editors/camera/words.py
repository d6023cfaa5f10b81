"""A move in plain words."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engagecut.editors.camera import geometry
from engagecut.editors.camera.geometry import DOLLY, PAN, PEDESTAL, ROLL, TILT, TRUCK, ZOOM, Floats
from engagecut.editors.camera.move import Move

_NOTICED = 0.015
_SHAKY = 0.001
_MOST_PHRASES = 5
_VERBS = {
    PAN: ("pans left", "pans right"),
    TILT: ("tilts up", "tilts down"),
    ZOOM: ("pulls out", "pushes in"),
    ROLL: ("rolls anticlockwise", "rolls clockwise"),
    TRUCK: ("trucks left", "trucks right"),
    PEDESTAL: ("rises", "sinks"),
    DOLLY: ("dollies back", "dollies forward"),
}


class Swing(NamedTuple):
    first_frame: int
    last_frame: int
    channel: int
    amount: float

    @property
    def verb(self) -> str:
        return _VERBS[self.channel][self.amount > 0]

    @property
    def size(self) -> float:
        """About how far it moves the frame's sides, in widths."""
        return abs(self.amount) / (2 if self.channel in (ZOOM, ROLL, DOLLY) else 1)


def swings(move: Move) -> list[Swing]:
    """The main things that the camera does, in order."""
    path = move.path.copy()
    path[:, :ROLL] -= path[:, TRUCK:]
    if move.parallax:  # The scene was solved with one focal length, so what is left of the zoom is error.
        path[:, ZOOM] = 0
    found = [
        _swing(path[:, channel], first, last, channel)
        for channel in _VERBS
        for first, last in _monotone_runs(
            path[:, channel], max(_NOTICED, float(np.ptp(path[:, channel])) / 3)
        )
    ]
    found.sort(key=lambda swing: -swing.size)
    return sorted(swing for swing in found[:_MOST_PHRASES] if swing.size >= max(_NOTICED, found[0].size / 5))


def describe(move: Move, amounts: bool = True) -> str:
    """Such as "pans left by 30% of the width and pushes in to 1.40x, with handheld shake"."""
    phases: list[list[str]] = []
    busy_until, channels = 0, set[int]()
    for swing in swings(move):
        later = swing.first_frame >= busy_until - (swing.last_frame - swing.first_frame) / 4
        if not phases or later or swing.channel in channels:
            phases.append([])
            channels.clear()
        channels.add(swing.channel)
        phases[-1].append(f"{swing.verb} {_amount(swing, move.aspect)}" if amounts else swing.verb)
        busy_until = swing.last_frame
    joined = (" and ".join(filter(None, [", ".join(phase[:-1]), phase[-1]])) for phase in phases)
    if is_shaky(move):
        return f"{', then '.join(joined) or 'holds its place'}, with handheld shake"
    return ", then ".join(joined) or ("drifts slightly" if move.moves else "stands still")


def is_shaky(move: Move) -> bool:
    return move.moves and bool(np.median(geometry.distances(move.shake, move.aspect)) > _SHAKY)


def summary(move: Move, seconds: float | None = None) -> str:
    """`seconds` is the length that the move was stretched to."""
    text = f"Over {seconds or move.seconds:.1f} s the camera {describe(move)}."
    if move.turn_deg:
        up, right, clockwise = move.turn_deg
        text += (
            f" From first frame to last it turns {abs(right):.1f}° {'right' if right > 0 else 'left'},"
            f" {abs(up):.1f}° {'up' if up > 0 else 'down'}"
            f" and {abs(clockwise):.1f}° {'' if clockwise > 0 else 'anti'}clockwise."
        )
    return text


def _amount(swing: Swing, aspect: float) -> str:
    if swing.channel in (ZOOM, DOLLY):
        return f"to {math.exp(min(swing.amount, 20)):.2f}x"
    if swing.channel == ROLL:
        return f"by {abs(math.degrees(swing.amount)):.0f}°"
    if swing.channel in (TILT, PEDESTAL):
        return f"by {abs(swing.amount) * aspect:.0%} of the height"
    return f"by {abs(swing.amount):.0%} of the width"


def _monotone_runs(values: Floats, reversal: float) -> Iterator[tuple[int, int]]:
    """From each extreme to the next, ignoring turns smaller than `reversal`."""
    turning: list[int] = []
    low = high = direction = 0
    for index, value in enumerate(values.tolist()):
        low, high = index if value < values[low] else low, index if value > values[high] else high
        if direction <= 0 and value - values[low] > reversal:
            turning, direction, high = [*turning, low], 1, index
        elif direction >= 0 and values[high] - value > reversal:
            turning, direction, low = [*turning, high], -1, index
    return pairwise([*turning, high if direction > 0 else low])


def _swing(values: Floats, first: int, last: int, channel: int) -> Swing:
    """Timed without the rests at its ends."""
    amount = float(values[last] - values[first])
    done = (values[first : last + 1] - values[first]) / amount
    return Swing(first + int(np.argmax(done > 0.05)), first + int(np.argmax(done > 0.95)), channel, amount)
