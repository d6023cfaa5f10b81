"""The model card: what an estimator file reads, and how well it did on people that it had not seen."""

from typing import Literal

from engagecut.models.learned.features import WINDOW_S, Feature, Modality
from engagecut.records import Record

METADATA_KEY = "engagecut"
METHODS = {
    "mean": "The mean label",
    "transparent": "The transparent score",
    "ridge": "Ridge regression",
    "twin": "The network without the GAN losses",
    "gan": "The semi-supervised GAN",
}
BASELINES = ("mean", "transparent")


class Figure(Record):
    """With a 95% interval, from resampling people."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


class Ablation(Record):
    modalities: tuple[Modality, ...]
    rmse: Figure


class Card(Record):
    version: Literal[1] = 1
    method: str
    features: tuple[Feature, ...]
    cues_from: str = ""
    """The pack and options that measured the cues, where known."""
    label_low: float
    label_high: float
    people: int
    labelled: int
    unlabelled: int
    label_share: float
    folds: int
    seeds: int
    rmse: dict[str, Figure]
    gan_gain: Figure
    """How much lower the GAN's RMSE is than its twin's, as a share."""
    baseline: str
    baseline_gain: Figure
    """The same for the method in the file, against the better baseline."""
    ablations: tuple[Ablation, ...]
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        ours, baseline = self.rmse[self.method].value, self.rmse[self.baseline].value
        compared = f"{METHODS[self.baseline].lower()} (RMSE {ours:.3g} against {baseline:.3g})"
        if ours >= baseline:
            return f"No learned model beat {compared}. Keep the default score, or label more people."
        # Intervals from a handful of people are too narrow.
        sure = self.baseline_gain.low > (0 if self.people >= 10 else 0.1)
        doubt = "" if sure else " That lead may be chance: label more people before you rely on it."
        return f"{METHODS[self.method]} did best, ahead of {compared}.{doubt}"


def render_card(card: Card) -> str:
    """As Markdown."""
    results = "\n".join(
        f"| {METHODS[name]}{' (in this file)' * (name == card.method)} | {rmse:.3g} |"
        for name, rmse in card.rmse.items()
    )
    ablations = "\n".join(f"| {' + '.join(each.modalities)} | {each.rmse:.3g} |" for each in card.ablations)
    measured = f"They were measured by `{card.cues_from}`." if card.cues_from else ""
    share = f"Each judged model saw {card.label_share:.0%} of its people's labels." * (card.label_share < 1)
    return f"""# Model card: a learned engagement estimator

{card.verdict}

## Data
{card.labelled} labelled and {card.unlabelled} unlabelled examples. {card.people} people have labels.
Labels run from {card.label_low:g} to {card.label_high:g}, which become scores of 0 and 1.
{" ".join(card.notes)}

It reads the means over {WINDOW_S} s of: {", ".join(f"`{feature.name}`" for feature in card.features)}.
{measured}

## Error on held-out people
{card.folds} folds by person, {card.seeds} seed(s), on the labels' scale. Intervals are 95%, over people.
{share}

| Method | RMSE |
|---|---|
{results}

The model in this file lowered the better baseline's RMSE by {card.baseline_gain:.1%}.
The GAN losses lowered the network's RMSE by {card.gan_gain:.1%}.

## By modality
The same models, given only some of their cues. These errors become each second's `uncertainty`.

| Cues given | RMSE |
|---|---|
{ablations}

## Limits
The file holds the best learned method, fitted again on everybody. The same folds chose it and judged it,
so its error is a little optimistic. It repeats its raters' judgements and biases, and says nothing about
people, cameras or settings unlike those in its data. It is not a diagnosis.
"""
