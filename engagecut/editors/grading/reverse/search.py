"""Finds the fewest operations that explain an edit.

Each operation has a price, which it must earn by cutting the logarithm of the error. Hundreds of sets are
ranked on a quadratic model of the error, and only the most promising are fitted to the pixels.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache

import cv2
import numpy as np

from engagecut.editors.grading.colour import luma
from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.reverse.generate import HIDDEN_BY
from engagecut.editors.grading.reverse.samples import SMEAR, Samples, Strengths
from engagecut.editors.grading.reverse.solve import (
    SIZES,
    Linear,
    cost,
    linearise,
    noise_of,
    solve,
    within_limits,
    zeros,
)  # fmt: skip
from engagecut.editors.grading.spatial import BLUR_SIGMA

SEARCH_PIXELS, POLISH_PIXELS = 2000, 12000
_PRICE = 0.01
_ALWAYS = frozenset({SMEAR, "sharpen"})
_MONO = "black_and_white"
_FAINTEST_SHARPEN, _FAINTEST_BLUR_PX = 0.25, 0.55  # Less is what resizing and compression do.
_OPTIONAL = tuple(name for name in OPERATIONS if name not in {*_ALWAYS, _MONO})
_SLIDERS = frozenset(name for name in _OPTIONAL if SIZES[name] == 1)
_CURVES = frozenset(_OPTIONAL) - _SLIDERS

Names = frozenset[str]


def refine(samples: Samples, guess: Strengths, belief: Mapping[str, float]) -> Strengths:
    """`belief` is the network's probability for each operation: one that it expects is cheaper."""
    prices = {name: _PRICE * SIZES[name] ** 0.55 * 3 ** (1 - 2 * belief.get(name, 0.5)) for name in _OPTIONAL}
    few = samples.pick(slice(SEARCH_PIXELS))
    start = {name: zeros(name) for name in _ALWAYS} | guess
    start = {name: start[name] for name in _sensible(frozenset(start) - {_MONO})}
    starts = [start]
    if _is_monochrome(samples):
        colourless = {name: start[name] for name in start.keys() - set(HIDDEN_BY[_MONO])}
        starts = [colourless | {_MONO: guess.get(_MONO, zeros(_MONO))}]
        if np.abs(samples.edited - luma(samples.edited)).mean() > 0.004:  # Toned, or just of one colour.
            starts.append(start)
    found = [_search(few, start, prices) for start in starts]
    if found[0].keys() & _CURVES:  # Curves can mimic or cancel sliders: see how far sliders get alone.
        sliders = {name: values for name, values in found[0].items() if name not in _CURVES}
        found.append(_search(few, sliders, prices))
    noise = min(noise_of(few, strengths) for strengths in found)
    best = min(found, key=lambda s: np.log(cost(few, s, noise)) + _bill(s, prices) + 0.1 * (_MONO in s))
    if len(best.keys() & _CURVES) > 1:
        # No short list of sliders explains it, so it is unlike the network's training: the pixels decide.
        best = _search(
            few, best, {name: min(price, _PRICE * SIZES[name] ** 0.4) for name, price in prices.items()}
        )
    faintest_blur = _FAINTEST_BLUR_PX / (BLUR_SIGMA * samples.long_side_px)
    faintest = {"sharpen": _FAINTEST_SHARPEN, "blur": faintest_blur, SMEAR: np.inf}
    best = {name: values for name, values in best.items() if values[0] >= faintest.get(name, -np.inf)}
    return best and solve(samples, best, rounds=4)


def _is_monochrome(samples: Samples) -> bool:
    """Whether the edit's colour follows from its brightness alone, and the source's does not."""

    def spare_colour(rgb: np.ndarray) -> float:
        curve = np.vander(luma(rgb), 5)
        return float(np.std(rgb.T - curve @ np.linalg.lstsq(curve, rgb.T)[0]))

    return spare_colour(samples.edited) < 0.2 * spare_colour(samples.source) - 1e-4


def _sensible(names: Names) -> Names:
    """Blur and sharpening would only cancel each other."""
    return names - {"sharpen"} if "blur" in names else names | {"sharpen"}


def _bill(names: Names | Strengths, prices: Mapping[str, float]) -> float:
    return math.fsum(prices[name] for name in prices.keys() & names)


def _search(samples: Samples, start: Strengths, prices: Mapping[str, float]) -> Strengths:
    best = solve(samples, start)
    tried = {frozenset(best)}
    for _ in range(6):
        noise = noise_of(samples, best)
        near = linearise(samples, {name: zeros(name) for name in (*_ALWAYS, *_OPTIONAL)} | best, noise)
        to_beat = np.log(cost(samples, best, noise)) + _bill(best, prices)
        for hoped, strengths in _promising(near, frozenset(best), prices, tried):
            if hoped > to_beat + 0.03:
                return best
            tried.add(frozenset(strengths))
            fitted = solve(samples, strengths, noise, rounds=5)
            if np.log(cost(samples, fitted, noise)) + _bill(fitted, prices) < to_beat:
                best = fitted
                break
        else:
            break
    return best


def _promising(
    near: Linear, current: Names, prices: Mapping[str, float], tried: set[Names]
) -> list[tuple[float, Strengths]]:
    """The best few untried sets by the quadratic model, each with its hoped score and strengths."""
    fixed = current - set(_OPTIONAL)
    slope = near.slope - near.curvature @ near.values  # Measured from all strengths at 0.
    at_zero = near.cost - near.values @ (near.slope + slope)
    places = {name: np.array(span) for name, span in near.columns.items()}
    scored: dict[Names, tuple[float, np.ndarray, np.ndarray]] = {}

    @cache
    def score(names: Names) -> float:
        names = _sensible(names)
        kept = np.concatenate([columns for name, columns in places.items() if name in names])
        curvature, downhill = near.curvature.take(kept, 0).take(kept, 1), -slope[kept]
        values = cv2.solve(curvature, downhill[:, None], flags=cv2.DECOMP_CHOLESKY)[1].ravel()
        hoped = math.log(max(at_zero - downhill @ values, near.cost / 50)) + _bill(names, prices)
        scored[names] = (hoped, kept, values)
        return hoped

    for start in (current, fixed, fixed | _SLIDERS, fixed | _SLIDERS | {"tone_curve"}):
        _descend(start, score)
    results = []
    for names in sorted(scored.keys() - tried, key=lambda names: (score(names), sorted(names)))[:3]:
        hoped, kept, values = scored[names]
        everything = np.zeros(len(slope))
        everything[kept] = values
        results.append((hoped, {name: within_limits(name, everything[near.columns[name]]) for name in names}))
    return results


def _descend(names: Names, score: Callable[[Names], float]) -> None:
    """Adds, drops or swaps one operation at a time, while that helps."""
    while True:
        best = min((names ^ {name} for name in _OPTIONAL), key=score)
        if score(best) >= score(names):
            swaps = (names ^ {a, b} for a in _OPTIONAL if a in names for b in _OPTIONAL if b not in names)
            best = min(swaps, key=score, default=names)
        if score(best) >= score(names):
            return
        names = best
