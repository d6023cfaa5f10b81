"""`engagecut train reverse` and `engagecut train context`."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import progress_bar

app = typer.Typer()


@app.command()
def reverse(
    pictures: Annotated[Path, typer.Argument(help="A folder of pictures to generate edits of.")],
    out: Annotated[Path, typer.Option(help="The .onnx file to write, for `grade reverse --weights`.")],
    edits: Annotated[int, typer.Option(min=100, max=1_000_000, help="How many edits to generate.")] = 90_000,
    epochs: Annotated[int, typer.Option(min=1)] = 24,
) -> None:
    """Train the network that makes reverse design's first guess."""
    from engagecut.errors import require_extra

    require_extra("learn", "torch", "Training")
    from engagecut.editors.grading.reverse.train import train_reverse

    with progress_bar() as progress:
        scores = train_reverse(pictures, out, edits, epochs, progress)
    print("Operation F1 on generated edits of held-out pictures:")
    for name, score in scores.items():
        print(f"  {name:16} {score:.3f}")


@app.command()
def context(
    user: Annotated[str, typer.Option(help="The dashboard user whose choices to learn from.")],
    out: Annotated[Path | None, typer.Option(help="A folder for `grade context --taste`.")] = None,
    data_dir: Annotated[Path | None, typer.Option(help="The server's data.")] = None,
) -> None:
    """Learn a user's taste in styling from their choices, as the dashboard does in the background."""
    from engagecut.editors.grading.context.library import library_of
    from engagecut.settings import load_settings

    with progress_bar() as progress:
        report = library_of(load_settings(data_dir=data_dir), user).train(progress, out)
    print(report)
