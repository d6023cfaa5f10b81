"""`engagecut doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.errors import EngagecutError

app = typer.Typer()


@app.command()
def doctor(data_dir: Annotated[Path | None, typer.Option(help="The server's data folder.")] = None) -> None:
    """Check what a server with these settings would need, and say what to mend."""
    from engagecut.server.doctor import CHECKS
    from engagecut.settings import load_settings

    settings, failed = load_settings(data_dir=data_dir), []
    for name, check in CHECKS.items():
        try:
            print(f"ok      {name}: {check(settings)}", flush=True)
        except EngagecutError as error:
            print(f"FAILED  {name}: {error}", flush=True)
            failed.append(name)
    if failed:
        raise EngagecutError(f"Mend what failed above: {', '.join(failed)}.")
