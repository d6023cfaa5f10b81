"""BAE and ABAE: samples the prior's noise, and the strength, in proportion to the gain that they promise."""

import torch
from torch import Tensor

from engagecut.editors.restyle.networks import LATENT
from engagecut.editors.restyle.request import Sampler, Search
from engagecut.editors.restyle.samplers import EVALUATIONS_A_MOVE, sample
from engagecut.editors.restyle.scene import Trials
from engagecut.progress import Progress, silent

CHAINS = 16
SHARPNESS = 8.0
"""The paper's lambda, for a gain counted in deviations of the first draws' gains."""
HARM_COST = 30.0
STEPS: dict[Sampler, float] = {"langevin": 0.5, "metropolis": 0.3, "hamiltonian": 0.3}


def search(trials: Trials, options: Search, progress: Progress = silent) -> None:
    """Adds at most `options.evaluations` to the trials."""
    prior, generator = trials.scene.networks.prior, torch.Generator().manual_seed(options.seed)

    def run(points: Tensor) -> tuple[Tensor, Tensor]:
        progress(len(trials) / options.evaluations, "Searching styles")
        strengths = (0.5 + 0.25 * points[:, -1]).clamp(0, 1)
        if options.strength is not None:
            strengths = torch.full_like(strengths, options.strength)
        return trials.run(prior(points[:, :-1]), strengths)

    # The chains are short, so they start from the best of some plain draws.
    batches = max(1, options.evaluations // CHAINS // 5)
    draws = torch.randn(batches * CHAINS, LATENT + 1, generator=generator).to(prior.centre)
    gains, harms = map(torch.cat, zip(*map(run, draws.split(CHAINS)), strict=True))
    spread = gains.std() + 1e-9

    def worth(gains: Tensor, harms: Tensor) -> Tensor:
        return gains / spread - HARM_COST * harms

    def log_density(points: Tensor) -> Tensor:
        return SHARPNESS * worth(*run(points)) - points.square().sum(1) / 2

    start = draws[worth(gains, harms).topk(CHAINS).indices]
    chains = sample(log_density, start, options.sampler, STEPS[options.sampler], generator)
    for _ in range((options.evaluations // CHAINS - batches - 1) // EVALUATIONS_A_MOVE[options.sampler]):
        next(chains)
