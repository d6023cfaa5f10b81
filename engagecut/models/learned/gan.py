"""The semi-supervised GAN of Guhan et al. (arXiv 2011.08690), as we read its abstract.

The discriminator has a regression head and a real-or-fake head on one trunk. The generator makes feature
vectors, and learns by feature matching. The losses are labelled, unlabelled, fake and a gradient penalty.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import mse_loss, softplus

STEPS, BATCH, WIDTH, NOISE = 400, 64, 48, 16
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.1
MAX_JITTER, MODALITY_DROPOUT = 0.8, 0.1
GAN_WEIGHT, PENALTY_WEIGHT = 3.0, 1.0


def train_network(
    inputs: NDArray[np.float32], targets: NDArray[np.float64], modalities: list[str], seed: int, gan: bool
) -> Any:
    """Targets are standardised, and NaN where unlabelled. Without `gan`, this is the supervised twin:
    the same start, the same labelled batches and the same regularisation."""
    torch.manual_seed(seed)
    everything = torch.from_numpy(inputs)
    known = ~np.isnan(targets)
    labelled, labels = everything[known], torch.from_numpy(targets[known]).float()[:, None]
    trunk = nn.Sequential(nn.Linear(inputs.shape[1], WIDTH), nn.ELU(), nn.Linear(WIDTH, WIDTH), nn.ELU())
    regress, realness = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, 1)
    generator = nn.Sequential(nn.Linear(NOISE, WIDTH), nn.ELU(), nn.Linear(WIDTH, inputs.shape[1]))
    discriminating, generating = _optimiser(trunk, regress, realness), _optimiser(generator)
    batches = torch.Generator().manual_seed(seed)
    groups = torch.from_numpy(np.unique(modalities, return_inverse=True)[1])
    jitter = min(MAX_JITTER, (40 / len(labels)) ** 0.5)  # More labels need less.

    for step in range(STEPS):
        rows = torch.randint(len(labels), (BATCH,), generator=batches)
        loss = mse_loss(regress(trunk(_perturbed(labelled[rows], jitter, groups, batches))), labels[rows])
        if gan:
            real = everything[torch.randint(len(everything), (BATCH,))]
            made = generator(torch.randn(BATCH, NOISE))
            fake = made.detach()
            between = torch.lerp(real, fake, torch.rand(BATCH, 1)).requires_grad_()
            seen = trunk(torch.cat([real, fake, between]))
            on_real, on_fake, on_between = realness(seen).chunk(3)
            (slope,) = torch.autograd.grad(on_between.sum(), between, create_graph=True)
            penalty = (slope.norm(dim=1) - 1).clamp(min=0).square().mean()
            unlabelled_loss, fake_loss = softplus(-on_real).mean(), softplus(on_fake).mean()
            loss = loss + GAN_WEIGHT * (unlabelled_loss + fake_loss + PENALTY_WEIGHT * penalty)
            matching = (trunk(made).mean(0) - seen[:BATCH].detach().mean(0)).square().sum()
            _descend(generating, matching, step)
        _descend(discriminating, loss, step)
    return nn.Sequential(*trunk, regress).eval()


def linear_network(weights: NDArray[np.float64], bias: float) -> Any:
    layer = nn.Linear(len(weights), 1)
    layer.load_state_dict({"weight": torch.tensor(weights)[None], "bias": torch.tensor([bias])})
    return nn.Sequential(layer)


@torch.no_grad()
def rescale(network: Any, scale: float, offset: float) -> None:
    network[-1].weight *= scale
    network[-1].bias.mul_(scale).add_(offset)


@torch.no_grad()
def predict(network: Any, inputs: NDArray[np.float32]) -> NDArray[np.float64]:
    return network(torch.from_numpy(inputs))[:, 0].double().numpy()


def _perturbed(inputs: Any, jitter: float, groups: Any, random: Any) -> Any:
    """Noise against overfitting, and now and then a whole modality missing, as happens in calls."""
    kept = torch.rand(len(inputs), int(groups.max()) + 1, generator=random) >= MODALITY_DROPOUT
    kept |= ~kept.any(dim=1, keepdim=True)
    return (inputs + jitter * torch.randn(inputs.shape, generator=random)) * kept[:, groups]


def _optimiser(*modules: Any) -> Any:
    weights = [weight for module in modules for weight in module.parameters()]
    return torch.optim.AdamW(weights, LEARNING_RATE, (0.5, 0.99), weight_decay=WEIGHT_DECAY, fused=True)


def _descend(optimiser: Any, loss: Any, step: int) -> None:
    (group,) = optimiser.param_groups
    group["lr"] = LEARNING_RATE * (1 - step / STEPS)
    optimiser.zero_grad()
    loss.backward(inputs=group["params"])
    optimiser.step()
