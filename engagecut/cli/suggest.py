"""The `suggest` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer.core import TyperCommand

from engagecut.cli.console import note, progress_bar

app = typer.Typer()
_LISTS = ("--audience", "--subtitles")
_NOT_VIDEO = ("", ".csv", ".tsv", ".xlsx", ".txt", ".srt", ".vtt")


class _ListOptions(TyperCommand):
    """Lets one option take several files, which is what a shell makes of `--audience *.csv`."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        spread: list[str] = []
        option = ""
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
            elif option in _LISTS and spread[-1] != option and Path(argument).suffix.lower() in _NOT_VIDEO:
                spread.append(option)
            spread.append(argument)
        return super().parse_args(ctx, spread)


@app.command(cls=_ListOptions)
def suggest(
    video: Annotated[Path, typer.Argument(help="The cut that the audience watched.")],
    audience: Annotated[
        list[Path],
        typer.Option(
            metavar="CSV...",
            help="Viewers' seconds.csv files, a folder of them, or a YouTube Studio retention export.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write suggestions.json.")],
    subtitles: Annotated[
        list[Path] | None, typer.Option(metavar="FILE...", help="SRT or VTT files for `export` to retime.")
    ] = None,
) -> None:
    """Suggest edits from an audience's reaction, each with its evidence."""
    import shlex

    from engagecut.editors.suggest import suggest as find
    from engagecut.editors.thumbnails import FOLDER, thumbnails_of

    with progress_bar() as progress:
        found = find(video, audience, out, subtitles or (), progress)
    for each in found:
        print(f"{each.rank}. {each.id}  at {each.timecode}")
        needs = each.evidence.get("requires")
        for line in (f"Goes with {needs}." if needs else each.evidence["summary"], each.cause, each.action):
            print(f"   {line}")
    for text in found.notes:
        note(text)
    print(f"{len(found)} suggestion{'' if len(found) == 1 else 's'} in {out / 'suggestions.json'}")
    if thumbnails_of(found):
        note(f"Stills of the moments that held the audience are in {out / FOLDER}, for `engagecut restyle`.")
    if found:
        note(f"Next: engagecut export {shlex.quote(str(out))} --accept {found[0].id} --to recut.mp4")
