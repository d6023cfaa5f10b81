"""The `restyle` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from engagecut.cli.console import note, progress_bar
from engagecut.errors import EngagecutError

app = typer.Typer()


def _seconds(text: str) -> float:
    minutes, _, seconds = text.rpartition(":")
    try:
        return 60 * int(minutes or 0) + float(seconds)
    except ValueError:
        raise typer.BadParameter("Write the time from the cut's start as 68.5 or 1:08.5.") from None


@app.command()
def restyle(
    image: Annotated[Path, typer.Argument(help="A picture, or with --at a folder that `suggest` wrote.")],
    attribute: Annotated[
        str,
        typer.Option(
            "--for", metavar="ATTRIBUTE", help='A phrase such as "scary" or "calm", or "memorable".'
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="For the variants, sheet.jpg and scores.json.")],
    at: Annotated[
        float | None,
        typer.Option(
            metavar="[M:]SECONDS",
            parser=_seconds,
            help="Restyle the shot that shows at this time, for `export`.",
        ),
    ] = None,
    ratings: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Learn the attribute from columns `file` and `rating`.")
    ] = None,
    count: Annotated[int | None, typer.Option(help="How many variants, up to 30; 10 by default.")] = None,
    strength: Annotated[
        float | None, typer.Option(help="From 0 to 1. By default it is searched too.")
    ] = None,
    sampler: Literal["langevin", "metropolis", "hamiltonian"] = "langevin",
    evaluations: Annotated[int | None, typer.Option(help="Styles to try, from 128; 640 by default.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other variants.")] = 0,
    weights: Annotated[Path | None, typer.Option(help="A folder that `train restyle` wrote.")] = None,
) -> None:
    """Restyle a picture or a shot towards an attribute: memorable, scary, or any other."""
    import shlex

    if image.is_dir() != (at is not None):
        raise EngagecutError(
            "Name a picture, or else a folder that `suggest` wrote and a time in it with --at."
        )
    options = {
        "count": count,
        "strength": strength,
        "sampler": sampler,
        "evaluations": evaluations,
        "seed": seed,
    }
    with progress_bar() as progress:
        shared = {"ratings": ratings, "weights": weights, "progress": progress, **options}
        if at is None:
            from engagecut.editors.restyle.api import restyle

            result, added = restyle(image, attribute, out, **shared), []  # type: ignore[arg-type,var-annotated]
        else:
            from engagecut.editors.restyle.shot import restyle_shot

            result, added = restyle_shot(image, at, attribute, out, **shared)  # type: ignore[arg-type]
    for variant in result.variants:
        print(f"{out / variant.file}  {result.verdict(variant)}")
    for text in result.notes:
        note(text)
    note(f"Compare them in {out / 'sheet.jpg'}")
    if added:
        note(
            f"The shot at {added[0].timecode} now has the suggestions {', '.join(each.id for each in added)}."
        )
        note(f"Next: engagecut export {shlex.quote(str(image))} --accept {added[0].id} --to recut.mp4")
