"""`engagecut camera`: read a camera's move, carry it over, and compare two."""

import re
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from engagecut.cli.console import note, progress_bar
from engagecut.errors import EngagecutError

app = typer.Typer()
group = typer.Typer(help="Carry a reference's camera move over to a still or a shot.", no_args_is_help=True)
app.add_typer(group, name="camera")

Reference = Annotated[str, Argument(help="A video, a saved move (.json) or a preset (see `camera presets`).")]
Start = Annotated[float, Option(help="Use the first moving shot from this second of the reference.")]
End = Annotated[float | None, Option(help="Stop reading the reference at this second.")]


@group.command()
def mimic(
    reference: Reference,
    target: Annotated[Path, Argument(help="A still image or a video shot.")],
    out: Annotated[Path, Option(help="The video to write: .mp4, .mov or .mkv.")],
    seconds: Annotated[float | None, Option(help="The move's length. [default: the reference's]")] = None,
    strength: Annotated[float, Option(help="1 is the move as it was, 0.5 half of it.")] = 1.0,
    shake: Annotated[bool, Option(help="Keep or drop handheld shake.")] = True,
    size: Annotated[str | None, Option(help="The result's size, such as 1080x1920.")] = None,
    fps: Annotated[str | None, Option(help="A still's rate, such as 25 or 30000/1001.")] = None,
    max_enlargement: Annotated[float, Option(help="Past this, the move is softened.")] = 2.0,
    faces: Annotated[bool, Option(help="Keep faces in view with headroom.")] = True,
    depth: Annotated[Path | None, Option(help="The target's depth map in grey, near things light.")] = None,
    white_is_far: Annotated[
        bool, Option("--white-is-far", help="The depth map has near things dark.")
    ] = False,
    start: Start = 0.0,
    end: End = None,
    models: Annotated[Path | None, Option(help="A folder that holds the face models.")] = None,
) -> None:
    """Put the reference's camera move on a still or a shot."""
    from engagecut.editors.camera.mimic import mimic_camera
    from engagecut.settings import load_settings

    with progress_bar() as progress:
        result = mimic_camera(
            reference,
            target,
            out,
            seconds=seconds,
            strength=strength,
            shake=shake,
            size=None if size is None else _size(size),
            fps=None if fps is None else _rate(fps),
            max_enlargement=max_enlargement,
            keep_faces=faces,
            depth=depth,
            white_is_far=white_is_far,
            start_s=start,
            end_s=end,
            settings=load_settings(models=models),
            progress=progress,
        )
    for text in result.notes:
        note(text)
    print(result.path)


@group.command()
def read(
    reference: Reference,
    out: Annotated[Path | None, Option(help="Save the move for reuse, as .json.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the move, as .svg.")] = None,
    start: Start = 0.0,
    end: End = None,
    fov: Annotated[float | None, Option(help="The lens's horizontal field of view in degrees.")] = None,
    vertical_fov: Annotated[float | None, Option(help="Only for a picture that was squeezed.")] = None,
) -> None:
    """Describe a video's camera move in words, and save or plot it."""
    from engagecut.editors.camera.move import save_move
    from engagecut.editors.camera.plot import save_plot
    from engagecut.editors.camera.read import read_camera_move
    from engagecut.editors.camera.words import summary
    from engagecut.files import output_file

    for path, suffix in ((out, ".json"), (plot, ".svg")):
        if path and path.suffix.lower() != suffix:
            raise EngagecutError(f"End the name {path.name} with {suffix}.")
    with progress_bar() as progress, ExitStack() as outputs:
        move = read_camera_move(
            reference, start_s=start, end_s=end, fov_deg=fov, vertical_fov_deg=vertical_fov, progress=progress
        )
        for path, save in ((out, save_move), (plot, save_plot)):
            if path:
                save(move, outputs.enter_context(output_file(path, [Path(reference)])))
    for text in move.notes:
        note(text)
    print(summary(move))


@group.command()
def score(a: Reference, b: Reference) -> None:
    """Print how far two camera moves differ, in percent of the frame's width. 0 is the same move."""
    from engagecut.editors.camera.read import read_camera_move
    from engagecut.editors.camera.score import camera_score
    from engagecut.progress import span

    with progress_bar() as progress:
        first = read_camera_move(a, allow_still=True, progress=span(progress, 0, 0.5))
        second = read_camera_move(b, allow_still=True, progress=span(progress, 0.5, 1))
    for text in (*first.notes, *second.notes):
        note(text)
    print(f"{camera_score(first, second):.3f}")
    note("That is how far the two moves differ, in percent of the frame's width. 0 is the same move.")


@group.command()
def presets() -> None:
    """List the ready-made moves. Each can stand where a reference does."""
    from engagecut.editors.camera.presets import PRESETS, preset
    from engagecut.editors.camera.words import describe

    for name in PRESETS:
        print(f"{name:10} {describe(preset(name))}")


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,5})\s*[x×]\s*(\d{1,5})", text.lower())):
        raise EngagecutError("Give --size as width and height, such as 1920x1080.")
    return int(match[1]), int(match[2])


def _rate(text: str) -> Fraction:
    if not re.fullmatch(r"\d{1,6}(\.\d{1,6}|/[1-9]\d{0,5})?", text):
        raise EngagecutError("Give --fps as a number or a fraction, such as 25 or 30000/1001.")
    return {
        "23.976": Fraction(24000, 1001),
        "29.97": Fraction(30000, 1001),
        "59.94": Fraction(60000, 1001),
    }.get(text, Fraction(text))
