"""Fits each method, and judges it on people whom it never saw, not even without their labels."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV

from engagecut.models.learned.card import BASELINES, Ablation, Card, Figure
from engagecut.models.learned.examples import Examples
from engagecut.models.learned.features import Modality, Table, describe_features, modality_of, standardise
from engagecut.models.learned.gan import linear_network, predict, rescale, train_network
from engagecut.progress import Progress, silent

LEARNED = ("ridge", "twin", "gan")
MAX_FOLDS = 5


def fit(method: str, names: tuple[str, ...], inputs: NDArray[np.float32], labels: Table, seed: int) -> Any:
    """A torch module from standardised cues to labels. NaN labels are unknown."""
    known = ~np.isnan(labels)
    centre, spread = float(labels[known].mean()), float(labels[known].std())
    targets = (labels - centre) / (spread or 1)
    if method == "ridge":
        ridge = RidgeCV(np.logspace(-1, 4, 11)).fit(inputs[known].astype(float), targets[known])
        network = linear_network(ridge.coef_, ridge.intercept_)
    else:
        network = train_network(inputs, targets, list(map(modality_of, names)), seed, gan=method == "gan")
    rescale(network, spread, centre)
    return network


def judge(examples: Examples, seeds: int = 1, label_share: float = 1.0, progress: Progress = silent) -> Card:
    """Cross-validation by person. Each seed deals the people and hides the labels anew."""
    names, labels = examples.names, examples.unit_labels
    modalities = [modality_of(name) for name in names]
    present = sorted(set(modalities))
    subsets = [given for size in range(len(present), 0, -1) for given in combinations(present, size)]
    guesses: dict[tuple[str, tuple[Modality, ...]], Table] = defaultdict(
        lambda: np.zeros((seeds, len(labels)))
    )
    folds = min(MAX_FOLDS, len(examples.labelled_people))
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        for fold, held_out in enumerate(_folds(examples, folds, random)):
            progress((seed * folds + fold) / (seeds * folds), "Judging on held-out people")
            train = ~held_out
            shown = hide_labels(examples.items[train], labels[train], label_share, random)
            features = describe_features(names, examples.values[train])
            inputs = standardise(features, examples.values)
            guesses["mean", subsets[0]][seed, held_out] = np.nanmean(shown)
            if not np.isnan(examples.scores).all():
                calibrated = _calibrate(examples.scores[train], shown, examples.scores[held_out])
                guesses["transparent", subsets[0]][seed, held_out] = calibrated
            for method in LEARNED:
                network = fit(method, names, inputs[train], shown, seed)
                for given in subsets:
                    withheld = inputs[held_out] * np.isin(modalities, given)
                    guesses[method, given][seed, held_out] = predict(network, withheld)

    errors = {key: _resampled_rmse(examples, each) for key, each in guesses.items()}
    overall = {method: rmse for (method, given), rmse in errors.items() if given == subsets[0]}
    winner = min(LEARNED, key=lambda method: overall[method][0])
    baseline = min((name for name in BASELINES if name in overall), key=lambda name: overall[name][0])
    labelled = len(np.unique(examples.items[~np.isnan(labels)]))
    return Card(
        method=winner,
        features=tuple(describe_features(names, examples.values)),
        cues_from=examples.cues_from,
        notes=examples.notes,
        label_low=np.nanmin(examples.labels),
        label_high=np.nanmax(examples.labels),
        people=len(examples.labelled_people),
        labelled=labelled,
        unlabelled=len(np.unique(examples.items)) - labelled,
        label_share=label_share,
        folds=folds,
        seeds=seeds,
        rmse={method: figure(rmse) for method, rmse in overall.items()},
        gan_gain=figure(1 - overall["gan"] / (overall["twin"] + 1e-12)),
        baseline=baseline,
        baseline_gain=figure(1 - overall[winner] / (overall[baseline] + 1e-12)),
        ablations=tuple(Ablation(modalities=given, rmse=figure(errors[winner, given])) for given in subsets),
    )


def hide_labels(items: NDArray[np.intp], labels: Table, share: float, random: np.random.Generator) -> Table:
    """Keeps the labels of a share of the clips, and of two at least."""
    labelled = np.unique(items[~np.isnan(labels)])
    kept = random.permutation(labelled)[: max(round(share * len(labelled)), 2)]
    return np.where(np.isin(items, kept), labels, np.nan)


def figure(resampled: Table) -> Figure:
    """From the observed value followed by its resamples."""
    low, high = np.percentile(resampled[1:], [2.5, 97.5])
    return Figure(value=resampled[0], low=low, high=high)


def _folds(examples: Examples, count: int, random: np.random.Generator) -> Iterator[NDArray[np.bool_]]:
    dealt = random.permutation(examples.labelled_people)
    return (np.isin(examples.people, dealt[fold::count]) for fold in range(count))


def _calibrate(scores: Table, labels: Table, new_scores: Table) -> Table:
    """The transparent score gets a fitted line too, or it would lose for its scale alone."""
    both = ~np.isnan(scores + labels)
    if not both.any():
        return np.full(len(new_scores), np.nanmean(labels))
    centred = scores[both] - scores[both].mean()
    slope = max(centred @ labels[both], 0) / (centred @ centred + 1e-9)
    return labels[both].mean() + slope * np.nan_to_num(new_scores - scores[both].mean())


def _resampled_rmse(examples: Examples, guesses: Table) -> Table:
    """A clip's guess is the mean of its windows'. Every method gets the same resamples, so they pair up."""
    known = ~np.isnan(examples.labels)
    _, first, item = np.unique(examples.items[known], return_index=True, return_inverse=True)
    misses = guesses[:, known].clip(0, 1) - examples.unit_labels[known]
    squared = np.mean([(np.bincount(item, miss) / np.bincount(item)) ** 2 for miss in misses], axis=0)
    _, person = np.unique(examples.people[known][first], return_inverse=True)
    sums, counts = np.bincount(person, squared), np.bincount(person)
    random, everyone = np.random.default_rng(0), np.arange(len(sums))
    draws = (random.choice(everyone, len(everyone)) if draw else everyone for draw in range(1001))
    return np.sqrt([sums[draw].sum() / counts[draw].sum() for draw in draws]) * np.ptp(examples.labels[known])
