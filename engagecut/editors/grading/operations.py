"""The catalogue of operations: what each is called, what it takes, and how to say it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from engagecut.editors.grading import colour, spatial


@dataclass(frozen=True)
class Operation:
    name: str
    function: Callable[..., colour.Pixels]
    hint: str
    fields: tuple[str, ...] = ("amount",)
    low: float = -1
    high: float = 1
    points: tuple[str, ...] = ()
    """Where there are points, each field is a list with one number for each."""
    stage: Literal["detail", "colour", "vignette"] = "colour"

    @cached_property
    def size(self) -> int:
        return len(self.fields) * max(1, len(self.points))

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


def _at(knots: tuple[float, ...]) -> tuple[str, ...]:
    return tuple(f"{knot:.0%}" for knot in knots)


# In the order in which reverse design applies them.
OPERATIONS = {
    operation.name: operation
    for operation in (
        Operation("blur", spatial.blur, "1 blurs over a hundredth of the long side", low=0, stage="detail"),
        Operation("sharpen", spatial.sharpen, "Makes fine detail crisper", low=0, high=3, stage="detail"),
        Operation("temperature", colour.temperature, "Cooler to warmer"),
        Operation("tint", colour.tint, "Greener to more magenta"),
        Operation("exposure", colour.exposure, "Darker to brighter, in stops", ("stops",), -4, 4),
        Operation("contrast", colour.contrast, "1 doubles it around middle grey, -1 halves it"),
        Operation("highlights", colour.highlights, "Darkens or brightens the light tones", low=-2),
        Operation("shadows", colour.shadows, "Deepens or lifts the dark tones", high=2),
        Operation(
            "tone_curve", colour.tone_curve, "Raises or lowers each tone, from black (0%) to white (100%)",
            ("shift",), points=_at(colour.TONE_KNOTS),
        ),
        Operation("hue", colour.hue, "Turns every colour: red towards yellow", ("degrees",), -180, 180),
        Operation("saturation", colour.saturation, "-1 is grey, 1 doubles the colour", high=2),
        Operation(
            "saturation_curves", colour.saturation_curves, "Saturation from dark to light, and dull to vivid",
            ("by_tone", "by_vividness"), high=2, points=_at(colour.COLOUR_KNOTS),
        ),
        Operation(
            "colour_bands", colour.colour_bands, "Changes one range of colours",
            ("hue", "saturation", "lightness"), points=colour.BANDS,
        ),
        Operation(
            "black_and_white", colour.black_and_white, "How light reds and blues turn out", ("red", "blue")
        ),
        Operation(
            "colour_curves", colour.colour_curves, "A tone curve for each channel",
            ("red", "green", "blue"), points=_at(colour.COLOUR_KNOTS),
        ),
        Operation("vignette", spatial.vignette, "Lighter to darker corners", stage="vignette"),
    )
}  # fmt: skip
