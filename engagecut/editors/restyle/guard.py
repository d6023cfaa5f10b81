"""Measures what a restyle leaves of a picture: a predictor would reward a flat frame of the right colour."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from engagecut.editors.restyle.field import to_ycc
from engagecut.records import Box

_WINDOW, _HOP = 8, 4
_NOISE = 0.015**2
LEAST_KEPT = 0.75
LEAST_KEPT_OF_A_FACE = 0.85
MOST_CLIPPED = 0.004
MOST_CAST = 0.13
"""Of the mean Cb and Cr. Past it a picture is drowned in one colour, unless it had that colour before."""


def moments(originals: Tensor, restyled: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Of brightness in small windows: the variance of each, and their covariance."""
    a, b = torch.broadcast_tensors(to_ycc(originals)[:, :1], to_ycc(restyled)[:, :1])
    means = functional.avg_pool2d(torch.cat([a, b, a * a, b * b, a * b], 1), _WINDOW, _HOP)
    a, b, aa, bb, ab = means.unbind(1)
    return (aa - a * a).relu(), (bb - b * b).relu(), ab - a * b


def clipped(painted: Tensor) -> Tensor:
    """How far each picture's values pass black and white, on average."""
    return (painted - painted.clamp(0, 1)).abs().mean((1, 2, 3))


class Guard:
    def __init__(self, original: Tensor, faces: Sequence[Box] = ()) -> None:
        self._original, self._cast = original, _cast(original)[0]
        variance = moments(original, original)[0]
        # Windows count by how much there is to lose in them.
        weights = [variance / (variance + 4 * _NOISE) + 0.02]
        centres = (torch.arange(variance.shape[1]).to(original) * _HOP + _WINDOW / 2) / original.shape[2]
        margin = _HOP / original.shape[2]
        for face in faces:
            rows = (centres > face.top - margin) & (centres < face.top + face.height + margin)
            columns = (centres > face.left - margin) & (centres < face.left + face.width + margin)
            weights.append(weights[0] * (rows[:, None] & columns))
        regions = torch.cat(weights).flatten(1)
        self._regions = regions / regions.sum(1, keepdim=True).clamp(min=1e-9)
        self._least = torch.tensor([LEAST_KEPT] + [LEAST_KEPT_OF_A_FACE] * len(faces)).to(original)

    def kept(self, restyled: Tensor) -> Tensor:
        """SSIM's contrast and structure terms, at most 1: for the whole picture, then for each face."""
        own, new, shared = moments(self._original, restyled)
        return ((2 * shared + _NOISE) / (own + new + _NOISE)).flatten(1) @ self._regions.T

    def lost(self, restyled: Tensor) -> Tensor:
        """How far the picture, or its worst face, falls short of what it must keep."""
        return (self._least - self.kept(restyled)).relu().amax(1)

    def harm(self, painted: Tensor) -> Tensor:
        """Zero for a result that may be offered."""
        restyled = painted.clamp(0, 1)
        lost, cast = self.lost(restyled), _cast(restyled)
        allowed = (functional.normalize(cast) @ self._cast + 0.03).clamp(min=MOST_CAST)
        return lost + 5 * (clipped(painted) - MOST_CLIPPED).relu() + 2 * (cast.norm(dim=1) - allowed).relu()


def _cast(pictures: Tensor) -> Tensor:
    return to_ycc(pictures.mean((2, 3), keepdim=True))[:, 1:, 0, 0]
