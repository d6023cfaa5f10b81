"""`engagecut grade`: recover a look, apply it, or fit a picture to its context."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import note, progress_bar
from engagecut.errors import EngagecutError

app = typer.Typer()
grade = typer.Typer(help="Recover, apply and choose colour grades.", no_args_is_help=True)
app.add_typer(grade, name="grade")


@grade.command()
def reverse(
    source: Annotated[Path, typer.Argument(help="The picture before the edit.")],
    edited: Annotated[Path, typer.Argument(help="The same picture after it; may be resized or cropped.")],
    out: Annotated[Path, typer.Option(help="The recipe to write (.json).")],
    text: Annotated[str, typer.Option(help="What was done, in English words.")] = "",
    unexplained: Annotated[
        Path | None, typer.Option(help="An image that marks what is not explained.")
    ] = None,
    weights: Annotated[Path | None, typer.Option(help="A network from `train reverse`.")] = None,
) -> None:
    """Find the operations that turned SOURCE into EDITED."""
    from engagecut.editors.grading.reverse.design import reverse_grade

    recovery = reverse_grade(source, edited, text, out=out, unexplained=unexplained, weights=weights)
    print(recovery.recipe)
    print(recovery)
    for path in filter(None, (out, unexplained)):
        note(f"Saved as {path}")


@grade.command()
def apply(
    recipe: Annotated[Path, typer.Argument(help="A recipe (.json).")],
    out: Annotated[Path, typer.Option(help="An image or a video; with no input, a .cube or .cdl.")],
    source: Annotated[Path | None, typer.Argument(metavar="[INPUT]", help="An image or a video.")] = None,
) -> None:
    """Grade an image or a video, or export the recipe as a LUT or a CDL."""
    from engagecut.editors.grading.apply import apply_grade

    with progress_bar() as progress:
        notes = apply_grade(recipe, source, out=out, progress=progress)
    for line in notes:
        note(line)
    note(f"Saved as {out}")


@grade.command()
def context(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="An image, or a clip of one shot.")],
    out: Annotated[Path, typer.Option(help="An image, a video, a recipe (.json), a .cube or a .cdl.")],
    neighbours: Annotated[list[Path] | None, typer.Argument(help="The shots or images around it.")] = None,
    background: Annotated[str | None, typer.Option(help="The page's colour, as in CSS.")] = None,
    text_colour: Annotated[str | None, typer.Option("--text-colour", "--text-color")] = None,
    font: Annotated[str, typer.Option(help="A font's name or family.")] = "sans-serif",
    user: Annotated[str | None, typer.Option(help="Use the taste that this dashboard user taught.")] = None,
    taste: Annotated[Path | None, typer.Option(help="Use a folder from `train context --out`.")] = None,
    data_dir: Annotated[Path | None, typer.Option(help="The server's data, for --user.")] = None,
) -> None:
    """Grade INPUT to suit a page, or the neighbouring shots."""
    from engagecut.editors.grading.context.style import context_grade

    if taste and not (taste / "taste.json").is_file():
        raise EngagecutError(f"{taste} holds no taste. Make one with `engagecut train context --out`.")
    if user:
        from engagecut.editors.grading.context.library import library_of
        from engagecut.settings import load_settings

        taste = library_of(load_settings(data_dir=data_dir), user).folder
    with progress_bar() as progress:
        styling = context_grade(
            source, neighbours or (), background=background, text_colour=text_colour, font=font, taste=taste,
            out=out, progress=progress,
        )  # fmt: skip
    print(styling.recipe)
    for line in styling.notes:
        note(line)
    note(f"Saved as {out}")
