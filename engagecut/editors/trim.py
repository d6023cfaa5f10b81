"""Chooses where to cut a dip out: near its edges, on a shot boundary or in a pause, and not in a word."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engagecut.editors.contract import Finding, Footage, Proposal
from engagecut.editors.spans import shots_in

_NEAR_S, _FAR_S = 2.0, 5.0
_SHORTEST_S = 0.5
# Costs are in seconds of distance from the dip's edge.
_SHOT_BONUS = 2.0
_SOUND_COST = 2.5
_SLIVER_COST = 1.0
_FAR_COST = 10.0
_WORD_COST = 100.0
_SOUND_RANGE_DB = 20.0
_GAP_DB, _GAP_S = 25.0, 0.12
"""Between words, the level stays this far under the voice's for this long. A stop consonant is shorter."""


def propose_trim(footage: Footage, dip: Finding, cause: str, spared: Sequence[range]) -> Proposal | None:
    """None where `spared` ranges leave too little of the dip to remove."""
    video = footage.media.require_video()
    rate = float(video.rate)
    room = _room(dip, spared, video.frames)
    start, end = max(dip.start_frame, room.start), min(dip.end_frame, room.stop)
    shortest = max(1, round(_SHORTEST_S * rate))
    if end - start < shortest:
        return None
    # Each edge gives up less than half, so the middle of the dip always goes.
    inward, outward = min(round(_FAR_S * rate), (end - start - shortest) * 2 // 5), round(_FAR_S * rate)
    start, clean_start = _best_cut(footage, start, max(room.start, start - outward), start + inward, -1)
    end, clean_end = _best_cut(footage, end, end - inward, min(room.stop, end + outward), 1)
    if end - start == video.frames:
        return None
    action = removal((end - start) / rate)
    if not (clean_start and clean_end):
        action += " The speech has no pause near here, so it cuts at the quietest moment: listen to the join."
    return Proposal(kind="trim", start_frame=start, end_frame=end, cause=cause, action=action, fit=0.5)


def removal(length_s: float) -> str:
    return f"Remove these {length_s:.1f} s."


def _room(dip: Finding, spared: Sequence[range], frames: int) -> range:
    """The run of frames outside every spared range that holds most of the dip."""
    runs, at = [], 0
    for part in sorted(spared, key=lambda part: part.start):
        runs.append(range(at, max(at, part.start)))
        at = max(at, part.stop)
    runs.append(range(at, frames))
    return max(runs, key=lambda run: min(run.stop, dip.end_frame) - max(run.start, dip.start_frame))


def _best_cut(footage: Footage, edge: int, first: int, last: int, kept_side: int) -> tuple[int, bool]:
    """A cut falls before its frame. Also says whether it is clear of speech."""
    video = footage.media.require_video()
    rate, cuts = float(video.rate), np.arange(first, last + 1)
    distance_s = np.abs(cuts - edge) / rate
    cost = distance_s + _FAR_COST * (distance_s > _NEAR_S)
    near = shots_in(footage, range(first - 1, last + 1))
    boundaries = np.array([near[0].start, *(shot.stop for shot in near)])
    # The frames of its own shot that a cut leaves in the video: a few of them would flash by.
    left_over = (boundaries - cuts[:, None]) * kept_side
    left_over = np.where(left_over >= 0, left_over, video.frames).min(axis=1)
    cost += _SLIVER_COST * ((left_over > 0) & (left_over < _SHORTEST_S * rate)) - _SHOT_BONUS * (
        left_over == 0
    )
    loudness, in_word = _sound_at(footage, cuts, rate)
    inside = (cuts > 0) & (cuts < video.frames)
    cost += (_SOUND_COST * loudness + _WORD_COST * in_word * (1 + loudness)) * inside
    best = int(np.argmin(cost))
    return int(cuts[best]), not (in_word[best] and inside[best])


def _sound_at(
    footage: Footage, cuts: NDArray[np.intp], rate: float
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """For each cut, how far the sound is over the quietest nearby, from 0 to 1, and whether it is a word."""
    if footage.loudness_db is None or footage.speech is None:
        return np.zeros(len(cuts)), np.zeros(len(cuts), bool)
    reach = max(1, round(_GAP_S * rate / 2))
    around = (cuts[:, None] + np.arange(-reach, reach)).clip(0, len(footage.speech) - 1)
    level_db, speech = (
        footage.loudness_db[around].max(axis=1).astype(float),
        footage.speech[around].any(axis=1),
    )
    # The detector runs on through short pauses, which the level still shows.
    voice_db = np.percentile(level_db[speech], 80) if speech.any() else 0
    # Either side may be quiet: cutting where a sound begins or ends splits nothing.
    edge_db = footage.loudness_db[around[:, reach - 1 : reach + 1]].min(axis=1)
    heard_db = np.where(speech, level_db, edge_db)
    quiet_db = max(heard_db.min(), level_db.max() - _GAP_DB)
    return ((heard_db - quiet_db) / _SOUND_RANGE_DB).clip(0, 1), speech & (level_db > voice_db - _GAP_DB)
