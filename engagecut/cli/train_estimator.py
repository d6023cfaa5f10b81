"""`engagecut train estimator`."""

from pathlib import Path
from typing import Annotated

import typer

from engagecut.cli.console import note, progress_bar

app = typer.Typer()


@app.command("estimator")
def estimator(
    labels: Annotated[
        Path,
        typer.Argument(
            help="A CSV with person, label and either clip or cue columns; or DAiSEE's or EngageNet's folder."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The estimator. Its card is written beside it.")] = Path(
        "estimator.onnx"
    ),
    affect: Annotated[bool, typer.Option(help="Measure affect in the clips too.")] = False,
    words: Annotated[bool, typer.Option(help="Transcribe the clips, for word cues.")] = False,
    participant: Annotated[
        str | None, typer.Option(help="Where the clips hold their voice, as for analyze.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="How often to repeat the judging.")] = 1,
    label_share: Annotated[float, typer.Option(help="Judge with only this share of the labels.")] = 1.0,
    pack: Annotated[str | None, typer.Option(help="The face models: full or lite.")] = None,
    models: Annotated[Path | None, typer.Option(help="A folder with the face models.")] = None,
) -> None:
    """Learn the score from your own labels, and judge it on held-out people."""
    from engagecut.models.learned.card import METHODS
    from engagecut.models.learned.train import train_estimator
    from engagecut.records import Options
    from engagecut.settings import load_settings

    settings, options = load_settings(pack=pack, models=models), Options(affect=affect, words=words)
    with progress_bar() as progress:
        card = train_estimator(
            labels,
            out,
            settings,
            options,
            participant=participant,
            seeds=seeds,
            label_share=label_share,
            progress=progress,
        )
    print(f"RMSE on held-out people ({card.people} in {card.folds} folds), with 95% intervals:")
    for method, rmse in card.rmse.items():
        print(f"  {METHODS[method]:<36}{rmse:.3g}")
    print(card.verdict)
    for text in (*card.notes, f"Wrote {out} and {out.with_suffix('.md')}. Run it with --estimator {out}."):
        note(text)
