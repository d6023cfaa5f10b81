"""A picture's context: a page's colours and font, or the look of the neighbouring shots."""

from typing import Literal

import numpy as np
from PIL import ImageColor

from engagecut.editors.grading.colour import LUMA, YCBCR, Pixels, luma, mix
from engagecut.editors.native import Rgb
from engagecut.errors import EngagecutError
from engagecut.records import Record

Font = Literal["sans-serif", "serif", "monospace", "cursive"]
FONTS: dict[Font, tuple[str, ...]] = {
    "monospace": ("mono", "courier", "consol", "menlo", "code", "typewriter"),
    "cursive": ("cursive", "script", "brush", "hand", "comic", "chancery", "pacifico", "lobster"),
    "sans-serif": ("sans",),
    "serif": ("serif", "times", "georgia", "garamond", "palatino", "baskerville", "cambria", "merriweather",
              "playfair", "bodoni", "didot", "caslon", "slab", "lora"),
}  # fmt: skip
CONTEXT_SIZE = 11


class Surroundings(Record):
    kind: Literal["page", "shots"]
    colour: Rgb
    """The page's background, or the neighbours' mean colour."""
    text: Rgb = (0.5, 0.5, 0.5)
    font: Font = "sans-serif"
    contrast: float = 0.2
    """The neighbours' deviation of luma."""
    colourfulness: float = 0.0

    def vector(self) -> Pixels:
        colours = (np.array([self.colour, self.text]) @ YCBCR.T - [0.5, 0, 0]) * [2.5, 4, 4]
        fonts = [self.font == font for font in ("serif", "monospace", "cursive")]
        return np.array(
            [*colours.ravel(), *fonts, self.kind == "shots", (self.contrast - 0.2) * 10], np.float32
        )


def page(background: str, text: str | None = None, font: str = "sans-serif") -> Surroundings:
    """Colours as CSS writes them. Text is black or white unless given, and an unknown font is sans-serif."""
    colour = _parse(background)
    ink = _parse(text or ("black" if colour @ LUMA > 0.5 else "white"))
    first = font.split(",")[0].lower()
    family: Font = next((f for f, marks in FONTS.items() if any(m in first for m in marks)), "sans-serif")
    return Surroundings(kind="page", colour=colour, text=ink, font=family)


def random_page(rng: np.random.Generator) -> Surroundings:
    """Pale, dark or strongly coloured, with text that can be read on it."""
    lightness = rng.choice([rng.uniform(85, 100), rng.uniform(4, 22), rng.uniform(25, 80)])
    background = f"hsl({rng.integers(360)}, {rng.integers(90)}%, {lightness:.0f}%)"
    ink = rng.integers(25) if _parse(background) @ LUMA > 0.5 else rng.integers(80, 101)
    return page(background, f"hsl({rng.integers(360)}, {rng.integers(90)}%, {ink}%)", rng.choice(list(FONTS)))


def shots(neighbours: list[Pixels]) -> Surroundings:
    """Each neighbour is channels x pixels, and counts equally."""
    return Surroundings(
        kind="shots",
        colour=np.mean([pixels.mean(axis=1) for pixels in neighbours], axis=0).tolist(),
        contrast=float(np.mean([luma(pixels).std() for pixels in neighbours])),
        colourfulness=float(np.mean([colourfulness(pixels) for pixels in neighbours])),
    )


def colourfulness(pixels: Pixels) -> float:
    """The spread of colour around the picture's own cast."""
    return float(np.hypot(*mix(YCBCR[1:], pixels).std(axis=1)))


def _parse(colour: str) -> Rgb:
    for spelling in (colour.strip(), f"#{colour.strip()}"):  # A shell takes a bare # for a comment.
        try:
            red, green, blue = (min(1, value / 255) for value in ImageColor.getrgb(spelling)[:3])
        except ValueError:
            continue
        return red, green, blue
    raise EngagecutError(
        f"{colour[:40]!r} is not a colour. Write it as in CSS: navy, '#0b1f3a' or rgb(11,31,58)."
    )
