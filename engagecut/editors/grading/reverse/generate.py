"""Random edits, and sentences that ask for them: the network's only training labels."""

from itertools import chain

import numpy as np

from engagecut.editors.grading.colour import COLOUR_KNOTS, TONE_KNOTS, Pixels
from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.reverse.samples import Strengths

# The mildest and the strongest that a slider is pushed.
PUSH = {
    "blur": (0.15, 0.6), "sharpen": (0.5, 2), "temperature": (0.08, 0.5), "tint": (0.08, 0.4),
    "exposure": (0.2, 1.2), "contrast": (0.12, 0.6), "highlights": (0.3, 1), "shadows": (0.25, 0.9),
    "hue": (8, 40), "saturation": (0.15, 0.7), "vignette": (0.15, 0.6),
}  # fmt: skip
_RARER = {
    "black_and_white": 0.4,
    "blur": 0.6,
    "colour_curves": 0.6,
    "tone_curve": 0.7,
    "colour_bands": 0.7,
    "saturation_curves": 0.5,
}
HIDDEN_BY = {
    "blur": ("sharpen",),
    "black_and_white": ("temperature", "tint", "hue", "saturation", "saturation_curves", "colour_bands"),
}

# For each operation: what it is called, and how people ask for less and for more.
_PHRASES = {
    "blur": (
        "blur|softness",
        "",
        "blur it|soften it|smooth it out|out of focus|make it dreamy|blurry|softer",
    ),
    "sharpen": (
        "sharpness|clarity|detail|definition",
        "",
        "sharpen it|crisper|make it clearer|sharper|bring it into focus|less blurry|unblur it|crisp edges",
    ),
    "temperature": (
        "warmth|temperature",
        "cooler|cool it down|bluer|colder|less yellow|remove the orange cast|more blue",
        "warmer|warm it up|golden|more yellow|less blue|a sunny tone|more orange|fix the white balance",
    ),
    "tint": (
        "tint|magenta",
        "greener|less pink|remove the purple cast|a green tint|less red|correct the colors",
        "pinker|less green|remove the green cast|a purple tint|rosy|more red|fix the color balance",
    ),
    "exposure": (
        "exposure|brightness|light|lighting|lightness",
        "darker|darken it|dim it|it is too bright|overexposed",
        "brighter|brighten it|lighten it|lighter|it is too dark|underexposed|light it up",
    ),
    "contrast": (
        "contrast",
        "flatter|muted tones|washed out|less harsh|hazy",
        "punchier|make it pop|it looks flat|remove the haze|dramatic|bolder",
    ),
    "highlights": (
        "highlights|whites|bright areas",
        "recover the sky|tone down the glare|darken the highlights",
        "brighten the highlights|make the whites glow|whiter",
    ),
    "shadows": (
        "shadow detail|fill light",
        "deepen the shadows|crush the blacks|darken the shadows",
        "lift the shadows|open up the dark areas|brighten the shadows|remove shadows",
    ),
    "hue": (
        "hue",
        "shift the hue|change the colors|rotate the hues",
        "shift the hue|change the colors|recolor it",
    ),
    "saturation": (
        "saturation|vibrance|color|color intensity",
        "desaturate it|duller|muted colors|fade the colors|paler",
        "saturate it|more vivid|more vibrant|richer colors|colorful|deeper colors|it looks dull",
    ),
    "saturation_curves": ("", "", "vibrance|drain the color from the shadows|tame only the loudest colors"),
    "colour_bands": (
        "",
        "",
        "adjust the greens|change only the reds|a bluer sky|selective color|tweak the blues",
    ),
    "black_and_white": ("", "", "black and white|monochrome|grayscale|greyscale|b&w|remove all color|noir"),
    "tone_curve": ("", "", "a tone curve|adjust the curves|reshape the midtones|a matte look|fix the levels"),
    "colour_curves": (
        "",
        "",
        "split toning|cross process it|a film look|teal and orange|vintage|color curves",
    ),
    "vignette": (
        "vignette|vignetting",
        "brighten the corners|lighten the edges",
        "darken the corners|darker edges|draw the eye to the center",
    ),
}
_LESS = "decrease the|reduce the|lower the|less|turn down the|tone down the|drop the"
_MORE = "increase the|raise the|boost the|more|turn up the|add|enhance the|improve the"
_DEGREE = ("slightly|a bit|a little|a touch||", "a lot|much|strongly|significantly||")
_OPENING = "|||please|can you|make the photo|make this image|I want the picture|could someone edit my shot"
_FILLER = (
    "|||||thanks|so it looks better|of the whole image|for my wall|and crop it|and remove the people behind"
)
PHRASEBOOK = " ".join([*chain(*_PHRASES.values()), _LESS, _MORE, *_DEGREE, _OPENING, _FILLER])
"""Every word that a description may have."""


def random_edit(rng: np.random.Generator) -> Strengths:
    """One to five operations, none of which wipes out another."""
    weights = np.array([_RARER.get(name, 1) for name in OPERATIONS])
    names = rng.choice(
        list(OPERATIONS), rng.integers(1, 6), replace=False, p=weights / weights.sum()
    ).tolist()
    hidden = {other for name in names for other in HIDDEN_BY.get(name, ())}
    return {name: _strength(name, rng) for name in names if name not in hidden}


def describe(edit: Strengths, rng: np.random.Generator) -> str:
    """As people do, it leaves some operations out and now and then names one that is not there."""

    def one_of(options: str) -> str:
        choices = options.split("|")
        return choices[rng.integers(len(choices))]

    named = {name: values for name, values in edit.items() if rng.random() < 0.7}
    if rng.random() < 0.1:
        extra = one_of("|".join(OPERATIONS))
        named.setdefault(extra, _strength(extra, rng))
    clauses = []
    for name, values in named.items():
        nouns, less, more = _PHRASES[name]
        down = bool(less) and values[0] < 0
        if nouns and rng.random() < 0.45:
            clause = f"{one_of(_LESS if down else _MORE)} {one_of(nouns)}"
        else:
            clause = one_of(less if down else more)
        if name in PUSH:
            clause += " " + one_of(_DEGREE[int(abs(values[0]) > sum(PUSH[name]) / 2)])
        clauses.append(clause)
    return " ".join(f"{one_of(_OPENING)} {one_of(', | and ').join(clauses)} {one_of(_FILLER)}".split())


def _strength(name: str, rng: np.random.Generator) -> Pixels:
    if name in PUSH:
        sign = 1 if OPERATIONS[name].low == 0 else rng.choice([-1, 1])
        return np.array([sign * rng.uniform(*PUSH[name])])
    if name == "black_and_white":
        return rng.uniform(-0.1, 0.3, 2)
    if name == "colour_bands":  # Two neighbouring bands, and another anywhere.
        values, first = np.zeros((3, 6)), rng.integers(6)
        bands = [first, (first + 1) % 6, rng.integers(6)]
        values[:, bands] = rng.uniform(0.15, 0.5, (3, 3)) * rng.choice([-1, 1], (3, 3))
        return values.ravel()
    knots, channels = TONE_KNOTS if name == "tone_curve" else COLOUR_KNOTS, len(OPERATIONS[name].fields)
    scale = 7 if name == "saturation_curves" else 1
    waves = np.cos(np.pi * np.arange(5)[:, None] * knots)
    return (rng.normal(0, scale, (channels, 5)) * [0.025, 0.025, 0.03, 0.025, 0.018] @ waves).ravel()
