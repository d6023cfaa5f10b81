"""Writes a recipe's result: a graded image or video, a `.cube`, a CDL or the recipe itself."""

from collections.abc import Iterable
from pathlib import Path

from engagecut.editors.grading.luts import beyond_luts, cdl_file, cube_bytes
from engagecut.editors.grading.recipe import Recipe, load_recipe
from engagecut.editors.grading.render import render
from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.media.images import is_image, load_image, save_image
from engagecut.progress import Progress, silent

RECIPE_SUFFIXES = (".json", ".cube", ".cdl")


def apply_grade(
    recipe: Recipe | Path | str,
    source: Path | str | None = None,
    *,
    out: Path | str,
    progress: Progress = silent,
    inputs: Iterable[Path] = (),
) -> list[str]:
    """Returns notes on what the output cannot hold. It never replaces `source`, the recipe or `inputs`."""
    out, inputs = Path(out), list(inputs)
    if not isinstance(recipe, Recipe):
        inputs.append(Path(recipe))
        recipe = load_recipe(Path(recipe))
    if (source is None) != (out.suffix.lower() in RECIPE_SUFFIXES):
        raise EngagecutError(
            f"{out.name} needs an image or a video to grade. Name one, or write a .cube or .cdl."
            if source is None
            else f"{out.name} would hold the grade alone. Leave out the input, or write an image or a video."
        )
    if source is None:
        content, notes = recipe_file(recipe, out.suffix.lower())
        with output_file(out, inputs) as scratch:
            scratch.write_bytes(content)
        return notes
    if is_image(Path(source)):
        return _grade_image(recipe, Path(source), out, inputs, progress)
    return _grade_video(recipe, Path(source), out, inputs, progress)


def recipe_file(recipe: Recipe, suffix: str) -> tuple[bytes, list[str]]:
    """The content for one of `RECIPE_SUFFIXES`, and notes on what it cannot hold."""
    if suffix == ".cdl":
        return cdl_file(recipe)
    if suffix == ".cube":
        lost = beyond_luts(recipe)
        return cube_bytes(recipe), [f"A .cube cannot hold: {lost}. Left out."] if lost else []
    return recipe.text().encode(), []


def _grade_image(
    recipe: Recipe, source: Path, out: Path, inputs: list[Path], progress: Progress
) -> list[str]:
    with output_file(out, [source, *inputs]) as scratch:
        photo = load_image(source)
        progress(0.2, "Grading")
        save_image(scratch, render(recipe, photo.rgb), photo.alpha)
    flattened = photo.alpha is not None and out.suffix.lower() in (".jpg", ".jpeg", ".bmp")
    return [f"{out.suffix} cannot hold transparency, so the picture lies on white."] if flattened else []


def _grade_video(
    recipe: Recipe, source: Path, out: Path, inputs: list[Path], progress: Progress
) -> list[str]:
    # Imported here, so that grading an image does not wait for the video libraries.
    from engagecut.editors.grading.effect import build
    from engagecut.media.encode import even, rewrite_video
    from engagecut.media.probe import probe

    info = probe(source)
    video = info.require_video()
    effect = build(recipe.data(), even(video.width), even(video.height), video.frames)
    return rewrite_video(info, out, effect, progress, inputs=inputs)
