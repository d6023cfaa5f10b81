"""`grade context`: the grade that suits a page or the neighbouring shots."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engagecut.editors.grading.apply import RECIPE_SUFFIXES, apply_grade
from engagecut.editors.grading.context.harmonise import harmonise
from engagecut.editors.grading.context.surroundings import page, shots
from engagecut.editors.grading.context.taste import load_report, load_taste
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.grading.stills import some_pixels, stills
from engagecut.errors import EngagecutError
from engagecut.progress import Progress, silent


@dataclass(frozen=True)
class Styling:
    recipe: Recipe
    notes: list[str]


def context_grade(
    source: Path | str,
    neighbours: Sequence[Path | str] = (),
    *,
    background: str | None = None,
    text_colour: str | None = None,
    font: str = "sans-serif",
    taste: Path | str | None = None,
    out: Path | str | None = None,
    progress: Progress = silent,
) -> Styling:
    """The context is `neighbours` (images or clips), or else a page, which is white unless described.

    `taste` is a folder from `train context`. `out` may be a recipe, a LUT, an image or a video.
    """
    if neighbours and (background or text_colour):
        raise EngagecutError("Give either the neighbouring shots or a page's colours, not both.")
    paths = [Path(path) for path in (source, *neighbours)]
    pixels, *others = (some_pixels(stills(path, 256, count=4)) for path in paths)
    around = shots(others) if others else page(background or "white", text_colour, font)
    notes = (
        []
        if others or background
        else ["No neighbours or background were given, so this suits a white page."]
    )
    report = load_report(Path(taste)) if taste else None
    if taste and report and report.useful and around.kind in report.kinds:
        recipe = load_taste(Path(taste)).style(pixels, around)
        notes.append(f"Styled with the taste learnt from {report.choices} choices.")
    else:
        recipe = harmonise(pixels, around)
        if taste:
            notes.append(
                "No taste has been learnt for this kind of context yet, so this is the standard grade."
            )
    if out is not None:
        graded = None if Path(out).suffix.lower() in RECIPE_SUFFIXES else source
        notes += apply_grade(recipe, graded, out=out, progress=progress, inputs=paths)
    return Styling(recipe, notes)
