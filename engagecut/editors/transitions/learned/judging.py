"""Judges a trained model on held-out videos, beside class frequency, a Markov chain and the default."""

from itertools import pairwise
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import rankdata

from engagecut.editors.transitions import rules
from engagecut.editors.transitions.catalog import NAMES
from engagecut.editors.transitions.ends import join_between
from engagecut.editors.transitions.learned.corpus import Video
from engagecut.editors.transitions.learned.model import Model
from engagecut.editors.transitions.learned.networks import START, clip_features, windows
from engagecut.editors.transitions.learned.training import labels_of
from engagecut.editors.transitions.style import Style, measure_style
from engagecut.records import Record

Scores = NDArray[np.floating]
"""Joins by transitions; higher is better."""


class Recall(Record):
    at_1: float
    at_5: float
    mean_rank: float


class Likeness(Record):
    """The cosine between a sequence's mean embedding and the style's, averaged over videos."""

    plain: float
    steered: float
    swapped: float
    overlap_plain: float
    """The share of choices that the style's own weights account for: a check without embeddings."""
    overlap_swapped: float


def recalls(model: Model, training: list[Video], held_out: list[Video]) -> dict[str, Recall]:
    """The model and the Markov chain are told the true transitions before each join, and no style."""
    follows = np.zeros((START + 1, len(NAMES)))
    for video in training:
        for before, after in pairwise([START, *labels_of(video)]):
            follows[before, after] += 1
    frequency = follows.sum(0)
    markov = follows + frequency / frequency.sum()
    style = measure_style([video.joins for video in training])
    methods = {
        "model": lambda video: _model_scores(model, video),
        "frequency": lambda video: np.tile(frequency, (len(video.joins), 1)),
        "markov": lambda video: markov[[START, *labels_of(video)[:-1]]],
        "default": lambda video: _default_scores(style, video),
    }
    truth = [label for video in held_out for label in labels_of(video)]
    return {name: _recall(np.vstack([score(v) for v in held_out]), truth) for name, score in methods.items()}


def likenesses(model: Model, videos: list[Video], styles: dict[str, Style]) -> dict[str, Likeness]:
    def picks(target: torch.Tensor | None, swap: bool) -> list[list[int]]:
        return [[NAMES.index(row[0]) for row in model.rank(video.readings, target, swap)] for video in videos]

    plain, found = picks(None, False), {}
    for name, style in styles.items():
        target = model.style_embedding(name, style)
        steered = picks(target, False)
        swapped = [model.swap_neighbours(each, target) for each in steered]
        found[name] = Likeness(
            plain=fmean(model.likeness(each, target) for each in plain),
            steered=fmean(model.likeness(each, target) for each in steered),
            swapped=fmean(model.likeness(each, target) for each in swapped),
            overlap_plain=_overlap(plain, style),
            overlap_swapped=_overlap(swapped, style),
        )
    return found


def _overlap(picks: list[list[int]], style: Style) -> float:
    counts = np.bincount(np.concatenate(picks), minlength=len(NAMES))
    return float(np.minimum(counts / counts.sum(), style.shares).sum())


def _recall(scores: Scores, truth: list[int]) -> Recall:
    ranks = rankdata(-scores, "ordinal", axis=1)[np.arange(len(truth)), truth]
    return Recall(at_1=np.mean(ranks == 1), at_5=np.mean(ranks <= 5), mean_rank=ranks.mean())


def _model_scores(model: Model, video: Video) -> Scores:
    clips, chain = clip_features(video.readings)[None], torch.tensor([[START, *labels_of(video)]])
    network = model.network
    with torch.no_grad():
        parts = [
            network.decode(network.encode(clips[:, w]), chain[:, w][:, :-1]) for w in windows(clips.shape[1])
        ]
        return network.logits(torch.cat(parts, 1))[0].numpy()


def _default_scores(style: Style, video: Video) -> Scores:
    rankings = rules.rank([join_between(*pair) for pair in pairwise(video.readings)], style)
    return np.array([[-ranking.index(name) for name in NAMES] for ranking in rankings], float)
