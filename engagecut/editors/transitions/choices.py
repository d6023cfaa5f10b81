"""Turns a recommender's rankings into choices: a transition, its length, a reason and two alternatives."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import accumulate

from engagecut.editors.transitions.catalog import CATALOG, CUT, require_transition
from engagecut.editors.transitions.cues import rise
from engagecut.editors.transitions.ends import Join
from engagecut.errors import EngagecutError
from engagecut.records import Record

FLASH_GAP_S = 1.0
"""Overlaps can halve the time between two joins, which still leaves at most two flashes in a second."""
MIN_FRAMES = 2


class Option(Record):
    transition: str
    frames: int
    reason: str


class Choice(Option):
    version: int = 1
    join: int
    """From 1."""
    outgoing: str
    incoming: str
    alternatives: list[Option]


def frames_for(name: str, join: Join, pace: float, rate: Fraction) -> int:
    """Shorter in fast motion and over speech. It leaves each shot a fifth of its length untouched."""
    busy = rise(max(motion.amount for motion in join.motion), 0.1, 0.8)
    length_s = CATALOG[name].length_s * pace * (1 - 0.3 * busy) * (0.5 if join.speech else 1)
    return min(max(round(length_s * rate), 0 if name == CUT else 4), int(0.4 * min(join.length_s) * rate))


def shortlist(
    joins: list[Join], rankings: list[list[str]], fixed: Mapping[int, str], frames: Callable[[str, Join], int]
) -> list[list[str]]:
    """Each join's first three that fit and keep flashes apart. `fixed` is the user's, by join from 1."""
    times_s = list(accumulate(join.length_s[0] for join in joins))
    flashes: dict[int, float] = {}

    def flash_near(at: int) -> int | None:
        near = (other for other, time_s in flashes.items() if abs(time_s - times_s[at]) <= FLASH_GAP_S)
        return next((other for other in near if other != at), None)

    for number, name in sorted(fixed.items()):
        if not 1 <= number <= len(joins):
            raise EngagecutError(f"There is no join {number}. They are numbered from 1 to {len(joins)}.")
        if require_transition(name).flashes:
            if (other := flash_near(number - 1)) is not None:
                raise EngagecutError(
                    f"Joins {other + 1} and {number} would flash within a second of each other, which can "
                    "cause seizures. Choose another transition for one of them."
                )
            flashes[number - 1] = times_s[number - 1]

    lists = []
    for at, (join, ranking) in enumerate(zip(joins, rankings, strict=True)):
        crowded = flash_near(at) is not None
        names = list(dict.fromkeys([fixed[at + 1], *ranking] if at + 1 in fixed else ranking))
        names = [name for name in names if not (crowded and CATALOG[name].flashes)]
        if frames(names[0], join) < MIN_FRAMES:
            names.sort(key=lambda name: name != CUT)
        if CATALOG[names[0]].flashes:
            flashes[at] = times_s[at]
        lists.append(names[:3])
    return lists
