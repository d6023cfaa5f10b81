"""The default recommender. Cues say where a transition helps; the style says how many, and which."""

import numpy as np
from numpy.typing import NDArray

from engagecut.editors.transitions.catalog import CATALOG, CUT, NAMES
from engagecut.editors.transitions.cues import CUES, points
from engagecut.editors.transitions.ends import Join
from engagecut.editors.transitions.style import Style

TASTE = 0.7
"""Points for each factor of e in how often the style uses a transition."""
NEEDED = 2.4
"""With this lead over the cut, a join gets a transition even when the style's share is spent."""
OUTSIDE = 20.0
"""Puts a transition behind every allowed one, and keeps the order among those that are not."""
_PLAIN = NAMES.index(CUT)
_CALM = np.array([kind.family in ("soft", "dip") for kind in CATALOG.values()])
_OPPOSITES = {NAMES.index("left"): NAMES.index("right"), NAMES.index("right"): NAMES.index("left")}


def rank(joins: list[Join], style: Style) -> list[list[str]]:
    """Every transition for each join, best first. The join that gains most from one chooses first."""
    lead = np.array([points(join).sum(0) for join in joins]) + _taste(style)
    lead -= lead[:, [_PLAIN]]
    lead[:, _PLAIN] = -np.inf
    share = 1 - style.shares[_PLAIN]
    left_over = int(share * len(joins) + 0.5)
    picks, need = np.full(len(joins), _PLAIN), lead.max(1)
    for _ in joins:
        at = int(need.argmax())
        need[at] = -np.inf
        lead[at] += _consistency(picks, at, style)
        # A style of few cuts puts up with more against a transition.
        wanted = lead[at].max() > (-0.5 - 2.5 * share if left_over > 0 else NEEDED)
        lead[at, _PLAIN] = _place_of_cut(lead[at], wanted)
        picks[at] = lead[at].argmax()
        if wanted:
            left_over -= 1
            need[max(0, at - 1) : at + 2] -= 0.5  # Spreads them over the video.
    return [[NAMES[index] for index in np.argsort(-row, kind="stable")] for row in lead]


def explain(join: Join, name: str, style_name: str, style: Style) -> str:
    """The cue that speaks most for this transition against the cut, or for the cut against the rest."""
    table, index = points(join), NAMES.index(name)
    rivals = table[:, np.flatnonzero(style.shares)].min(1) if name == CUT else table[:, _PLAIN]
    support = (table[:, index] - rivals) * (table[:, index] > 0 if name == CUT else 1)
    share = style.shares[index]
    habit = (
        f"The {style_name} style uses this for {max(share, 0.01):.0%} of its joins."
        if share
        else f"It is outside the {style_name} style."
    )
    return f"{CUES[int(support.argmax())].reason}. {habit}" if support.max() >= 0.3 else habit


def _taste(style: Style) -> NDArray[np.float64]:
    shares = style.shares
    used = (shares > 0) & (np.arange(len(NAMES)) != _PLAIN)
    taste = np.full(len(NAMES), -OUTSIDE)
    taste[used] = TASTE * np.log(shares[used] / shares[used].max(initial=0))
    taste[_PLAIN] = 0
    return taste


def _consistency(picks: NDArray[np.int_], at: int, style: Style) -> NDArray[np.float64]:
    """Keeps to a few kinds in the style's proportions, with no showy one twice running."""
    counts = np.bincount(picks, minlength=len(NAMES)) * (np.arange(len(NAMES)) != _PLAIN)
    change = -TASTE * np.log((1 + counts) / (1 + counts.sum() / style.variety))
    if counts.any():
        change[counts == 0] -= OUTSIDE / 2 if np.count_nonzero(counts) >= style.variety else 0.2
    for neighbour in picks[max(0, at - 1) : at + 2]:
        change[neighbour] -= 0 if _CALM[neighbour] else 1.5
        if neighbour in _OPPOSITES:
            change[_OPPOSITES[neighbour]] -= 1
    return change


def _place_of_cut(lead: NDArray[np.float64], wanted: bool) -> float:
    """First, or else second: it is always worth offering."""
    second, best = np.sort(lead)[-2:]
    return float((best + second) / 2 if wanted else best + 1)
