"""Learns the distribution of styles with a WGAN-GP (Gulrajani et al. 2017)."""

import torch
from torch import Tensor, nn
from torch.optim import swa_utils

from engagecut.editors.restyle.networks import LATENT, Prior
from engagecut.progress import Progress

_CRITIC_STEPS = 3
_NEIGHBOURS = 5


def train_prior(prior: Prior, styles: Tensor, steps: int, batch: int, progress: Progress) -> None:
    prior.centre, prior.spread = styles.mean(0), styles.std(0) + 1e-4
    real_ones, width = (styles - prior.centre) / prior.spread, styles.shape[1]
    critic = nn.Sequential(
        nn.Linear(width, 256), nn.LeakyReLU(0.2), nn.Linear(256, 128), nn.LeakyReLU(0.2), nn.Linear(128, 1)
    ).to(styles)
    forging, judging = (
        torch.optim.Adam(each.parameters(), 1e-3, (0.5, 0.9), fused=True) for each in (prior, critic)
    )
    # The two networks circle their balance, so the generator's running average is nearer than its last state.
    average = swa_utils.AveragedModel(
        prior, multi_avg_fn=swa_utils.get_ema_multi_avg_fn(1 - min(1, 10 / steps))
    )

    def forged() -> Tensor:
        return prior.generator(torch.randn(batch, LATENT, device=styles.device))

    for step in range(steps):
        progress(step / steps, "Training the prior")
        for optimiser in (forging, judging):
            optimiser.param_groups[0]["lr"] = 1e-3 * (1 - step / steps)
        for _ in range(_CRITIC_STEPS):
            real, fake = (
                real_ones[torch.randint(len(styles), (batch,), device=styles.device)],
                forged().detach(),
            )
            between = torch.lerp(real, fake, torch.rand_like(real[:, :1])).requires_grad_()
            (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
            judging.zero_grad()
            (
                critic(fake).mean() - critic(real).mean() + 10 * (slope.norm(dim=1) - 1).square().mean()
            ).backward()
            judging.step()
        forging.zero_grad()
        (-critic(forged()).mean()).backward()
        forging.step()
        average.update_parameters(prior)
    prior.load_state_dict(average.module.state_dict())
    prior.eval().requires_grad_(False)


def judge_prior(prior: Prior, styles: Tensor, held_out: Tensor) -> dict[str, float]:
    """Coverage (Naeem et al. 2020): the share of held-out styles with a sample among their nearest five."""
    count, standard = len(held_out), (styles - prior.centre) / prior.spread
    variances, axes = torch.linalg.eigh(standard.T.cov())
    samples = {
        "prior": prior.generator(torch.randn(count, LATENT, device=styles.device)),
        "diagonal Gaussian": torch.randn_like(held_out),
        "full Gaussian": (torch.randn_like(held_out) * variances.relu().sqrt()) @ axes.T,
        "the styles learnt from": standard[torch.randperm(len(styles))[:count]],
    }
    wanted = (held_out - prior.centre) / prior.spread
    radii = torch.cdist(wanted, wanted).kthvalue(_NEIGHBOURS + 1).values
    return {
        name: float((torch.cdist(wanted, each).amin(1) < radii).float().mean())
        for name, each in samples.items()
    }
