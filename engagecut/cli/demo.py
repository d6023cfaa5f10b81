"""`engagecut demo`."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import note, progress_bar
from engagecut.errors import EngagecutError

app = typer.Typer()


@app.command()
def demo(
    port: Annotated[int | None, typer.Option(help="8501 unless given; 0 takes a free one.")] = None,
    data_dir: Annotated[
        Path | None, typer.Option(help="An empty folder to keep it in. Without one, nothing is kept.")
    ] = None,
) -> None:
    """Serve sample calls, a screening and its suggestions. It needs no camera: the people are simulated."""
    if data_dir and data_dir.is_dir() and any(data_dir.iterdir()):
        raise EngagecutError(
            f"{data_dir} is not empty, and samples are kept apart from real data. "
            "Name an empty folder. To open an earlier demo again, give its folder to `engagecut serve`."
        )
    import tempfile

    from engagecut.demo.samples import add_samples
    from engagecut.server.run import run_server
    from engagecut.settings import Settings, load_settings

    def prepare(settings: Settings) -> None:
        with progress_bar() as progress:
            add_samples(settings, progress)
        note("The samples are under Sessions and Screenings. Every person in them is simulated.")

    with tempfile.TemporaryDirectory(prefix="engagecut-demo-") as scratch:
        settings = load_settings(port=port, data_dir=data_dir or Path(scratch))
        # A configured database or broker holds real people, and the demo touches neither.
        run_server(settings.model_copy(update={"database_url": None, "kafka": None}), prepare=prepare)
