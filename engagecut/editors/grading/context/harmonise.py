"""The grade before any choices exist: part of the way towards the context, sparing skin and highlights.

It uses only gains, contrast and saturation, so it is always an exact ASC CDL.
"""

from dataclasses import dataclass

import numpy as np

from engagecut.editors.grading.colour import GAMMA, LUMA, MAGENTA, WARMTH, YCBCR, Pixels, luma, mix
from engagecut.editors.grading.context.surroundings import Surroundings, colourfulness
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.native import Rgb

SKIN_HUE_DEG = 126  # The vectorscope's skin line, in BT.709.
_SKIN_DRIFT_DEG = 6
_MAX_NEW_CLIPPING, _MAX_BURNT_SKIN = 0.03, 0.1
_BACKING_OFF = (1, 0.8, 0.6, 0.4, 0.2, 0)


@dataclass(frozen=True)
class Look:
    colour: Rgb
    """The mean."""
    contrast: float
    colourfulness: float | None = None


def harmonise(pixels: Pixels, around: Surroundings) -> Recipe:
    """`pixels` is channels x a few thousand of the picture's pixels."""
    own = Look(tuple(pixels.mean(axis=1).tolist()), float(luma(pixels).std()), colourfulness(pixels))
    return grade_towards(pixels, own, (_for_page if around.kind == "page" else _for_shots)(own, around))


def _for_shots(own: Look, around: Surroundings) -> Look:
    here, there = YCBCR @ own.colour, YCBCR @ around.colour
    colour = np.linalg.solve(YCBCR, here + np.array([0.7, 0.6, 0.6]) * (there - here))
    contrast = own.contrast + 0.7 * (around.contrast - own.contrast)
    return Look(tuple(colour), contrast, ((own.colourfulness or 0) + around.colourfulness) / 2)


def _for_page(own: Look, around: Surroundings) -> Look:
    here, paper, ink = (YCBCR @ colour for colour in (own.colour, around.colour, around.text))
    level = here[0] + np.clip(0.4 * (0.34 + 0.18 * paper[0] - here[0]), -0.08, 0.08)
    cast = here[1:] * level / max(here[0], 0.02) + 0.1 * paper[1:] + 0.02 * ink[1:]
    crisp = 0.18 + 0.07 * abs(paper[0] - ink[0]) - 0.03 * (around.font == "cursive")
    contrast = np.clip(own.contrast + 0.35 * (crisp - own.contrast), 0.9 * own.contrast, 1.25 * own.contrast)
    return Look(tuple(np.linalg.solve(YCBCR, [level, *cast])), float(contrast))


def grade_towards(
    pixels: Pixels,
    own: Look,
    wanted: Look,
    balance: bool = True,
    most_gain: float = 2.5,
    least_slope: float = 0.7,
) -> Recipe:
    """Turns one look into the other, as far as the guards on `pixels` allow. `balance` frees the colour."""
    level, goal = (max(float(look.colour @ LUMA), 0.02) for look in (own, wanted))
    stretch = np.clip((wanted.contrast + 0.005) / (own.contrast + 0.005), 0.6, most_gain)
    # Exposure and then contrast take x to (x * gain - 0.5) * slope + 0.5.
    slope = np.clip(1 - 2 * (goal - level * stretch), least_slope, 1.8)
    gain = np.clip(((goal - 0.5) / slope + 0.5) / level, 0.4, most_gain)
    tone = {"exposure": GAMMA * np.log2(gain), "contrast": np.log2(slope)}
    skin = _skin(pixels)
    tone = next(t for t in _weaker(tone) if _keeps_detail(pixels, Recipe.of(t).colours(pixels), skin))
    if not balance:
        return Recipe.of(tone)
    # The white balance that, ahead of this tone, gives the wanted mean colour.
    needed = (np.array(wanted.colour) - goal) / (gain * slope) + level
    stops = np.log2(np.maximum(needed, 0.02) / np.maximum(own.colour, 0.02))
    warmth, magenta, _ = np.linalg.solve(np.column_stack([WARMTH, MAGENTA, np.ones(3)]), stops)
    colour = {"temperature": np.clip(warmth, -0.6, 0.6), "tint": np.clip(magenta, -0.6, 0.6)}
    toned = Recipe.of(tone).colours(pixels)
    if wanted.colourfulness is not None and colourfulness(toned) > 0.005:
        colour["saturation"] = np.clip(wanted.colourfulness / colourfulness(toned) - 1, -0.25, 0.25)
    for weaker in _weaker(colour):
        graded = Recipe.of(tone | weaker).colours(pixels)
        if _spares_skin(toned, graded, skin) and _keeps_detail(pixels, graded, skin):
            break
    return Recipe.of(tone | weaker)


def _skin(pixels: Pixels) -> Pixels:
    """Which pixels have the colour of skin, light or dark. None do where there are only a few."""
    level, blue, red = mix(YCBCR, pixels)
    richness = np.hypot(blue, red) / np.maximum(level, 0.05)
    skin = (_off_skin_deg(blue, red) < 22) & (richness > 0.06) & (richness < 0.33) & (level > 0.1)
    return skin & (skin.mean() >= 0.005)


def _keeps_detail(before: Pixels, after: Pixels, skin: Pixels) -> bool:
    """Little may newly clip. A small face counts on its own, and clips in red first."""
    old, new = (np.mean((level < 0.008) | (level > 0.96)) for level in map(luma, (before, after)))
    burnt = np.sum(after[0, skin] > 0.99) - np.sum(before[0, skin] > 0.99)
    return bool(new - old <= _MAX_NEW_CLIPPING and burnt <= _MAX_BURNT_SKIN * skin.sum())


def _spares_skin(before: Pixels, after: Pixels, skin: Pixels) -> bool:
    """Skin may move towards the skin line, but not away from it, nor flush or turn pale."""
    if not skin.any():
        return True
    old, new = (
        YCBCR[1:] @ rgb[:, skin].mean(axis=1) / luma(rgb[:, skin]).mean().clip(0.02)
        for rgb in (before, after)
    )
    low, high = min(0.12, 0.85 * np.hypot(*old)), max(0.36, 1.15 * np.hypot(*old))
    return bool(
        _off_skin_deg(*new) <= _off_skin_deg(*old) + _SKIN_DRIFT_DEG and low <= np.hypot(*new) <= high
    )


def _off_skin_deg(blue: Pixels, red: Pixels) -> Pixels:
    return np.abs((np.degrees(np.arctan2(red, blue)) - SKIN_HUE_DEG + 180) % 360 - 180)


def _weaker(strengths: dict[str, float]) -> list[dict[str, float]]:
    """Ever weaker, down to nothing. A strength too faint to see is left out."""
    return [{n: round(s * v, 2) for n, v in strengths.items() if abs(s * v) >= 0.015} for s in _BACKING_OFF]
