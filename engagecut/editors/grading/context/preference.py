"""The preference network: a Bradley-Terry model of choices (Guhan, 2025, equations 3.9 and 3.10).

A step's reward is the change of its score, so a trajectory's rewards add up to the score of the picture that
the person saw. It is an ensemble, whose disagreement picks the next question, and it allows for slips.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.context.harmonise import harmonise
from engagecut.editors.grading.context.scenes import PICTURE_SIZE, VIEW_SIZE, Scenes
from engagecut.editors.grading.context.surroundings import CONTEXT_SIZE
from engagecut.editors.grading.context.taste import SLIPS, Choice

MEMBERS = 10
_HIDDEN = 8
_MAIN = 3  # Brightness, contrast and hue: each may have a best value, which the context may shift.
_PRIOR = {"direct": 1.0, "crossed": 0.4, "inner": 0.5, "outer": 0.7}


class Preference(nn.Module):
    """Wide and deep: a few hundred choices can fix the wide terms; a small hidden layer takes the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Parameter(torch.zeros(PICTURE_SIZE + _MAIN, MEMBERS))
        self.crossed = nn.Parameter(torch.zeros(_MAIN * CONTEXT_SIZE, MEMBERS))
        self.inner = nn.Parameter(0.2 * torch.randn(VIEW_SIZE, MEMBERS * _HIDDEN))
        self.outer = nn.Parameter(torch.zeros(MEMBERS, _HIDDEN))

    def forward(self, views: Tensor) -> Tensor:
        picture, context = views[:, :PICTURE_SIZE], views[:, PICTURE_SIZE:]
        main = picture[:, :_MAIN]
        wide = torch.cat([picture, main * main], dim=1) @ self.direct
        crossed = (main[:, :, None] * context[:, None]).flatten(1) @ self.crossed
        deep = (torch.tanh(views @ self.inner).reshape(-1, MEMBERS, _HIDDEN) * self.outer).sum(dim=2)
        return wide + crossed + deep

    def scores(self, views: Pixels) -> Pixels:
        with torch.no_grad():
            return self(torch.from_numpy(views)).numpy()


def fit_preference(pictures: Mapping[str, Pixels], choices: Sequence[Choice]) -> tuple[Preference, float]:
    """Each member leaves out its own share of the choices. Also returns the agreement on those."""
    asked = [(pictures[question.picture], question.around) for question, _ in choices]
    scenes = Scenes.of([(pixels, around, harmonise(pixels, around)) for pixels, around in asked])
    liked, other = (
        torch.from_numpy(scenes.view(np.array([q.settings[chosen ^ side] for q, chosen in choices])))
        for side in (0, 1)
    )
    held_out = torch.arange(len(choices))[:, None] % MEMBERS == torch.arange(MEMBERS)
    torch.manual_seed(len(choices))
    network = Preference()
    optimiser = torch.optim.Adam(network.parameters(), 0.05, fused=True)
    for step in range(250):
        margins = network(liked) - network(other)
        slips = SLIPS * min(1, step / 60)  # The plain loss first: it has no flat region to get lost in.
        odds = slips + (1 - 2 * slips) * torch.sigmoid(margins)
        loss = -(torch.log(odds + 1e-6) * ~held_out).sum()
        for name, weights in network.named_parameters():
            # Heavy tails: most of a context is irrelevant to any one person, and a little matters a lot.
            loss = loss + torch.log1p((weights / _PRIOR[name]) ** 2).sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return network, float((margins[held_out] > 0).float().mean())
