"""The styling agent: DDPG with a warm-up and a relabelled replay buffer (Guhan, 2025, algorithms 1 and 2)."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.context.scenes import REACH, STATE_SIZE, VIEW_SIZE, Scenes, well_exposed
from engagecut.progress import Progress

_KAPPA, _GAMMA, _TAU = 0.1, 0.8, 0.02
_EPISODES, _UPDATES, _BATCH, _NOISE = 32, 30, 128, 0.5


def _layers(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU(), nn.Linear(64, outputs)]


class Agent:
    def __init__(self, scenes: Scenes, rng: np.random.Generator) -> None:
        self._scenes, self._rng = scenes, rng
        self.actor = nn.Sequential(*_layers(STATE_SIZE, len(REACH)), nn.Tanh())
        self._critic = nn.Sequential(*_layers(STATE_SIZE + len(REACH), 1))
        self._live = nn.ModuleList([self.actor, self._critic])
        self._targets = deepcopy(self._live).requires_grad_(False)
        self._optimisers = [torch.optim.Adam(n.parameters(), 2e-3, fused=True) for n in self._live]
        self._score: Callable[[Pixels], Pixels] = lambda views: np.zeros(len(views), np.float32)
        self._buffer = [torch.empty(0, size) for size in (STATE_SIZE, len(REACH), STATE_SIZE, 1)]
        """States, actions, next states and rewards."""

    def relabel(self, score: Callable[[Pixels], Pixels]) -> None:
        """Adds a learnt score to the exposure guard, for what is stored too. Until then it is the warm-up."""
        self._score = score
        self._buffer[3] = self._rewards(self._buffer[0], self._buffer[2])

    def learn(self, rounds: int, progress: Progress) -> None:
        for done in range(rounds):
            progress(done / rounds, "Training the styling agent")
            self._explore()
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = 2e-3 * min(1, 2 * (1 - done / rounds))
            for _ in range(_UPDATES):
                self._update()

    def _rewards(self, states: torch.Tensor, following: torch.Tensor) -> torch.Tensor:
        before, after = (tensor[:, :VIEW_SIZE].numpy() for tensor in (states, following))
        guard = np.where(well_exposed(after), _KAPPA, -_KAPPA)
        return torch.from_numpy(guard + self._score(after) - self._score(before)).float()[:, None]

    @torch.no_grad()
    def _explore(self) -> None:
        drift = self._rng.normal(0, _NOISE / 2, (_EPISODES, len(REACH)))

        def noisy(states: Pixels) -> Pixels:
            return self.actor(torch.from_numpy(states)).numpy() + self._rng.normal(drift, _NOISE)

        states, actions, _ = self._scenes.pick(self._rng.integers(len(self._scenes), size=_EPISODES)).play(
            noisy
        )
        new = [torch.from_numpy(array).flatten(0, 1) for array in (states[:-1], actions, states[1:])]
        new.append(self._rewards(new[0], new[2]))
        self._buffer = [torch.cat(parts) for parts in zip(self._buffer, new, strict=True)]

    def _update(self) -> None:
        rows = torch.randint(len(self._buffer[0]), (_BATCH,))
        states, actions, following, rewards = (column[rows] for column in self._buffer)
        target_actor, target_critic = self._targets
        going_on = following[:, -1:] < 1
        wanted = rewards + _GAMMA * going_on * target_critic(
            torch.cat([following, target_actor(following)], 1)
        )
        self._descend(1, functional.smooth_l1_loss(self._critic(torch.cat([states, actions], 1)), wanted))
        chosen = self.actor(states)
        # The small cost of acting keeps a picture as it is wherever the reward does not care.
        self._descend(0, 0.03 * chosen.square().mean() - self._critic(torch.cat([states, chosen], 1)).mean())
        with torch.no_grad():
            for target, live in zip(self._targets.parameters(), self._live.parameters(), strict=True):
                target.lerp_(live, _TAU)

    def _descend(self, which: int, loss: torch.Tensor) -> None:
        self._optimisers[which].zero_grad()
        loss.backward(inputs=list(self._live[which].parameters()))
        self._optimisers[which].step()
