"""The two-stream multitask network of TAME-RD (Guhan, 2025, chapter 4).

Only that chapter's abstract was at hand, so this is a reading of it. We depart in the picture stream, which
reads regression statistics and not pixels, and in the text stream, a bag of words learnt from scratch.
"""

import torch
from torch import Tensor, nn

from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.reverse.features import TEXT_SIZE
from engagecut.editors.grading.reverse.guess import UNITS


def text_stream(width: int = 32) -> nn.Module:
    return nn.Sequential(nn.Linear(TEXT_SIZE, width), nn.Dropout(0.1), nn.SiLU())


class TwoStreams(nn.Module):
    """From pair and text features, side by side, to operation logits, strengths and the text's logits."""

    def __init__(self, example_pairs: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", example_pairs.mean(dim=0))
        self.register_buffer("spread", example_pairs.std(dim=0) + 1e-3)
        self.pair = nn.Sequential(
            nn.Linear(example_pairs.shape[1], 256), nn.SiLU(), nn.Linear(256, 160), nn.SiLU()
        )
        self.text = text_stream()
        self.joint = nn.Sequential(nn.Linear(192, 192), nn.SiLU())
        self.present = nn.Linear(192, len(OPERATIONS))
        self.strengths = nn.Linear(192, len(UNITS))
        self.asked = nn.Linear(32, len(OPERATIONS))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pair = self.pair(((features[:, :-TEXT_SIZE] - self.centre) / self.spread).clamp(-6, 6))
        text = self.text(features[:, -TEXT_SIZE:])
        streams = torch.cat([pair, text], dim=1)
        joint = streams + self.joint(streams)
        return self.present(joint), self.strengths(joint), self.asked(text)
