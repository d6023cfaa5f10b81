"""Finds the material that two cuts share when no timeline says so, as after work in an editing program.

It matches how loudness and motion change from frame to frame. Grading, scaling and encoding leave both
nearly alone, and either will do, so new music or a new framing does not hide a match.
"""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.signal import oaconvolve

from engagecut.editors.contract import Footage
from engagecut.reports.shared import Shared

WINDOW_S = 4
_FOUND, _LEAD, _HOLDS = 0.65, 0.15, 0.55
"""Correlations: to find a shift, by how much it must beat every other, and to go on holding."""
_EDGE_S = 0.5
"""Left off each end of a match, since a window blurs where it ends."""
_QUIET = 0.02
"""Added to a window's power, so that silence and stillness match nothing."""

Traces = NDArray[np.float32]


def shared_material(first: Footage, second: Footage) -> list[Shared]:
    """In the second cut's order. What is both still and silent, or only seconds long, is not found."""
    rate = float(min(each.media.require_video().rate for each in (first, second)))
    heard = first.loudness_db is not None and second.loudness_db is not None
    old, new = (_traces(each, rate, heard) for each in (first, second))
    window, length = max(48, round(WINDOW_S * rate)), new.shape[1]
    if min(old.shape[1], length) < window:
        return []
    old_power = uniform_filter1d(old * old, window, origin=-(window // 2))[:, : old.shape[1] - window + 1]
    best, shifts = np.full(length, _HOLDS), np.full(length, np.nan)
    for start in range(0, length - window + 1, window // 2):
        if best[start + window // 2] < _FOUND:
            found = _find(old, old_power, new[:, start : start + window])
            if found is not None:
                likeness = _likeness(old, new, found - start, window)
                shifts[likeness > best] = found - start
                best = np.maximum(best, likeness)

    pieces, at = [], 0
    for shift, run in groupby(np.nan_to_num(shifts, nan=np.inf).tolist()):
        start, at = at, at + len(list(run))
        if np.isfinite(shift) and at - start >= window // 2:
            start_s, end_s = (
                max(start, -shift) / rate + _EDGE_S,
                min(at, old.shape[1] - shift) / rate - _EDGE_S,
            )
            pieces.append(Shared(start_s + shift / rate, start_s, end_s - start_s))
    return [piece for piece in pieces if piece.length_s > 0]


def _traces(footage: Footage, rate: float, heard: bool) -> Traces:
    """Changes from -1 to 1. Limiting them keeps one shot's end from matching every other's."""
    rows = [(np.log(footage.motion + 0.002), 0.05)]
    if heard and footage.loudness_db is not None:
        rows.append((np.maximum(footage.loudness_db, -70), 1.0))
    step = float(footage.media.require_video().rate) / rate
    edges = np.arange(0, len(footage.motion) + 1e-6, step)
    traces = []
    for values, scale in rows:
        sums = np.interp(edges, np.arange(len(values) + 1), np.append(0, np.cumsum(values, dtype=float)))
        means = np.diff(sums) / step
        traces.append(np.tanh(np.diff(means, prepend=means[:1]) / scale))
    return np.array(traces, np.float32)


def _find(old: Traces, old_power: Traces, sample: Traces) -> int | None:
    """Where the sample is, unless a rhythm makes it fit as well somewhere else."""
    products = oaconvolve(old, sample[:, ::-1], "valid", axes=1) / sample.shape[1]
    for fits in products / np.sqrt(
        (old_power + _QUIET) * ((sample * sample).mean(1, keepdims=True) + _QUIET)
    ):
        at = int(fits.argmax())
        rival = np.delete(fits, range(max(0, at - 2), min(len(fits), at + 3))).max(initial=0)
        if fits[at] >= max(_FOUND, rival + _LEAD):
            return at
    return None


def _likeness(old: Traces, new: Traces, shift: int, window: int) -> NDArray[np.float32]:
    """For each frame of the new cut, how well the window around it fits the old at this shift."""
    start, end = max(0, -shift), min(new.shape[1], old.shape[1] - shift)
    ours, theirs = new[:, start:end], old[:, start + shift : end + shift]
    both, *powers = (uniform_filter1d(each, window) for each in (ours * theirs, ours * ours, theirs * theirs))
    likeness = np.zeros(new.shape[1], np.float32)
    likeness[start:end] = (both / np.sqrt((powers[0] + _QUIET) * (powers[1] + _QUIET))).max(axis=0)
    return likeness
