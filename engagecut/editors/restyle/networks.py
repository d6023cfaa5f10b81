"""The two small networks of restyling, and their weights.

The painter follows AdaIN (Huang and Belongie 2017): a style is the means and deviations of an encoder's
features. Its decoder draws a field where theirs draws pixels, so the result is sharp at any size.
"""

from itertools import pairwise
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from engagecut.editors.restyle.field import CHANNELS, to_ycc
from engagecut.errors import EngagecutError
from engagecut.versions import refuse_newer

SHIPPED = Path(__file__).with_name("weights")
FEATURES = 64
LATENT = 24


def _halving(*widths: int) -> nn.Sequential:
    """An even kernel keeps each cell of the field centred on its pixels."""
    layers = (nn.Conv2d(*pair, 4, 2, 1, padding_mode="replicate") for pair in pairwise(widths))
    return nn.Sequential(*(part for layer in layers for part in (layer, nn.SiLU())))


def _perceptron(*widths: int) -> nn.Module:
    layers = [part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.SiLU())]
    return nn.Sequential(*layers[:-1])


def reach(like: Tensor) -> Tensor:
    """Each pixel's squared distance from the centre, 1 in a corner: a vignette is part of a style."""
    across = torch.linspace(-1, 1, like.shape[3]).to(like) ** 2
    return ((across + across[:, None]) / 2).expand(len(like), 1, -1, -1)


def style_of(features: Tensor) -> Tensor:
    """The means, then the logarithms of the deviations."""
    variance, mean = torch.var_mean(features, (2, 3))
    return torch.cat([mean, (variance + 1e-3).log() / 2], 1)


class Painter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = _halving(4, 24, 48, 64).append(nn.Conv2d(64, FEATURES, 1))
        self.local = nn.Sequential(
            nn.Conv2d(2 * FEATURES, 64, 1),
            nn.SiLU(),
            nn.Conv2d(64, 64, 3, 1, 1, padding_mode="replicate"),
            nn.SiLU(),
        )
        self.whole = _perceptron(64 + 4 * FEATURES, 256, 256, 64 + CHANNELS)
        self.last = nn.Conv2d(64, CHANNELS, 1, bias=False)
        for weights in (self.last.weight, *self.whole[-1].parameters()):
            nn.init.zeros_(weights)

    def encode(self, pictures: Tensor) -> Tensor:
        luma, chroma = to_ycc(pictures).split([1, 2], 1)
        planes = torch.cat([4 * luma - 2, 12 * chroma, 4 * reach(pictures) - 1.4], 1)
        return self.encoder(planes.contiguous(memory_format=torch.channels_last))

    def forward(self, features: Tensor, styles: Tensor) -> Tensor:
        """The fields that give these styles at full strength. One picture's features serve many styles."""
        own = style_of(features)
        own_mean, own_log_deviation = own[..., None, None].chunk(2, 1)
        mean, log_deviation = styles[..., None, None].chunk(2, 1)
        adain = (features - own_mean) * (log_deviation - own_log_deviation).clamp(max=4).exp() + mean
        local = self.local(torch.cat([adain, features.expand_as(adain)], 1))
        whole = self.whole(torch.cat([local.mean((2, 3)), styles, own.expand_as(styles)], 1))[..., None, None]
        return self.last(nn.functional.silu(local + whole[:, :64])) * 0.2 + whole[:, 64:] * 0.5


class Prior(nn.Module):
    """A WGAN-GP's generator: standard normal noise in, a painting's style out."""

    def __init__(self, dimensions: int = 2 * FEATURES) -> None:
        super().__init__()
        self.generator = _perceptron(LATENT, 128, 256, dimensions)
        self.register_buffer("centre", torch.zeros(dimensions))
        self.register_buffer("spread", torch.ones(dimensions))

    def forward(self, noise: Tensor) -> Tensor:
        return self.centre + self.spread * self.generator(noise)


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.painter, self.prior = Painter(), Prior()

    @classmethod
    def load(cls, folder: Path | None = None) -> "Networks":
        networks = cls()
        for name, network in networks.named_children():
            path = (folder or SHIPPED) / f"{name}.safetensors"
            try:
                with safe_open(path, "pt") as file:
                    refuse_newer(int((file.metadata() or {})["version"]), path)
                    network.load_state_dict({key: file.get_tensor(key) for key in file.keys()})  # noqa: SIM118
            except (OSError, SafetensorError, RuntimeError, KeyError, ValueError) as error:
                raise EngagecutError(
                    f"{path} is missing or damaged. Name a folder that `engagecut train restyle` wrote."
                ) from error
        return networks.eval().requires_grad_(False)

    def save(self, folder: Path) -> None:
        for name, network in self.named_children():
            halves = {key: value.half().cpu().contiguous() for key, value in network.state_dict().items()}
            save_file(halves, folder / f"{name}.safetensors", {"version": "1"})
