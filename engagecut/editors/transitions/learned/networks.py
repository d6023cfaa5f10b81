"""The networks of V-Trans4Style (Guhan et al.), sized for a CPU.

The paper encodes each clip with a pretrained video network. We give the encoder measurements of each
clip's two ends instead, so that it trains in a minute on one editor's timelines.
"""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from engagecut.editors.transitions.catalog import NAMES
from engagecut.editors.transitions.ends import End, Reading, join_between

MAX_CLIPS = 8
TRANSITION_FRAMES = 6
EMBEDDING = 32
WIDTH = 64
FEATURES = 22
START = len(NAMES)
"""Stands for the transition before a video's first."""


def clip_features(readings: Sequence[Reading]) -> Tensor:
    """Clips by `FEATURES`."""

    def of_end(end: End) -> list[float]:
        lab = end.lab((12, 8)) / 100
        return [*lab.mean(0), lab[:, 0].std(), *astuple(end.motion), end.speech]

    rows = []
    for before, reading in zip([readings[0], *readings], readings, strict=False):
        join = join_between(before, reading)
        across = [join.same_picture, join.same_colours, join.brightness[1] - join.brightness[0]]
        rows.append([*of_end(reading.head), *of_end(reading.tail), np.log(reading.length_s), *across])
    return torch.tensor(np.array(rows, np.float32))


class Embedder(nn.Module):
    """Tells the transition and the style from a transition's frames. Its last layer is the embedding."""

    def __init__(self, styles: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after in ((2 * TRANSITION_FRAMES + 2, 24), (24, 32), (32, 48)):
            layers += [nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU()]
        self.body = nn.Sequential(*layers, nn.Flatten(), nn.LazyLinear(EMBEDDING))
        self.transition = nn.Linear(EMBEDDING, len(NAMES))
        self.style = nn.Linear(EMBEDDING, max(1, styles))

    def forward(self, frames: Tensor) -> Tensor:
        """Takes grey uint8 frames, with one of each clip around the transition's own."""
        pictures = frames.float() / 128
        inner, first, last = pictures[:, 1:-1], pictures[:, :1], pictures[:, -1:]
        # Where each frame still equals one of the clips says more than what the clips show.
        tones = [inner.mean(1, keepdim=True) - (first + last) / 2, (first - last).abs()]
        return normalize(self.body(torch.cat([(inner - first).abs(), (inner - last).abs(), *tones], 1)))


class Recommender(nn.Module):
    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        self.register_buffer("embeddings", embeddings)
        self.register_buffer("centre", torch.zeros(FEATURES))
        self.register_buffer("spread", torch.ones(FEATURES))
        self.place = nn.Parameter(0.02 * torch.randn(MAX_CLIPS, WIDTH))
        self.read_clip, self.rebuild_clip = nn.Linear(FEATURES, WIDTH), nn.Linear(WIDTH, FEATURES)
        self.read_previous, self.read_join = nn.Embedding(START + 1, WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        layer = {"d_model": WIDTH, "nhead": 4, "dim_feedforward": 2 * WIDTH, "batch_first": True}
        self.encoder = nn.TransformerEncoder(
            nn.TransformerEncoderLayer(**layer), 2, enable_nested_tensor=False
        )
        self.decoder = nn.TransformerDecoder(nn.TransformerDecoderLayer(**layer), 2)
        self.embed, self.classify = nn.Linear(WIDTH, EMBEDDING), nn.Linear(EMBEDDING, len(NAMES))

    def scaled(self, clips: Tensor) -> Tensor:
        return ((clips - self.centre) / self.spread).clamp(-5, 5)

    def encode(self, clips: Tensor, padding: Tensor | None = None) -> Tensor:
        """The latent z, with one row for each clip."""
        tokens = self.read_clip(self.scaled(clips)) + self.place[: clips.shape[1]]
        return self.encoder(tokens, src_key_padding_mask=padding)

    def decode(self, latent: Tensor, previous: Tensor, padding: Tensor | None = None) -> Tensor:
        """An embedding for each join so far, from the clips and the transitions before it."""
        count = previous.shape[1]
        joins = self.read_join(torch.cat([latent[:, :count], latent[:, 1 : count + 1]], -1))
        tokens = self.read_previous(previous) + joins + self.place[:count]
        later = torch.ones(count, count, dtype=torch.bool).triu(1)
        return normalize(
            self.embed(self.decoder(tokens, latent, later, memory_key_padding_mask=padding)), dim=-1
        )

    def logits(self, embedded: Tensor) -> Tensor:
        return 8 * self.classify(embedded)

    def clip_error(self, latent: Tensor, clips: Tensor) -> Tensor:
        """The L1 error of each clip as rebuilt from z."""
        return (self.rebuild_clip(latent) - self.scaled(clips)).abs().mean(-1)


def windows(clips: int) -> list[slice]:
    """Runs of clips that the encoder can take. Each starts on the last clip of the one before."""
    return [slice(start, min(clips, start + MAX_CLIPS)) for start in range(0, clips - 1, MAX_CLIPS - 1)]
