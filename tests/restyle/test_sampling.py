from itertools import islice

import pytest
import torch

from engagecut.editors.restyle.networks import Prior
from engagecut.editors.restyle.samplers import sample
from engagecut.editors.restyle.training.prior import judge_prior, train_prior
from engagecut.progress import silent

MEAN, DEVIATION = torch.tensor([2.0, -1.0, 0.5]), torch.tensor([0.5, 1.0, 1.5])


def normal(points):
    return -(((points - MEAN) / DEVIATION) ** 2).sum(1) / 2


def states(log_density, sampler, step, moves, adapt, seed=0):
    chains = sample(
        log_density, torch.zeros(256, 3), sampler, step, torch.Generator().manual_seed(seed), adapt
    )
    return torch.stack(list(islice(chains, moves)))


# Steps this long would overstate the narrowest variance by half or more, were it not for the rejections.
@pytest.mark.parametrize(("sampler", "step"), [("langevin", 0.8), ("metropolis", 1.0), ("hamiltonian", 0.6)])
def test_a_sampler_recovers_a_known_mean_and_variance(sampler, step):
    draws = states(normal, sampler, step, 400, adapt=False)[150:].flatten(0, 1)
    assert draws.mean(0).tolist() == pytest.approx(MEAN.tolist(), abs=0.05)
    assert draws.var(0).tolist() == pytest.approx((DEVIATION**2).tolist(), rel=0.06)


@pytest.mark.parametrize("sampler", ["langevin", "hamiltonian"])
def test_adaptation_reaches_a_mode_that_a_fixed_step_keeps_overshooting(sampler):
    def sharp(points):
        return 200 * normal(points)

    fixed, adapted = (normal(states(sharp, sampler, 0.5, 40, adapt)[-1]).mean() for adapt in (False, True))
    assert fixed < -5
    assert adapted > -0.5


def test_a_seed_decides_the_chains():
    first, again, other = (states(normal, "langevin", 0.5, 5, True, seed) for seed in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_the_prior_covers_curved_styles_better_than_a_diagonal_gaussian():
    torch.manual_seed(0)
    mixing = torch.randn(2, 12)
    seen, held_out = (torch.sin(torch.randn(count, 2) @ mixing) for count in (2000, 300))
    prior = Prior(12)
    train_prior(prior, seen, 250, 64, silent)
    coverage = judge_prior(prior, seen, held_out)
    assert coverage["prior"] > coverage["diagonal Gaussian"] + 0.1
