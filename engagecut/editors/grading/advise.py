"""Suggests a grade where a dip falls on a shot that is dark, flat or off-colour beside its neighbours."""

import math
from functools import cache
from itertools import islice

import cv2
import numpy as np

from engagecut.editors.contract import Finding, Footage, Proposal
from engagecut.editors.grading.context.harmonise import Look, grade_towards
from engagecut.editors.grading.stills import some_pixels
from engagecut.editors.spans import frames_of, shots_in
from engagecut.files import output_file
from engagecut.media.picking import pick_photos

_DARKER = 0.83
_VISIBLE_L = 4
_FLATTER = 0.72
_CAST_AB = 7
_SHORTEST_S = 0.4
_BLANK_CONTRAST = 2.5  # Black, a fade or a card: nothing to grade, and no measure for others.
_PULL = 0.8
_MOST_GAIN = 3.5  # Just under the 4 stops that a recipe allows.
_CASTS = ("magenta", "orange", "yellow", "green", "green", "blue", "blue", "purple")


def advise(footage: Footage, findings: list[Finding]) -> list[tuple[Finding, Proposal]]:
    shortest = math.ceil(_SHORTEST_S * footage.media.require_video().rate)

    @cache
    def typical(shot: range) -> np.ndarray:
        frames = slice(shot.start, shot.stop)
        measures = (footage.colour[frames], footage.contrast[frames], footage.tones[frames])
        return np.median(np.column_stack(measures), axis=0)

    def telling(shot: range) -> bool:
        return len(shot) >= shortest and typical(shot)[3] > _BLANK_CONTRAST

    advice: dict[range, tuple[Finding, Proposal]] = {}
    for dip in (finding for finding in findings if finding.kind == "dip"):
        frames = frames_of(dip)
        for shot in filter(telling, shots_in(footage, frames)):
            shared = min(frames.stop, shot.stop) - max(frames.start, shot.start)
            if shot in advice or 2 * shared < min(len(frames), len(shot)):
                continue
            sides = (
                shots_in(footage, range(shot.start))[::-1],
                shots_in(footage, range(shot.stop, len(footage.colour))),
            )
            around = np.array(
                [typical(other) for side in sides for other in islice(filter(telling, side), 2)]
            )
            match = shared / (len(frames) * len(shot)) ** 0.5
            if len(around) and (proposal := _propose(footage, shot, typical(shot), around, match)):
                advice[shot] = dip, proposal
    return list(advice.values())


def _pixels(footage: Footage, shot: range) -> np.ndarray:
    """Kept where there is a folder, so that a refresh decodes nothing."""
    kept = footage.folder and footage.folder / f"grade-v1-{shot.start}-{shot.stop}.npy"
    if kept and kept.exists():
        return np.load(kept)
    # A frame soon after the cut is quick to reach, since encoders put a keyframe there.
    pixels = some_pixels(pick_photos(footage.media, [shot.start + min(len(shot) // 2, 24)], 256))
    if kept:
        with output_file(kept) as scratch:
            np.save(scratch, pixels)
    return pixels


def _propose(
    footage: Footage, shot: range, own: np.ndarray, around: np.ndarray, match: float
) -> Proposal | None:
    """`own` and each row of `around` are a shot's `look_of`. A fault must set it apart from them all."""
    usual = np.median(around, axis=0)
    cast, casts = _cast(own), _cast(around)
    # The more the neighbours differ in colour, the more a cast must stand out.
    spread = np.median(np.linalg.norm(casts - np.median(casts, axis=0), axis=1))
    off = np.linalg.norm(casts - cast, axis=1).min() / (_CAST_AB + 0.8 * spread)
    # A shot of dark things keeps its light tones, and an underexposed one does not.
    dark = (1 - own[5] / max(1, around[:, 5].min())) / (1 - _DARKER) * (own[0] < usual[0] - _VISIBLE_L)
    flat = (
        (1 - np.ptp(own[4:]) / max(1, np.ptp(around[:, 4:], axis=1).min()))
        / (1 - _FLATTER)
        * (own[3] < usual[3])
    )
    if max(dark, flat, off) < 1:
        return None
    wanted = own[:4] + _PULL * (usual - own)[:4] * [dark >= 1, off >= 1, off >= 1, flat >= 1 or dark >= 1]
    wanted[3] = max(wanted[3], own[3])
    pixels = _pixels(footage, shot)
    # Lowering the contrast brightens a dark shot too, but lifts its blacks, and a flat one stays washed out.
    least_slope = 1 if flat >= 1 else 0.7
    recipe = grade_towards(pixels, _look(own), _look(wanted), bool(off >= 1), _MOST_GAIN, least_slope)
    if np.abs(recipe.colours(pixels) - pixels).mean() < 0.01:
        return None
    a, b = cast - _cast(usual)
    colour = _CASTS[int(np.degrees(np.arctan2(b, a)) % 360 / 45 + 0.5) % 8]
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


def _cast(measures: np.ndarray) -> np.ndarray:
    """a and b as they would be at a middling lightness, since exposure scales both as it does L + 16."""
    return measures[..., 1:3] * 60 / (measures[..., :1] + 16)


def _look(measures: np.ndarray) -> Look:
    lab = measures[None, None, :3].astype(np.float32)
    return Look(tuple(cv2.cvtColor(lab, cv2.COLOR_Lab2RGB).ravel().tolist()), float(measures[3]) / 100)
