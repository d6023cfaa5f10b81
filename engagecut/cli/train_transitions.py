"""`engagecut train transitions`."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import note, progress_bar
from engagecut.errors import EngagecutError, require_extra

app = typer.Typer()


@app.command("transitions")
def train_transitions(
    source: Annotated[
        Path, typer.Argument(help="A folder of OTIO, EDL or XML timelines, or AutoTransition's annotations.")
    ],
    media: Annotated[Path | None, typer.Option(help="The folder that holds the media.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Write the model here. Without it, a winning model becomes your default."),
    ] = None,
    steps: Annotated[int, typer.Option(min=30, help="Batches of 32 runs of clips.")] = 900,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Learn which transitions an editor chooses."""
    require_extra("learn", "torch", "Training a transitions model")
    if out and out.suffix != ".pt":
        raise EngagecutError(f"{out.name} is not a model's name. End it in .pt.")

    from engagecut.editors.transitions.learned.run import train
    from engagecut.editors.transitions.places import model_file, styles_folder
    from engagecut.settings import load_settings

    settings = load_settings()
    with progress_bar() as progress:
        model, report = train(source, styles_folder(settings), media, steps, seed, progress)
    print(report.table())
    for text in report.notes:
        note(text)
    if out:
        model.save(out)
        note(f"Wrote {out}. Use it with `engagecut transitions --model`.")
    elif report.beats_baselines:
        model.save(model_file(settings))
        note(f"It beat every baseline, and is now your default: {model_file(settings)}. Delete it to undo.")
    else:
        note("It did not beat every baseline, so nothing has changed. Add timelines, or keep it with --out.")
