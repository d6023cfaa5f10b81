"""Trains the embeddings from transitions' frames, and then the recommender against them."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np
import torch
from av import VideoFrame
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, triplet_margin_loss
from torch.nn.utils.rnn import pad_sequence

from engagecut.editors.transitions.catalog import CUT, NAMES
from engagecut.editors.transitions.effect import build
from engagecut.editors.transitions.ends import THUMBNAIL
from engagecut.editors.transitions.learned.corpus import Video
from engagecut.editors.transitions.learned.model import Model
from engagecut.editors.transitions.learned.networks import (
    START,
    TRANSITION_FRAMES,
    Embedder,
    Recommender,
    clip_features,
    windows,
)
from engagecut.media.planes import planes_of
from engagecut.progress import Progress, span

MARGIN = 0.5
MOST_JOINS = 1500
"""The most of the corpus's own joins that the embeddings learn from."""
IGNORED = -100


def labels_of(video: Video) -> list[int]:
    return [NAMES.index(name) for name, _ in video.joins]


def train_model(videos: list[Video], steps: int, seed: int, progress: Progress) -> Model:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    embeddings, styles = _train_embeddings(videos, steps // 3, random, span(progress, 0, 0.35))
    return Model(_train_recommender(videos, embeddings, steps, span(progress, 0.35, 1)), styles)


def _draw(video: Video, at: int, name: str) -> NDArray[np.uint8]:
    """A join's frames with this transition, between one frame of each clip."""
    a, b = (
        VideoFrame.from_ndarray(end.thumbnail, "rgb24").reformat(format="yuv420p")
        for end in (video.readings[at].tail, video.readings[at + 1].head)
    )
    if name == CUT:
        inner = [a if 2 * number < TRANSITION_FRAMES else b for number in range(TRANSITION_FRAMES)]
    else:
        blend = build(name, *THUMBNAIL, TRANSITION_FRAMES)
        inner = [blend(a, b, number) for number in range(TRANSITION_FRAMES)]
    return np.array([planes_of(frame)[0] for frame in (a, *inner, b)])


def _train_embeddings(
    videos: list[Video], steps: int, random: np.random.Generator, progress: Progress
) -> tuple[Tensor, dict[str, Tensor]]:
    """Each transition's and each style's embedding is the mean over its examples."""
    styles = sorted({video.style for video in videos if video.style})
    joins = [(video, at) for video in videos for at in range(len(video.joins))]
    examples = []
    for video, at in (joins[index] for index in random.permutation(len(joins))[: min(MOST_JOINS, 5 * steps)]):
        name = video.joins[at][0]
        frames = video.frames[at] if video.frames else _draw(video, at, name)
        examples.append((frames, NAMES.index(name), styles.index(video.style) if video.style else IGNORED))
    # We draw every transition too, so that a style may name one that the corpus lacks.
    for label in list(range(len(NAMES))) * (2 + steps // 12):
        examples.append((_draw(*joins[random.integers(len(joins))], NAMES[label]), label, IGNORED))
    pictures, labels, style_labels = (
        torch.tensor(np.array(column)) for column in zip(*examples, strict=True)
    )
    network = Embedder(len(styles))
    network(pictures[:2])  # Sizes the lazy layer.

    def loss(rows: Tensor) -> Tensor:
        embedded = 8 * network(pictures[rows])
        style_loss = cross_entropy(network.style(embedded), style_labels[rows], reduction="none").mean()
        return cross_entropy(network.transition(embedded), labels[rows]) + style_loss

    _fit(network, loss, torch.arange(len(labels)), steps, progress)
    with torch.no_grad():
        embedded = torch.cat([network(batch) for batch in pictures.split(256)])

    def mean(rows: Tensor) -> Tensor:
        return normalize(embedded[rows].mean(0), dim=0)

    transitions = torch.stack([mean(labels == label) for label in range(len(NAMES))])
    return transitions, {name: mean(style_labels == n) for n, name in enumerate(styles) if n in style_labels}


def _train_recommender(
    videos: list[Video], embeddings: Tensor, steps: int, progress: Progress
) -> Recommender:
    runs, owners = [], list[int]()
    for number, video in enumerate(videos):
        features, chain = clip_features(video.readings), torch.tensor([START, *labels_of(video)])
        runs += [(features[window], chain[window]) for window in windows(len(features))]
        owners += [number] * (len(runs) - len(owners))
    clips = pad_sequence([features for features, _ in runs], batch_first=True)
    chains = pad_sequence([chain for _, chain in runs], batch_first=True, padding_value=IGNORED)
    padding = chains == IGNORED
    network = Recommender(embeddings)
    network.centre, network.spread = clips[~padding].mean(0), clips[~padding].std(0).clamp(min=0.05)

    def loss(rows: Tensor) -> Tensor:
        latent, real = network.encode(clips[rows], padding[rows]), ~padding[rows]
        embedded = network.decode(latent, chains[rows, :-1].clamp(min=0), padding[rows])[real[:, 1:]]
        labels = chains[rows, 1:][real[:, 1:]]
        others = (labels + torch.randint_like(labels, 1, len(NAMES))) % len(NAMES)
        return (
            cross_entropy(network.logits(embedded), labels)
            + triplet_margin_loss(embedded, embeddings[labels], embeddings[others], MARGIN)
            + network.clip_error(latent, clips[rows])[real].mean()
        )

    # Every eighth training video decides when to stop, since a few timelines are soon learned by heart.
    checking = torch.tensor(owners) % 8 == 1
    _fit(network, loss, (~checking).nonzero()[:, 0], steps, progress, checking.nonzero()[:512, 0])
    return network


def _fit(
    network: nn.Module,
    loss: Callable[[Tensor], Tensor],
    rows: Tensor,
    steps: int,
    progress: Progress,
    check_rows: Tensor | None = None,
) -> None:
    """With `check_rows`, it keeps the weights that did best on them."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.15)
    best, weights = float("inf"), network.state_dict()
    for step in range(1, steps + 1):
        network.train()
        optimiser.zero_grad()
        loss(rows[torch.randint(len(rows), (32,))]).backward()
        optimiser.step()
        schedule.step()
        network.eval()
        if check_rows is not None and (step % 25 == 0 or step == steps):
            with torch.no_grad():
                if (error := float(loss(check_rows))) < best:
                    best, weights = error, deepcopy(network.state_dict())
        progress(step / steps, "Training")
    network.load_state_dict(weights)
