"""What the default recommender knows: rules of thumb from editing practice, not learned from data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engagecut.editors.transitions.catalog import CATALOG
from engagecut.editors.transitions.ends import Join


@dataclass(frozen=True)
class Cue:
    reason: str
    strength: Callable[[Join], float]
    """From 0 to 1."""
    points: dict[str, float]
    """By transition or by family; the transition's wins."""

    @cached_property
    def by_transition(self) -> NDArray[np.float64]:
        return np.array([self.points.get(n, self.points.get(kind.family, 0)) for n, kind in CATALOG.items()])


def rise(value: float, start: float, end: float) -> float:
    """0 at `start` and 1 at `end`, which may be the lower."""
    return min(1, max(0, (value - start) / (end - start)))


def _travel(axis: str, sign: int) -> Callable[[Join], float]:
    """The outgoing shot leads the eye, and the incoming one agrees or cancels it."""
    return lambda join: rise(
        sign * (getattr(join.motion[0], axis) + 0.5 * getattr(join.motion[1], axis)), 0.12, 0.5
    )


def _runs_on(join: Join) -> float:
    return rise(join.same_picture, 0.9, 0.96)


def _jumps(join: Join) -> float:
    return rise(join.same_picture, 0.3, 0.45) * (1 - _runs_on(join))


def _stays(join: Join) -> float:
    return rise(join.same_colours, 0.7, 0.85) * rise(join.same_picture, 0.45, 0.3)


_SHOWY = dict.fromkeys(("dip", "light", "slide", "zoom", "shape", "solid"), -0.8)
JUMP = Cue(
    "The framing hardly changes, so a cut would jump",
    _jumps,
    {"mix": 2.3, "blur": 2.3, "pull_in": 1.8, "white_flash": 1.6, "shape": -0.5},
)
BRIGHTER = Cue(
    "The next shot is much brighter",
    lambda join: rise(join.brightness[1] - join.brightness[0], 0.15, 0.4),
    {"light": 1.6, "mix": 1.2, "gradient_wipe": 1.2},
)
DARKER = Cue(
    "The next shot is much darker",
    lambda join: rise(join.brightness[0] - join.brightness[1], 0.15, 0.4),
    {"dip": 2.2, "mix": 1.2, "circle_2": 1, "light": -1},
)
NEW_SCENE = Cue(
    "The colours change, as for a new place or time",
    lambda join: rise(join.same_colours, 0.65, 0.2),
    {"cut": -0.9},
)
CUES = (
    JUMP,
    BRIGHTER,
    DARKER,
    NEW_SCENE,
    Cue("Speech runs across the join", lambda join: join.speech, {"cut": 3} | _SHOWY),
    Cue("The picture runs on across the join", _runs_on, {"cut": 4}),
    Cue("Both shots look like one scene", _stays, {"cut": 1}),
    Cue(
        "The picture is already black here",
        lambda join: rise(min(join.brightness), 0.04, 0.015),
        {"cut": 3, "dip": 2.5, "mix": 1, "light": -3},
    ),
    Cue("A flash would glare in the dark", lambda join: rise(max(join.brightness), 0.3, 0.15), {"light": -2}),
    Cue("One of the shots is brief", lambda join: rise(min(join.length_s), 1.2, 0.4), {"cut": 3}),
    Cue(
        "Both shots are in motion, which hides a cut",
        lambda join: rise(min(motion.amount for motion in join.motion), 0.2, 0.6),
        {"cut": 0.9, "soft": -0.6, "shape": -0.4},
    ),
    Cue(
        "Both shots are calm",
        lambda join: rise(max(motion.amount for motion in join.motion), 0.12, 0.03),
        {"soft": 0.5, "shape": 0.35, "solid": 0.35},
    ),
    Cue("The picture is moving left", _travel("right", -1), {"left": 2.5, "cube": 1.5, "right": -3}),
    Cue(
        "The picture is moving right",
        _travel("right", 1),
        {"right": 2.5, "blur": 1, "left": -3, "cube": -2, "turn_page": -1},
    ),
    Cue("The picture is moving down", _travel("down", 1), {"down": 2.8, "blinds": 1.2}),
    Cue("The picture is moving up", _travel("down", -1), {"down": -3}),
    Cue("The camera is closing in", _travel("zoom", 1), {"pull_in": 2.5, "circle_1": 1.2, "pull_out": -3}),
    Cue("The camera is backing away", _travel("zoom", -1), {"pull_out": 2.5, "circle_2": 1.2, "pull_in": -3}),
)


def points(join: Join) -> NDArray[np.float64]:
    """Cues by transitions."""
    return np.array([cue.strength(join) * cue.by_transition for cue in CUES])
