"""Metropolis-Hastings, Langevin and Hamiltonian sampling, for a batch of chains.

They are one integrator: Langevin is a single leapfrog step, and a random walk is one without the gradient.
"""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from engagecut.editors.restyle.request import Sampler

LogDensity = Callable[[Tensor], Tensor]
"""Takes chains x dimensions, and gives each chain's log density up to a constant."""

EVALUATIONS_A_MOVE: dict[Sampler, int] = {"langevin": 1, "metropolis": 1, "hamiltonian": 4}
_SHRINK = 0.7
_MEMORY = 0.9


def sample(
    log_density: LogDensity,
    start: Tensor,
    sampler: Sampler,
    step: float,
    generator: torch.Generator,
    adapt: bool = True,
) -> Iterator[Tensor]:
    """The chains' states after each move, without end.

    With `adapt`, as in the paper, each dimension is scaled by its recent gradients as Adam would, and a
    chain's step shrinks at a rejection and returns at an acceptance. That finds modes sooner, but the
    chains no longer draw from exactly this density.
    """

    def evaluate(points: Tensor) -> tuple[Tensor, Tensor]:
        if sampler == "metropolis":
            with torch.no_grad():
                return log_density(points), torch.zeros_like(points)
        with torch.enable_grad():
            points = points.detach().requires_grad_()
            heights = log_density(points)
            return heights.detach(), torch.autograd.grad(heights.sum(), points)[0]

    here = start
    height, slope = evaluate(here)
    steps, squares = torch.full_like(here[:, :1], step), slope**2
    while True:
        stride = steps * (1 + squares) ** -0.25 if adapt else steps
        push = torch.randn(here.shape, generator=generator).to(here)
        there, momentum, new_slope = here, push, slope
        for _ in range(EVALUATIONS_A_MOVE[sampler]):
            momentum = momentum + stride * new_slope / 2
            there = there + stride * momentum
            new_height, new_slope = evaluate(there)
            momentum = momentum + stride * new_slope / 2
        odds = new_height - height + (push**2 - momentum**2).sum(1) / 2
        taken = torch.rand(len(here), generator=generator).to(here).log() < odds
        height = torch.where(taken, new_height, height)
        here, slope = (torch.where(taken[:, None], *pair) for pair in ((there, here), (new_slope, slope)))
        if adapt:
            steps = torch.where(taken[:, None], step, steps * _SHRINK)
            squares = _MEMORY * squares + (1 - _MEMORY) * slope**2
        yield here
