"""What a picture can be restyled towards: a phrase, memorability, or a user's own ratings.

Each has a large model as its judge. The search never asks it, and follows a student instead.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional

from engagecut.editors.restyle.field import resized
from engagecut.editors.restyle.siglip import Siglip

_WORDINGS = ("a {} photo.", "a photo that looks {}.", "a {} picture.", "{}")
_PLAIN = ("a photo.", "a picture.")


@dataclass(frozen=True)
class Attribute:
    judge: str
    unit: str
    score: Callable[[Tensor], Tensor]


def along(siglip: Siglip, weights: Tensor, judge: str, unit: str, offset: float = 0) -> Attribute:
    return Attribute(judge, unit, lambda pictures: siglip.pictures(pictures) @ weights + offset)


def phrase(siglip: Siglip, words: str) -> Attribute:
    return along(siglip, direction_of(siglip, words), "SigLIP", "points")


def direction_of(siglip: Siglip, words: str) -> Tensor:
    """How much nearer a picture is to the phrase than to "a photo", in hundredths of a cosine."""
    wanted, plain = siglip.phrases([*(each.format(words) for each in _WORDINGS), *_PLAIN]).split(
        len(_WORDINGS)
    )
    wanted, plain = (functional.normalize(each.mean(0), dim=0) for each in (wanted, plain))
    return 100 * (wanted - plain)


def memorability() -> Attribute:
    """ResMem (Needell and Bainbridge 2022) predicts the share of people who will remember a picture."""
    with warnings.catch_warnings(action="ignore"):  # It calls torchvision in a deprecated way.
        from resmem import ResMem

        model = ResMem(pretrained=True).eval().requires_grad_(False)

    def score(pictures: Tensor) -> Tensor:
        return 100 * model(resized(pictures, 256)[..., 14:241, 14:241].contiguous())[:, 0]

    return Attribute("ResMem", "points", score)
