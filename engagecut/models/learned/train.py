"""Trains an estimator on users' labels, and writes it with its model card."""

from pathlib import Path

from engagecut.errors import EngagecutError, require_extra
from engagecut.files import output_file
from engagecut.models.export import export_onnx
from engagecut.models.learned.card import METADATA_KEY, Card, render_card
from engagecut.models.learned.examples import Examples
from engagecut.models.learned.features import standardise
from engagecut.models.learned.labels import read_examples
from engagecut.progress import Progress, silent, span
from engagecut.records import Options
from engagecut.settings import Settings, load_settings


def train_estimator(
    labels: str | Path,
    out: str | Path,
    settings: Settings | None = None,
    options: Options | None = None,
    *,
    participant: str | None = None,
    seeds: int = 1,
    label_share: float = 1.0,
    progress: Progress = silent,
) -> Card:
    """Writes `out`, and the card beside it as Markdown. `label_share` hides labels while judging only."""
    labels, out = Path(labels), Path(out)
    if out.suffix != ".onnx":
        raise EngagecutError(f"An estimator is an ONNX file. Name it {out.stem}.onnx.")
    if seeds < 1 or not 0 < label_share <= 1:
        raise EngagecutError("Give at least one seed, and a share of the labels above 0 and up to 1.")
    require_extra("learn", "torch", "Training an estimator")
    # Cues and the baseline come from the transparent estimator, whichever one is in use.
    settings = (settings or load_settings()).model_copy(update={"estimator": None})
    with output_file(out, [labels]) as path:
        examples = read_examples(labels, settings, options or Options(), participant, span(progress, 0, 0.5))
        from engagecut.models.learned.judge import judge

        card = judge(examples, seeds, label_share, span(progress, 0.5, 0.95))
        progress(0.95, "Fitting the winner on everybody")
        _export(examples, card, path)
        path.with_suffix(".md").write_text(render_card(card), encoding="utf-8")
    return card


def _export(examples: Examples, card: Card, path: Path) -> None:
    import torch

    from engagecut.models.learned.judge import fit

    inputs = standardise(card.features, examples.values)
    network = fit(card.method, examples.names, inputs, examples.unit_labels, 0)
    export_onnx(network, torch.tensor(inputs[:1]), path, **{METADATA_KEY: card.model_dump_json()})
