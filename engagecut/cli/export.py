"""`engagecut export`: accepted suggestions as a timeline or a video."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import note, progress_bar

app = typer.Typer()


@app.command("export")
def export(
    folder: Annotated[Path, typer.Argument(help="The folder that `suggest` wrote.")],
    accept: Annotated[str, typer.Option(metavar="all|none|ID,ID", help="The suggestions to apply.")],
    to: Annotated[Path, typer.Option(help="A .otio, .edl, .xml (Premiere), .fcpxml or .mp4 file.")],
    subtitles: Annotated[
        list[Path] | None, typer.Option(help="An .srt or .vtt file to retime. Repeatable.")
    ] = None,
    source: Annotated[Path | None, typer.Option(help="Where the video is now, if it has been moved.")] = None,
    media_path: Annotated[
        str | None, typer.Option(help="The video's path on the machine that will open the timeline.")
    ] = None,
) -> None:
    """Write the cut with accepted suggestions as a timeline or a video."""
    from engagecut.editors.export.project import export

    with progress_bar() as progress:
        done = export(
            folder,
            accept,
            to,
            subtitles=subtitles or (),
            source=source,
            media_path=media_path,
            progress=progress,
        )
    for text in done.notes:
        note(text)
    print(*(done.path, *done.side_files), sep="\n")
