"""`engagecut send`."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import note, progress_bar

app = typer.Typer()


@app.command()
def send(
    video: Annotated[Path, typer.Argument(help="A video or audio file.")],
    to: Annotated[str, typer.Option(help="A session's join link.")],
) -> None:
    """Play a file into a session over WebRTC. Sending it agrees to the session's consent text."""
    import asyncio

    from engagecut.ingest.send import send_file

    with progress_bar() as progress:
        sent_s = asyncio.run(send_file(video, to, progress, note))
    print(f"Sent {sent_s:.1f} s of {video.name}.")
