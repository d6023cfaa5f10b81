"""Suggests a grade where a dip falls on a shot that is dark, flat or off-colour beside its neighbours."""

import cv2
import numpy as np

from engagecut.editors.contract import Finding, Footage, Proposal
from engagecut.editors.grading.context.harmonise import Look, grade_towards
from engagecut.editors.grading.stills import frame_at, some_pixels

_DARKER_L = 8
_FLATTER = 0.7
_CAST_AB = 9
_SHORTEST_S = 0.4
_BLANK_CONTRAST = 2.5  # Black, a fade or a card: nothing to grade, and no measure for others.
_PULL = 0.8
_CASTS = ("magenta", "orange", "yellow", "green", "green", "blue", "blue", "purple")


def advise(footage: Footage, findings: list[Finding]) -> list[tuple[Finding, Proposal]]:
    rate = footage.media.require_video().rate
    shots = [shot for shot in footage.shots if len(shot) >= _SHORTEST_S * rate]
    measures = np.column_stack([footage.colour, footage.contrast])
    typical = {shot: np.median(measures[shot.start : shot.stop], axis=0) for shot in shots}
    shots = [shot for shot in shots if typical[shot][3] > _BLANK_CONTRAST]
    dips = [finding for finding in findings if finding.kind == "dip"]
    advice = []
    for index, shot in enumerate(shots):
        around = [typical[other] for other in shots[max(0, index - 2) : index + 3] if other != shot]
        dip = max(dips, key=lambda dip: _overlap(dip, shot), default=None)
        if not around or dip is None:
            continue
        of_dip, of_shot = (_overlap(dip, shot) / n for n in (dip.end_frame - dip.start_frame, len(shot)))
        if max(of_dip, of_shot) >= 0.5 and (
            proposal := _propose(footage, shot, typical[shot], np.array(around), (of_dip * of_shot) ** 0.5)
        ):
            advice.append((dip, proposal))
    return advice


def _overlap(dip: Finding, shot: range) -> int:
    return max(0, min(dip.end_frame, shot.stop) - max(dip.start_frame, shot.start))


def _propose(
    footage: Footage, shot: range, own: np.ndarray, around: np.ndarray, match: float
) -> Proposal | None:
    """`own` and each row of `around` hold L, a, b and contrast. A fault must set it apart from them all."""
    usual = np.median(around, axis=0)
    cast = own[1:3] - usual[1:3]
    # Colour is a fault only where the neighbours agree on theirs.
    spread = np.linalg.norm(around[:, 1:3] - usual[1:3], axis=1).max()
    dark = (around[:, 0].min() - own[0]) / _DARKER_L
    flat = (1 - own[3] / around[:, 3].min()) / (1 - _FLATTER)
    off = np.linalg.norm(around[:, 1:3] - own[1:3], axis=1).min() / max(_CAST_AB, 1.5 * spread)
    if max(dark, flat, off) < 1:
        return None
    wanted = own + _PULL * (usual - own) * [dark >= 1, off >= 1, off >= 1, flat >= 1 or dark >= 1]
    wanted[3] = max(wanted[3], own[3])
    # A frame soon after the cut is quick to reach, since encoders put a keyframe there.
    pixels = some_pixels([frame_at(footage.media, shot.start + min(len(shot) // 2, 24), 256)])
    recipe = grade_towards(pixels, _look(own), _look(wanted), balance=bool(off >= 1))
    if np.abs(recipe.colours(pixels) - pixels).mean() < 0.01:
        return None
    colour = _CASTS[int(np.degrees(np.arctan2(cast[1], cast[0])) % 360 / 45 + 0.5) % 8]
    faults = {
        f"darker (lightness {own[0]:.0f} against {usual[0]:.0f})": dark,
        f"flatter (contrast {own[3]:.0f} against {usual[3]:.0f})": flat,
        f"more {colour}": off,
    }
    named = " and ".join(fault for fault, size in faults.items() if size >= 1)
    return Proposal(
        kind="grade",
        start_frame=shot.start,
        end_frame=shot.stop,
        cause=f"This shot is {named} than its neighbours.",
        action=f"Grade the whole shot towards its neighbours: {recipe}.",
        fit=round(float(min(0.9, 0.4 + 0.25 * max(dark, flat, off)) * (0.5 + 0.5 * match)), 2),
        edit=recipe.data(),
    )


def _look(measures: np.ndarray) -> Look:
    red, green, blue = cv2.cvtColor(measures[None, None, :3].astype(np.float32), cv2.COLOR_Lab2RGB)[
        0, 0
    ].tolist()
    return Look((red, green, blue), float(measures[3]) / 100)
