"""Reverse design from end to end: align, guess, refine, and measure what is left."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.align import Pair, align
from engagecut.editors.grading.reverse.guess import WEIGHTS, first_guess
from engagecut.editors.grading.reverse.samples import sample
from engagecut.editors.grading.reverse.search import POLISH_PIXELS, refine
from engagecut.editors.grading.spatial import gaussian
from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.media.images import load_image, save_image

LOAD_SIDE_PX = 1200
VISIBLE_LEVELS = 10
_REGIONS = (
    "top left",
    "top",
    "top right",
    "left",
    "centre",
    "right",
    "bottom left",
    "bottom",
    "bottom right",
)


@dataclass(frozen=True)
class Recovery:
    recipe: Recipe
    psnr_db: float
    """Of the recipe's result against the edit, where they overlap, at the working size."""
    psnr_before_db: float
    unexplained_share: float
    """Of the picture, where the two still differ by more than `VISIBLE_LEVELS` of 255."""
    unexplained_where: str
    moved: bool
    """Whether the edit was cropped or turned, which a recipe does not hold."""
    picture: Pixels = field(repr=False, compare=False)
    """The edit in dim grey, with what is unexplained in bright orange."""

    @property
    def shows(self) -> bool:
        """Whether enough is unexplained to be seen."""
        return self.unexplained_share >= 0.002

    def __str__(self) -> str:
        closeness = "exactly" if self.psnr_db >= 99 else f"at {self.psnr_db:.1f} dB"
        text = f"The recipe matches the edit {closeness} (unedited: {self.psnr_before_db:.1f} dB). "
        if not self.shows:
            text += "Nothing visible is left unexplained."
        else:
            text += f"{self.unexplained_share:.1%} of the picture is unexplained, {self.unexplained_where}."
        if self.unexplained_share > 0.25:
            text += " This edit is more than a grade, so take the recipe as a rough likeness."
        return text + (
            " The edit is also cropped or turned, which a recipe does not hold." if self.moved else ""
        )


def reverse_grade(
    source: Path | str,
    edited: Path | str,
    text: str = "",
    *,
    out: Path | str | None = None,
    unexplained: Path | str | None = None,
    weights: Path | None = None,
) -> Recovery:
    """Which operations turned `source` into `edited`, and how strongly. `text` may describe the edit.

    It writes the recipe to `out`, and a picture of what that does not explain to `unexplained`.
    """
    if out is not None and Path(out).suffix.lower() != ".json":
        raise EngagecutError("A recipe's name ends in .json. `grade apply` makes a LUT or a picture from it.")
    paths = (Path(source), Path(edited))
    with ThreadPoolExecutor(2) as pool:
        pair = align(*pool.map(lambda path: load_image(path, LOAD_SIDE_PX), paths))
    samples = sample(pair, POLISH_PIXELS)
    guess = first_guess(samples, text, weights or WEIGHTS)
    recovery = judge(Recipe.of(refine(samples, guess.strengths, guess.belief)), pair)
    with ExitStack() as outputs:
        if out is not None:
            scratch = outputs.enter_context(output_file(Path(out), paths))
            scratch.write_text(recovery.recipe.text(fit=str(recovery)), encoding="utf-8")
        if unexplained is not None:
            save_image(outputs.enter_context(output_file(Path(unexplained), paths)), recovery.picture)
    return recovery


def psnr_db(first: Pixels, second: Pixels) -> float:
    """Of two uint8 pictures. Equal ones give 99."""
    return min(99.0, cv2.PSNR(first, second))


def judge(recipe: Recipe, pair: Pair) -> Recovery:
    result = render(recipe, pair.source, pair.reach, pair.long_side_px)
    # Smoothed first: compression noise is not an edit.
    gap = np.abs(gaussian((result.astype(np.float32) - pair.edited) * pair.seen[..., None], 2))
    wrong = (np.maximum.reduce(cv2.split(gap)) > VISIBLE_LEVELS) & pair.seen
    ninths = cv2.resize(wrong.astype(np.float32), (3, 3), interpolation=cv2.INTER_AREA).ravel()
    where = (
        f"mostly at the {_REGIONS[ninths.argmax()]}"
        if ninths.max() > 0.4 * ninths.sum()
        else "in many places"
    )
    picture = cv2.cvtColor(cv2.cvtColor(pair.edited, cv2.COLOR_RGB2GRAY) // 2, cv2.COLOR_GRAY2RGB)
    picture[wrong] = (255, 170, 0)
    seen = np.flatnonzero(pair.seen)
    after, before, edited = (
        image.reshape(-1, 3).take(seen, axis=0) for image in (result, pair.source, pair.edited)
    )
    share = float(wrong.sum() / len(seen))
    return Recovery(
        recipe, psnr_db(after, edited), psnr_db(before, edited), share, where, pair.moved, picture
    )
