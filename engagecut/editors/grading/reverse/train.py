"""Trains the reverse-design network, and judges it on pictures that it never saw."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from engagecut.editors.grading.reverse.examples import Examples, make_examples
from engagecut.editors.grading.reverse.features import text_features
from engagecut.editors.grading.reverse.guess import OWNERS
from engagecut.editors.grading.reverse.network import TwoStreams
from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.media.images import is_image
from engagecut.models.export import export_onnx
from engagecut.progress import Progress, silent, span

_BATCH = 256


def f1_score(found: np.ndarray, true: np.ndarray) -> float:
    """Over all pairs of an example and an operation."""
    return float(2 * (found * true).sum() / (found.sum() + true.sum()))


def train_reverse(
    folder: Path, out: Path, edits: int = 90_000, epochs: int = 24, progress: Progress = silent
) -> dict[str, float]:
    """Every tenth picture is held out. Returns the operation F1 there, beside two baselines."""
    pictures = sorted(path for path in folder.rglob("*") if is_image(path))
    if len(pictures) < 2:
        raise EngagecutError(f"{folder} needs at least two pictures: one to learn from and one to judge on.")
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    with output_file(out, pictures) as scratch:
        learnt_from = [path for number, path in enumerate(pictures) if number % 10]
        train = make_examples(learnt_from, edits, rng, span(progress, 0, 0.45))
        test = make_examples(pictures[::10], max(1, edits // 30), rng, span(progress, 0.45, 0.5))
        network = _fit(train, epochs, span(progress, 0.5, 1))
        features = torch.cat([torch.from_numpy(test.pairs), _words(test)], dim=1)
        export_onnx(network, features[:2], scratch)
    with torch.no_grad():
        found = network(features)[0].numpy() > 0
    inputs, held_out = (np.column_stack([e.pairs, np.ones(len(e.pairs))]) for e in (train, test))
    linear = held_out @ np.linalg.lstsq(inputs, train.present)[0] > 0.3
    return {
        "network": f1_score(found, test.present),
        "linear model": f1_score(linear, test.present),
        "every operation": f1_score(np.ones_like(found), test.present),
    }


def _words(examples: Examples) -> torch.Tensor:
    return torch.from_numpy(np.array([text_features(text).astype(np.float16) for text in examples.texts]))


def _fit(examples: Examples, epochs: int, progress: Progress) -> TwoStreams:
    pairs, present, strengths = map(torch.from_numpy, (examples.pairs, examples.present, examples.strengths))
    words = _words(examples)
    network = TwoStreams(pairs)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    steps = epochs * -(-len(pairs) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.15)
    shares = torch.from_numpy(np.bincount(OWNERS)[OWNERS] ** -0.5).float()
    for epoch in range(epochs):
        progress(epoch / epochs, "Training")
        for rows in torch.randperm(len(pairs)).split(_BATCH):
            # Dropping words keeps the network from learning a sentence's picture by heart.
            text = (
                words[rows].float() * (torch.rand(len(rows), 1) < 0.8) * (torch.rand(words.shape[1]) < 0.85)
            )
            logits, outputs, asked = network(torch.cat([pairs[rows], text], dim=1))
            misses = functional.smooth_l1_loss(outputs, strengths[rows], reduction="none", beta=0.1)
            described = text.amax(dim=1, keepdim=True)
            loss = (
                functional.binary_cross_entropy_with_logits(logits, present[rows])
                + 3 * (misses * present[rows][:, OWNERS] * shares).mean()
                + 0.5 * functional.binary_cross_entropy_with_logits(asked, present[rows], described)
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return network.eval()
