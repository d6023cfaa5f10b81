"""Where a dip falls on a long static shot, proposes a move towards its subject."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from engagecut.editors.camera.framing import Stage, aimed, frame_move
from engagecut.editors.camera.geometry import PAN, ROLL, TILT, ZOOM, Floats
from engagecut.editors.camera.looks import move_near, stage_if_static
from engagecut.editors.camera.move import Move
from engagecut.editors.camera.presets import ease, preset
from engagecut.editors.camera.words import describe, swings
from engagecut.editors.contract import Finding, Footage, Proposal
from engagecut.editors.spans import frames_of, main_shot, overlap
from engagecut.media.timecode import clock_of

_LONG_SHOT_S = 8
_SHORTEST_MOVE_S = 3
_RETURN_S = 2
_MOST_MOTION = 0.03
_MOST_ENLARGEMENT = 1.3
_MOST_DIPS = 8
_MOST_PEAKS = 2
_KEYS_A_SECOND = 8
_MOST_KEYS = 160


def advise(footage: Footage, findings: list[Finding]) -> list[tuple[Finding, Proposal]]:
    """`findings` come strongest first."""
    rate = float(footage.media.require_video().rate)
    borrowed = cache(lambda: _move_that_held(footage, findings))
    offers: list[tuple[Finding, Proposal]] = []
    for dip, shot in islice(_dips_on_quiet_shots(footage, findings, rate), _MOST_DIPS):
        frames = _frames_for(dip, shot, rate)
        if any(overlap(frames, frames_of(other)) for _, other in offers):
            continue
        if (stage := stage_if_static(footage, shot, dip.start_frame)) is None:
            continue
        stage = replace(stage, max_enlargement=_MOST_ENLARGEMENT)
        for move in filter(None, (borrowed(), preset("push-in"))):
            if proposal := _propose(footage, shot, frames, stage, move, move is borrowed()):
                offers.append((dip, proposal))
                break
    return offers


def _dips_on_quiet_shots(
    footage: Footage, findings: list[Finding], rate: float
) -> Iterator[tuple[Finding, range]]:
    for dip in (finding for finding in findings if finding.kind == "dip"):
        shot = main_shot(footage, dip)
        inside = footage.motion[max(shot.start, dip.start_frame) : min(shot.stop, dip.end_frame)]
        mostly_inside = 2 * len(inside) >= len(frames_of(dip))
        if len(shot) >= _LONG_SHOT_S * rate and mostly_inside and np.median(inside) < _MOST_MOTION:
            yield dip, shot


def _move_that_held(footage: Footage, findings: list[Finding]) -> Move | None:
    peaks = (
        each
        for each in findings
        if each.kind == "peak" and np.median(footage.motion[frames_of(each)]) > 0.001
    )
    moves = (
        move_near(footage, main_shot(footage, peak), peak.start_frame) for peak in islice(peaks, _MOST_PEAKS)
    )
    return next((move for move in moves if move and swings(move)), None)


def _frames_for(dip: Finding, shot: range, rate: float) -> range:
    """From just before the dip. Near the shot's edges it runs to them, where a cut hides the reframing."""
    start = min(dip.start_frame - round(rate), shot.stop - round(_SHORTEST_MOVE_S * rate))
    end = max(dip.end_frame, start + round(_SHORTEST_MOVE_S * rate)) + round(_RETURN_S * rate)
    return range(
        shot.start if start < shot.start + rate else start,
        shot.stop if end > shot.stop - _RETURN_S * rate else end,
    )


def _propose(
    footage: Footage, shot: range, frames: range, stage: Stage, move: Move, held: bool
) -> Proposal | None:
    """None where the faces leave no room for a move that anyone would see."""
    video = footage.media.require_video()
    rate, aspect = float(video.rate), video.width / video.height
    count = min(_MOST_KEYS, len(frames), round(len(frames) / rate * _KEYS_A_SECOND) + 1)
    times_s = np.linspace(0, len(frames) / rate, count)
    returns = frames.stop < shot.stop
    moving = int(np.searchsorted(times_s, times_s[-1] - _RETURN_S * returns, "right"))
    track = move.track(max(2, moving), video.rate, aspect, shake=False)
    track[:, ROLL:] = 0  # Position and scale are what every editing program can keyframe.
    framing = frame_move(aimed(track, stage), stage, may_reaim=False)
    if framing is None or framing.strength * np.ptp(track[:, [PAN, TILT, ZOOM]], axis=0).max() < 0.04:
        return None

    to_source = framing.placement @ framing.views[np.minimum(np.arange(count), len(track) - 1)]
    scale = video.width / to_source[:, 0, 0]
    position = (0.5 - (to_source[:, :2, 2] + 0.5) / stage.source) * scale[:, None]
    # Between two framings that show no border, no blend shows one.
    blend = _blend(times_s, frames.start > shot.start, returns)
    keys = np.c_[times_s / times_s[-1], 1 + blend * (scale - 1), blend[:, None] * position]

    subject = "the subject" if stage.keep is None else "the face"
    action = f"Push in slowly towards {subject}, to {keys[:, 1].max():.2f}x"
    if held:
        at = clock_of(footage.media).timecode(move.start_frame)
        doing = describe(move, amounts=False)
        action = f"Borrow the move at {at}, which held the audience. With {subject} in view, it {doing}"
    return Proposal(
        kind="camera",
        start_frame=frames.start,
        end_frame=frames.stop,
        cause=f"The camera stands still, in a shot that runs for {len(shot) / rate:.0f} s.",
        action=action + (", then ease back." if returns else "."),
        fit=_fit(footage, frames),
        edit={"keys": keys.round(5).tolist()},
    )


def _blend(times_s: Floats, eases_in: bool, eases_out: bool) -> Floats:
    """0 at an end that lies inside the shot, so that the framing never jumps."""
    rising = ease(times_s / 1.5) if eases_in else np.ones_like(times_s)
    return rising * (ease((times_s[-1] - times_s) / _RETURN_S) if eases_out else 1)


def _fit(footage: Footage, frames: range) -> float:
    """A move does nothing for dead air or a dark picture, so there it ranks below the other edits."""
    part = slice(frames.start, frames.stop)
    dark = np.median(footage.colour[part, 0]) < min(30, 0.6 * float(np.median(footage.colour[:, 0])))
    speech = footage.speech
    dead_air = speech is not None and speech[part].mean() < speech.mean() / 2
    return 0.3 if dark or dead_air else 0.55
