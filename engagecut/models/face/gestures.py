"""Cues that lie in how a face changes: blinks, nods and head movement. Pure functions of short series."""

import numpy as np

from engagecut.models.face.canvas import Floats

_BLINK_GAP_S, _LONGEST_BLINK_S = 0.15, 0.5
_NOD_GAP_S, _NOD_STROKE_S, _NOD_DEG = 0.26, 0.7, (3.0, 25.0)
_MOTION_STEP_S = 0.25


def blinks(times_s: Floats, eye_open: Floats, second: int) -> int | None:
    """Those that ended in this second. None where samples lie so far apart that one could be missed."""
    if not _resolves(times_s, second, _BLINK_GAP_S):
        return None
    usual = np.percentile(eye_open, 75)
    count, open_s, shut = 0, -np.inf, False
    for time_s, opening in zip(times_s.tolist(), eye_open.tolist(), strict=True):
        if opening > 0.7 * usual:
            count += shut and time_s >= second and time_s - open_s <= _LONGEST_BLINK_S
            open_s, shut = time_s, False
        elif opening < 0.5 * usual:
            shut = True
    return count if usual > 0.12 else 0


def nods(times_s: Floats, pitch_deg: Floats, yaw_deg: Floats, second: int) -> int | None:
    """Quick dips of the head that came back up in this second, while it kept its direction."""
    if not _resolves(times_s, second, _NOD_GAP_S):
        return None
    least, most = _NOD_DEG
    count, bottom, dipped = 0, 0, False
    for index in range(1, len(times_s)):
        recent = slice(int(np.searchsorted(times_s, times_s[index] - _NOD_STROKE_S)), index + 1)
        if not dipped or pitch_deg[index] < pitch_deg[bottom]:
            fall = pitch_deg[recent].max() - pitch_deg[index]
            bottom, dipped = index, least < fall < most and np.ptp(yaw_deg[recent]) < fall
        elif pitch_deg[index] - pitch_deg[bottom] > least:
            count += times_s[index] >= second and times_s[index] - times_s[bottom] <= _NOD_STROKE_S
            dipped = False
    return int(count)


def head_motion_dps(times_s: Floats, pitch_deg: Floats, yaw_deg: Floats, second: int) -> float | None:
    """On a fixed grid, so that it does not grow with the sampling rate."""
    if not _resolves(times_s, second, 2 * _MOTION_STEP_S):
        return None
    grid = times_s[-1] - np.arange(0, 1.01, _MOTION_STEP_S)
    steps = (np.diff(np.interp(grid, times_s, angles)) for angles in (pitch_deg, yaw_deg))
    return float(np.hypot(*steps).sum())


def _resolves(times_s: Floats, second: int, longest_gap_s: float) -> bool:
    edges = np.concatenate([[second], times_s[times_s >= second], [second + 1]])
    return bool(np.diff(edges).max() <= longest_gap_s)
