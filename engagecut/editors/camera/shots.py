"""The camera's move in each shot of a run of frames."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import chain, pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engagecut.editors.camera import geometry
from engagecut.editors.camera.geometry import CHANNELS, Floats
from engagecut.editors.camera.move import Move, split_shake
from engagecut.editors.camera.solve import Lens, Solver, Stretch
from engagecut.editors.camera.tracking import Gray, follow_points

_JUMP = 0.025


def moves_by_shot(frames: Iterable[Gray], rate: Fraction, lens: Lens, first_frame: int = 0) -> Iterator[Move]:
    """Reads only as far as it is asked to. Shots with too little texture are left out."""
    frames = iter(frames)
    if (first := next(frames, None)) is None:
        return
    inside = _within_bars(first), _within_bars(first.T)
    height, width = first[inside].shape
    pictures = (frame[inside] for frame in chain([first], frames))
    solver, start, end = Solver((width, height), lens), 0, 0
    for leg in chain(follow_points(pictures, float(rate)), [None]):
        if leg is None or leg.start != end:
            yield from _moves(solver.finish(), rate, width / height, lens, first_frame + start)
            if leg is None:
                return
            solver, start = Solver((width, height), lens), leg.start
        solver.add(leg)
        end = leg.end


def _within_bars(gray: Gray) -> slice:
    """The rows between two equal black bars with straight edges, or all rows."""
    lit = (gray > 12).mean(axis=1)
    top, bottom = int(np.argmax(lit > 0.2)), int(np.argmax(lit[::-1] > 0.2))
    barred = 2 < top < 0.4 * len(gray) and abs(top - bottom) <= 3 and lit[[top + 1, -bottom - 2]].min() > 0.6
    return slice(top + 1, -bottom - 1) if barred else slice(None)


def _moves(stretches: list[Stretch], rate: Fraction, aspect: float, lens: Lens, start: int) -> Iterator[Move]:
    steps = np.vstack([np.zeros(CHANNELS), *(each.steps for each in stretches)])
    turns = np.vstack([np.zeros(3), *(each.turns for each in stretches)])
    parallax = np.concatenate([[False], *([each.parallax] * len(each.steps) for each in stretches)])
    blind = np.concatenate([[False], *([each.blind] * len(each.steps) for each in stretches)])
    for first, end in pairwise([0, *_jump_cuts(steps, aspect), len(steps)]):
        if end - first > 1 and blind[first + 1 : end].mean() < 0.5:
            track = np.cumsum(steps[first:end], axis=0) - steps[first]
            turn_deg = _whole_turn_deg(turns[first + 1 : end]) if lens.fov_deg else None
            deep = bool(parallax[first + 1 : end].mean() >= 0.5)
            blind_s = blind[first + 1 : end].sum() / float(rate)
            note = f"For {blind_s:.1f} s no background could be followed, and the camera is taken to rest."
            notes = (note,) if blind_s > 0.2 else ()
            yield Move(*split_shake(track, rate), rate, aspect, deep, turn_deg, start + first, notes)


def _jump_cuts(steps: Floats, aspect: float) -> list[int]:
    """A cut within one scene can be followed, and shows as one step far larger than those around it."""
    sizes = geometry.distances(steps, aspect)
    around = np.sort(sliding_window_view(np.pad(sizes, 4), 9), axis=1)[:, -2]
    return np.flatnonzero((sizes > _JUMP) & (sizes > 4 * around) & (len(steps) > 3)).tolist()


def _whole_turn_deg(turns: Floats) -> tuple[float, float, float]:
    whole = reduce(np.matmul, (cv2.Rodrigues(turn)[0] for turn in turns))
    x, y, z = np.degrees(cv2.Rodrigues(whole)[0].ravel()).tolist()
    return x, y, z
