"""`engagecut transitions` and `engagecut styles`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import note, progress_bar
from engagecut.errors import EngagecutError

app = typer.Typer()
styles = typer.Typer(help="List and add production styles for transitions.", no_args_is_help=True)
app.add_typer(styles, name="styles")


@app.command("transitions")
def transitions(
    clips: Annotated[list[Path], typer.Argument(help="Videos, photos or timelines, in order.")],
    style: Annotated[
        str, typer.Option(help="vlog, influencer, nature, slideshow, anime, one of yours, or a .json file.")
    ] = "vlog",
    out: Annotated[Path | None, typer.Option(help=".json, .otio, .edl, .xml, .fcpxml or .mp4.")] = None,
    shots: Annotated[bool, typer.Option("--shots", help="Split each video at its cuts.")] = False,
    choose: Annotated[
        list[str] | None,
        typer.Option(metavar="JOIN=NAME", help="Fix one join, as in 2=black_fade. Repeatable."),
    ] = None,
    still_seconds: Annotated[float, typer.Option(help="How long a photo shows.")] = 4,
    media: Annotated[Path | None, typer.Option(help="The folder that holds a timeline's media.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model from `train transitions`.")] = None,
    rules: Annotated[bool, typer.Option("--rules", help="Ignore the model that you trained.")] = False,
) -> None:
    """Recommend a transition for each join, and render it or write a timeline."""
    from engagecut.editors.transitions import api

    with progress_bar() as progress:
        choices = api.transitions(
            clips,
            style,
            out,
            shots=shots,
            choose=dict(map(_fixed_join, choose or [])),
            still_s=still_seconds,
            media=media,
            model=model or not rules,
            progress=progress,
            notify=note,
        )
    for choice in choices:
        length = f", {choice.frames} frames" if choice.frames else ""
        others = " or ".join(option.transition for option in choice.alternatives)
        print(f"{choice.join}. {choice.outgoing} to {choice.incoming}: {choice.transition}{length}")
        print(f"   {choice.reason} Or try {others}.")


def _fixed_join(text: str) -> tuple[int, str]:
    if not (match := re.fullmatch(r"(\d{1,9})=(.+)", text)):
        raise EngagecutError(f"--choose takes a join's number and a transition, as in 2=mix, not {text!r}.")
    return int(match[1]), match[2]


@styles.command("list")
def list_styles() -> None:
    """Show the built-in styles and your own."""
    from engagecut.editors.transitions.places import styles_folder
    from engagecut.editors.transitions.style import read_style, style_files
    from engagecut.settings import load_settings

    for name, path in style_files(styles_folder(load_settings())).items():
        print(f"{name:12} {read_style(path).description}")


@styles.command("add")
def add(
    name: str,
    files: Annotated[list[Path], typer.Argument(help="A style's .json, or timelines to measure it from.")],
) -> None:
    """Add a style from its file, or measure it from OTIO, EDL or XML timelines (no media needed)."""
    from engagecut.editors.transitions.places import styles_folder
    from engagecut.editors.transitions.style import save_style, style_from
    from engagecut.settings import load_settings

    style = style_from(files)
    path = save_style(style, name, styles_folder(load_settings()))
    print(style.model_dump_json(indent=2))
    note(f"Saved as {path}")
