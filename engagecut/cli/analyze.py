"""`analyze`, `faces` and `frames`: measuring recordings and images."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import note, progress_bar
from engagecut.errors import EngagecutError
from engagecut.files import output_file, output_folder

app = typer.Typer()

Recording = Annotated[Path, typer.Argument(metavar="FILE", help="A video or audio recording.")]
ModelsFolder = Annotated[Path | None, typer.Option(help="A folder that holds a face pack's files.")]
PackName = Annotated[str | None, typer.Option(help="full, or lite: cheaper, with no gaze or expressions.")]
Device = Annotated[str | None, typer.Option(help="auto, cpu or gpu.")]


@app.command()
def analyze(
    file: Recording,
    out: Annotated[Path, typer.Option(help="The folder for seconds.csv and report.html.")],
    face: Annotated[int | None, typer.Option(help="The participant's number in `engagecut faces`.")] = None,
    participant: Annotated[
        str | None,
        typer.Option(help="Where their voice is: left, right, track:N, or all if nobody else is heard."),
    ] = None,
    affect: Annotated[bool, typer.Option(help="Also measure how expressive they are.")] = False,
    gaze: Annotated[bool, typer.Option(help="Let the eyes' direction count.")] = True,
    voice: Annotated[bool, typer.Option(help="Listen to the sound.")] = True,
    words: Annotated[bool, typer.Option(help="Transcribe on this computer, for word cues.")] = False,
    transcript: Annotated[bool, typer.Option(help="Put the words in the report. Implies --words.")] = False,
    fps: Annotated[float, typer.Option(help="The most pictures to look at in a second.")] = 15,
    estimator: Annotated[Path | None, typer.Option(help="A file from `engagecut train estimator`.")] = None,
    models: ModelsFolder = None,
    pack: PackName = None,
    device: Device = None,
) -> None:
    """Score each second of a recording, and write a report."""
    _travel_light()
    from engagecut.models.analysis import analyze_seconds, numbered_face
    from engagecut.models.table import seconds_rows
    from engagecut.records import Options
    from engagecut.reports.html import render_report
    from engagecut.reports.report import report_of
    from engagecut.settings import load_settings
    from engagecut.sheets import write_rows

    settings = load_settings(models=models, pack=pack, device=device, estimator=estimator)
    options = Options(affect=affect, gaze=gaze, voice=voice, words=words or transcript)
    with output_folder(out, [file], ["seconds.csv", "report.html"]) as folder, progress_bar() as progress:
        pick = numbered_face(file, settings, face)
        analysis = analyze_seconds(file, settings, options, pick, participant, progress, fps)
        with (folder / "seconds.csv").open("w", encoding="utf-8", newline="") as stream:
            write_rows(*seconds_rows(analysis.seconds), stream)
        report = report_of(analysis.seconds, file.name, analysis.notes, analysis.words if transcript else ())
        (folder / "report.html").write_text(render_report(report), encoding="utf-8", errors="replace")
    for text in analysis.notes:
        note(text)
    print(out / "seconds.csv", out / "report.html", sep="\n")


@app.command()
def faces(
    file: Recording,
    out: Annotated[Path, typer.Option(help="The image to write, such as faces.jpg.")],
    models: ModelsFolder = None,
    pack: PackName = None,
    device: Device = None,
) -> None:
    """Show the faces in a recording with their numbers, for `analyze --face`."""
    from engagecut.media.images import save_image
    from engagecut.media.probe import probe
    from engagecut.models.survey import portrait_sheet, survey_faces
    from engagecut.settings import load_settings

    probe(file).require_video()
    candidates = survey_faces(file, load_settings(models=models, pack=pack, device=device))
    if not candidates:
        raise EngagecutError(f"No face was found in {file.name}. A face must fill 4% of the picture's width.")
    with output_file(out, [file]) as scratch:
        save_image(scratch, portrait_sheet(candidates))
    print(out)


@app.command()
def frames(
    paths: Annotated[list[Path], typer.Argument(help="Videos, images, or folders of images.")],
    csv: Annotated[Path, typer.Option(help="The table to write.")],
    models: ModelsFolder = None,
    pack: PackName = None,
    device: Device = None,
) -> None:
    """Measure pose, cues and attention on every video frame or image."""
    _travel_light()
    from engagecut.models.frames import COLUMNS, frame_rows, list_files
    from engagecut.settings import load_settings
    from engagecut.sheets import write_rows

    settings, files = load_settings(models=models, pack=pack, device=device), list_files(paths)
    with (
        output_file(csv, files) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as stream,
        progress_bar() as progress,
    ):
        write_rows(COLUMNS, frame_rows(files, settings, progress), stream)
    print(csv)


def _travel_light() -> None:
    """Before numpy loads. On a short clip, starting and ending the process is most of the time."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No matrix here is large, and idle threads spin.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]  # Its converter is not used.
    atexit.register(gc.freeze)  # Spares a last collection, of memory that is about to go anyway.
