"""The plain cut and the 30 transitions of AutoTransition, with their nearest ones in editing programs."""

from dataclasses import dataclass
from typing import Literal

from engagecut.errors import EngagecutError

CUT = "cut"
Family = Literal["cut", "soft", "dip", "light", "slide", "zoom", "shape", "solid"]


@dataclass(frozen=True)
class Native:
    """The nearest transition that a timeline format has."""

    fcp7_effect: str
    smpte_wipe: int | None = None
    exact: bool = False

    @property
    def kind(self) -> Literal["dissolve", "wipe"]:
        return "dissolve" if self.smpte_wipe is None else "wipe"


@dataclass(frozen=True)
class Transition:
    title: str
    family: Family
    length_s: float
    """At a style's pace of 1."""
    native: Native

    @property
    def flashes(self) -> bool:
        """Whether the whole picture's brightness goes one way and back."""
        return self.family in ("dip", "light")


# Where two share a native transition, a timeline's is read as the first.
CATALOG = {
    CUT: Transition("Plain cut", "cut", 0, Native("", exact=True)),
    "mix": Transition("Cross dissolve", "soft", 0.7, Native("Cross Dissolve", exact=True)),
    "dissolve_1": Transition("Grain dissolve", "soft", 0.7, Native("Dither Dissolve")),
    "superimpose": Transition("Double exposure", "soft", 1.0, Native("Non-Additive Dissolve")),
    "blur": Transition("Blur through", "soft", 0.5, Native("Cross Dissolve")),
    "memory_1": Transition("Sepia memory", "soft", 1.2, Native("Cross Dissolve")),
    "memory_2": Transition("Rippling memory", "soft", 1.2, Native("Ripple Dissolve")),
    "gradient_wipe": Transition("Gradient wipe", "soft", 0.9, Native("Gradient Wipe", 1)),
    "black_fade": Transition("Dip to black", "dip", 0.9, Native("Dip to Color Dissolve")),
    "white_flash": Transition("White flash", "light", 0.45, Native("Additive Dissolve")),
    "floodlight": Transition("Floodlight", "light", 0.8, Native("Additive Dissolve")),
    "blanch": Transition("Bleach out", "light", 0.8, Native("Additive Dissolve")),
    "right": Transition("Push right", "slide", 0.5, Native("Push Slide", 1)),
    "left": Transition("Push left", "slide", 0.5, Native("Push Slide", 1)),
    "down": Transition("Push down", "slide", 0.5, Native("Push Slide", 2)),
    "squeeze": Transition("Squeeze", "slide", 0.6, Native("Squeeze", 22)),
    "pull_in": Transition("Zoom in", "zoom", 0.5, Native("Cross Zoom")),
    "pull_out": Transition("Zoom out", "zoom", 0.5, Native("Cross Zoom")),
    "circle_1": Transition("Circle opens", "shape", 0.8, Native("Oval Iris", 119)),
    "circle_2": Transition("Circle closes", "shape", 0.8, Native("Oval Iris", 119)),
    "heart_1": Transition("Heart", "shape", 0.9, Native("Oval Iris", 130)),
    "star_1": Transition("Star", "shape", 0.8, Native("Star Iris", 128)),
    "open": Transition("Doors open", "shape", 0.7, Native("Center Wipe", 21)),
    "clock_wipe": Transition("Clock wipe", "shape", 0.9, Native("Clock Wipe", 201)),
    "windmill": Transition("Windmill", "shape", 0.8, Native("Clock Wipe", 207)),
    "blinds": Transition("Blinds", "shape", 0.8, Native("Venetian Blind Wipe", 2)),
    "pane": Transition("Panes", "shape", 0.8, Native("Checker Wipe", 8)),
    "cube": Transition("Cube", "solid", 0.8, Native("Cube Spin", 1)),
    "switch": Transition("Cards swap", "solid", 0.9, Native("Swap Slide", 1)),
    "turn_page": Transition("Page turn", "solid", 1.0, Native("Page Peel", 41)),
    "kaleidoscope": Transition("Kaleidoscope", "solid", 0.9, Native("Cross Dissolve")),
}
NAMES = tuple(CATALOG)


def require_transition(name: str) -> Transition:
    if name not in CATALOG:
        raise EngagecutError(f"There is no transition called {name!r}. Choose one of: {', '.join(NAMES)}.")
    return CATALOG[name]


def name_of(typed: str) -> str:
    """From a name or a title, in any case. To an editor, a plain "dissolve" is the cross dissolve."""
    names = {kind.title.lower(): name for name, kind in CATALOG.items()} | {"dissolve": "mix"}
    names |= {name.replace("_", " "): name for name in NAMES}
    return names.get(" ".join(typed.lower().replace("_", " ").replace("-", " ").split()), typed)
