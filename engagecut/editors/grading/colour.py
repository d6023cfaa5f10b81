"""The arithmetic of the colour operations, on sRGB values from 0 to 1 with the channels on the first axis.

Values may pass 0 and 1 between operations, as in a floating-point grading program: only the result clips.
A single strength may be an array that broadcasts against one channel, to grade a batch at once.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
Strength = Any

GAMMA = 2.2
WARMTH = np.array([0.5, 0, -0.5], np.float32)
MAGENTA = np.array([0, -0.35, 0], np.float32)
LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)
TONE_KNOTS = (0, 0.05, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1)
COLOUR_KNOTS = (0, 0.125, 0.25, 0.5, 0.75, 1)
BANDS = ("red", "yellow", "green", "cyan", "blue", "magenta")
_CURVE_STEPS = 512


def ycbcr_matrix(luma_weights: Pixels) -> Pixels:
    red, _, blue = np.eye(3, dtype=np.float32) - luma_weights
    return np.array([luma_weights, blue / (2 * blue[2]), red / (2 * red[0])])


YCBCR = ycbcr_matrix(LUMA)
_QUARTER_TURN = np.linalg.inv(YCBCR) @ np.array([[0, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32) @ YCBCR
_BAND_COLOURS = np.array([[1, 1, 0, 0, 0, 1], [0, 1, 1, 1, 0, 0], [0, 0, 0, 1, 1, 1]], np.float32)


def mix(matrix: Pixels, rgb: Pixels) -> Pixels:
    return (matrix @ rgb.reshape(len(rgb), -1)).reshape(matrix.shape[:-1] + rgb.shape[1:])


def luma(rgb: Pixels) -> Pixels:
    return mix(LUMA, rgb)


def exposure(rgb: Pixels, stops: Strength) -> Pixels:
    return rgb * 2 ** (stops / GAMMA)


def temperature(rgb: Pixels, amount: Strength) -> Pixels:
    return _balance(rgb, WARMTH, amount)


def tint(rgb: Pixels, amount: Strength) -> Pixels:
    return _balance(rgb, MAGENTA, amount)


def contrast(rgb: Pixels, amount: Strength) -> Pixels:
    return (rgb - 0.5) * 2**amount + 0.5


def highlights(rgb: Pixels, amount: Strength) -> Pixels:
    level = luma(rgb).clip(0, 1)
    return rgb * (1 + amount * level * level * (1 - level))


def shadows(rgb: Pixels, amount: Strength) -> Pixels:
    depth = 1 - luma(rgb).clip(0, 1)
    return rgb * (1 + amount * depth * depth * depth)


def hue(rgb: Pixels, degrees: Strength) -> Pixels:
    grey, angle = luma(rgb), np.radians(degrees, dtype=np.float32)
    return grey + np.cos(angle) * (rgb - grey) + np.sin(angle) * mix(_QUARTER_TURN, rgb)


def saturation(rgb: Pixels, amount: Strength) -> Pixels:
    return rgb + amount * (rgb - luma(rgb))


def band_shares(rgb: Pixels) -> Pixels:
    """Every colour is grey plus some of one primary and of one secondary: how much of each of `BANDS`."""
    r, g, b = rgb
    most, least = np.maximum, np.minimum
    shares = [
        r - most(g, b),
        least(r, g) - b,
        g - most(r, b),
        least(g, b) - r,
        b - most(r, g),
        least(r, b) - g,
    ]
    return most(np.array(shares), 0)


def colour_bands(rgb: Pixels, *values: float) -> Pixels:
    turn, richer, lighter = np.array(values, np.float32).reshape(3, -1)
    chroma = _BAND_COLOURS - luma(_BAND_COLOURS)
    return rgb + mix(turn * (_QUARTER_TURN @ _BAND_COLOURS) + richer * chroma + lighter / 2, band_shares(rgb))


def saturation_curves(rgb: Pixels, *amounts: float) -> Pixels:
    grey, (r, g, b) = luma(rgb), rgb
    vividness = np.maximum(np.maximum(r, g), b) - np.minimum(np.minimum(r, g), b)
    by_tone, by_vividness = np.reshape(amounts, (2, -1))
    amount = _spline(grey, COLOUR_KNOTS, by_tone) + _spline(vividness, COLOUR_KNOTS, by_vividness)
    return rgb + amount * (rgb - grey)


def black_and_white(rgb: Pixels, red: float, blue: float) -> Pixels:
    weights = LUMA + np.array([red, -red - blue, blue], np.float32)
    return mix(np.array([weights] * 3), rgb.clip(0, 1))


def tone_curve(rgb: Pixels, *shifts: float) -> Pixels:
    return rgb + _spline(rgb, TONE_KNOTS, shifts)


def colour_curves(rgb: Pixels, *shifts: float) -> Pixels:
    rows = np.reshape(shifts, (3, -1))
    return rgb + np.array(
        [_spline(channel, COLOUR_KNOTS, row) for channel, row in zip(rgb, rows, strict=True)]
    )


def _balance(rgb: Pixels, stops: Pixels, amount: Strength) -> Pixels:
    """Channel gains that leave white as bright as it was."""
    gains = 2 ** (stops.reshape(3, *[1] * (rgb.ndim - 1)) * amount)
    return rgb * (gains / luma(gains))


def _spline(values: Pixels, knots: tuple[float, ...], heights: Any) -> Pixels:
    table = _spline_basis(knots) @ np.asarray(heights, np.float32)
    place = values.clip(0, 1) * _CURVE_STEPS
    below = np.floor(place)
    index = below.astype(np.intp)
    return table.take(index) + (place - below) * (table[1:] - table[:-1]).take(index)


@cache
def _spline_basis(knots: tuple[float, ...]) -> Pixels:
    """Natural cubic splines, one for each knot, as a table. SciPy's would add 0.4 s to every command."""

    def terms(at: Pixels) -> Pixels:
        return np.column_stack([np.abs(at[:, None] - knots) ** 3, np.ones_like(at), at])

    rows = terms(np.array(knots))
    system = np.vstack([rows, np.pad(rows[:, -2:].T, ((0, 0), (0, 2)))])
    weights = np.linalg.solve(system, np.eye(len(system), len(knots)))
    return (terms(np.arange(_CURVE_STEPS + 2) / _CURVE_STEPS) @ weights).astype(np.float32)
