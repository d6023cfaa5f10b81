"""Proposes a transition for a jarring join inside a dip, and for the jump cut that a trim leaves."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from engagecut.editors.contract import Finding, Footage, Proposal
from engagecut.editors.transitions.catalog import CATALOG
from engagecut.editors.transitions.choices import MIN_FRAMES, frames_for
from engagecut.editors.transitions.cues import BRIGHTER, DARKER, JUMP, Cue, rise
from engagecut.editors.transitions.ends import Join, Motion, colour_likeness

REACTION_S = 2.0
"""How long after its cause a dip may begin."""
SOFT_CUT_PACE = 0.35
"""A longer dissolve within one framing shows as a ghost."""
JOLT_S = 4.0
"""A dip that lasts longer is about what follows the join, which no transition changes."""
ONE_SCENE = 0.85
"""The least likeness of colours across a jump cut. Two landscapes share light and shade, but not colours."""


def advise(footage: Footage, findings: list[Finding]) -> list[tuple[Finding, Proposal]]:
    """At most one for each dip. It decodes nothing."""
    rate = footage.media.require_video().rate
    reaction = round(REACTION_S * rate)
    advice, taken = [], set[int]()
    for dip in (finding for finding in findings if finding.kind == "dip"):
        proposals, brief = [], dip.end_frame - dip.start_frame <= JOLT_S * rate
        for at in (shot.start for shot in footage.shots[1:]):
            if at in taken or not dip.start_frame - reaction <= at < dip.end_frame:
                continue
            join = _join(footage, at, at)
            if join.same_colours >= ONE_SCENE:
                # The mean difference of two unrelated pictures is 1.13 times their deviation.
                unrelated = 1.13 * float(footage.contrast[at - 1 : at + 1].mean()) / 100 + 0.01
                join = replace(join, same_picture=max(0, 1 - float(footage.motion[at]) / unrelated))
            cue = max((JUMP, BRIGHTER, DARKER), key=lambda cue: cue.strength(join))
            # A join explains a dip best when the dip starts there and soon passes.
            fit = cue.strength(join) * (0.7 if brief and at <= dip.start_frame + reaction else 0.4)
            if cue.strength(join) >= 0.5 and (proposal := _propose(footage, join, cue, fit, at)):
                proposals.append(proposal)
        if proposals:
            advice.append((dip, max(proposals, key=lambda proposal: proposal.fit)))
            taken.add(advice[-1][1].start_frame)
    return advice


def after_trim(footage: Footage, trim: Proposal) -> Proposal | None:
    """None where the trim leaves an ordinary cut between two shots, or a join that does not show."""
    start, end = trim.start_frame, trim.end_frame
    if start <= 0 or end >= len(footage.motion):
        return None
    join = _join(footage, start, end)
    before, after = _shot_at(footage, start - 1), _shot_at(footage, end)
    # A trim may also remove a cutaway between two takes of one framing.
    one_framing = join.same_colours > 0.92 and abs(footage.contrast[start - 1] - footage.contrast[end]) < 1
    motion = footage.motion[start : end + 1]
    frozen = motion.mean() < 6e-4 and motion.max() < 3e-3  # No more than an encoder's noise.
    if frozen or not (before == after or one_framing):
        return None
    proposal = _propose(footage, join, JUMP, 0.45, end)
    if proposal is None:
        return None
    half = proposal.edit["frames"] // 2 + 1
    hold = start + half > before.stop or end - half < after.start
    return proposal.model_copy(
        update={
            "cause": "The trim joins two moments of the same framing, which shows as a jump cut.",
            "edit": proposal.edit | {"after_trim": [start, end], "hold": hold},
        }
    )


def _propose(footage: Footage, join: Join, cue: Cue, fit: float, at: int) -> Proposal | None:
    name = "black_fade" if cue is DARKER and not join.speech else "mix"
    rate = footage.media.require_video().rate
    frames = frames_for(name, join, SOFT_CUT_PACE if cue is JUMP else 1, rate)
    if frames < MIN_FRAMES:
        return None
    problem = "The framing hardly changes at this cut, so it jumps" if cue is JUMP else cue.reason
    return Proposal(
        kind="transition",
        start_frame=at,
        end_frame=at + frames,
        cause=f"{problem}." if cue is JUMP else f"A jarring cut: {problem.lower()}.",
        action=f"Soften the join with a {CATALOG[name].title.lower()} of {frames} frames.",
        fit=round(fit, 2),
        edit={"transition": name, "frames": frames, "at_frame": at},
    )


def _shot_at(footage: Footage, frame: int) -> range:
    return footage.shots[bisect_right(footage.shots, frame, key=lambda shot: shot.start) - 1]


def _join(footage: Footage, stop: int, start: int) -> Join:
    """From the frame before `stop` to the frame at `start`. `Footage` holds no direction of motion."""
    rate = float(footage.media.require_video().rate)
    lengths = (stop - _shot_at(footage, stop - 1).start, _shot_at(footage, start).stop - start)
    near = max(1, round(rate / 2))
    sides = (slice(stop - min(near, lengths[0]), stop), slice(start, start + min(near, lengths[1])))
    # The median leaves out the change at the cut itself.
    before, after = (Motion(rise(float(np.median(footage.motion[side])), 0.002, 0.06)) for side in sides)
    last, first = footage.colour[stop - 1], footage.colour[start]
    return Join(
        motion=(before, after),
        brightness=(float(last[0]) / 100, float(first[0]) / 100),
        length_s=(lengths[0] / rate, lengths[1] / rate),
        same_picture=0,
        same_colours=colour_likeness(float(np.linalg.norm((first - last) * (0.5, 1, 1)))),
        speech=footage.speech is not None and all(footage.speech[side].any() for side in sides),
    )
