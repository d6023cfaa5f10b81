"""`engagecut train restyle`."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import progress_bar

app = typer.Typer()


@app.command()
def restyle(
    paintings: Annotated[Path, typer.Argument(help="A folder of pictures whose styles to learn.")],
    films: Annotated[list[Path], typer.Argument(help="Videos whose frames to practise on.")],
    out: Annotated[Path, typer.Option(help="The folder to write, for `restyle --weights`.")],
    steps: Annotated[int, typer.Option(min=1, max=100_000, help="For each of the two networks.")] = 2000,
    batch: Annotated[int, typer.Option(min=4, max=256)] = 16,
) -> None:
    """Train restyling's networks. It uses a GPU where there is one."""
    from engagecut.errors import require_extra

    require_extra("learn", "torch", "Training")
    from engagecut.editors.restyle.training.run import train_restyle
    from engagecut.settings import load_settings

    with progress_bar() as progress:
        measures = train_restyle(
            paintings, films, out, load_settings().device != "cpu", steps, batch, progress
        )
    for measure, values in measures.items():
        print(f"{measure}, on held-out paintings:")
        for name, value in values.items():
            print(f"  {name:30} {value:.3f}")
