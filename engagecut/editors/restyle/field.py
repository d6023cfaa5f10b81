"""A field is a coarse grid of tone curves, colour matrices and local contrast. Zero changes nothing.

It is stretched over a picture of any size and applied pixel by pixel, so no edge moves or softens.
Pictures here are batch x RGB x height x width, from 0 to 1.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

SIDE = 128
"""Networks and the search see a square copy of this size."""
STEADY_CELLS = 4
"""A shot's field holds only broad light, since a finer one would stay behind when things move."""
KNOTS = 5
"""Of each curve, spread evenly from black to white."""
CHANNELS = 3 * KNOTS + 3 * 2 + 1
"""Curves for Y, Cb and Cr; what Cb and Cr add to each of them; local contrast."""

_TO_YCC = torch.tensor([[0.299, 0.587, 0.114], [-0.1687, -0.3313, 0.5], [0.5, -0.4187, -0.0813]])
_TO_RGB = torch.linalg.inv(_TO_YCC)
_SOFTEST = -0.25


def as_tensor(rgb: NDArray[np.unsignedinteger]) -> Tensor:
    return torch.from_numpy(rgb.astype(np.float32) / np.iinfo(rgb.dtype).max).permute(2, 0, 1)[None]


def as_pixels(picture: Tensor) -> NDArray[np.float32]:
    return picture[0].permute(1, 2, 0).contiguous().numpy()


def resized(pictures: Tensor, side: int = SIDE) -> Tensor:
    return functional.interpolate(pictures, (side, side), mode="bilinear", antialias=True)


def to_ycc(pictures: Tensor) -> Tensor:
    return torch.einsum("ij,bjhw->bihw", _TO_YCC.to(pictures), pictures)


def local_mean(planes: Tensor, radius: int) -> Tensor:
    rows = functional.avg_pool2d(planes, (2 * radius + 1, 1), 1, (radius, 0), count_include_pad=False)
    return functional.avg_pool2d(rows, (1, 2 * radius + 1), 1, (0, radius), count_include_pad=False)


def detail_of(luma: Tensor) -> Tensor:
    """What a guided filter (He et al. 2010) removes: texture, but not the strong edges that would ring."""
    small = resized(luma, SIDE // 2)
    mean, square = local_mean(torch.cat([small, small**2], 1), 3).split(1, 1)
    flatness = 0.01 / (square - mean**2 + 0.01)
    slope, offset = _stretched(local_mean(torch.cat([flatness, flatness * mean], 1), 3), luma).split(1, 1)
    return slope * luma - offset


class Canvas:
    """Pictures, ready to take fields. One picture takes any number of them."""

    def __init__(self, pictures: Tensor, alpha: Tensor | None = None) -> None:
        """Where `alpha`, of any size, is zero, the pictures show a backdrop that no field changes."""
        self.pictures, self._ycc = pictures, to_ycc(pictures)
        self._alpha = None if alpha is None else functional.adaptive_avg_pool2d(alpha, pictures.shape[2:])
        luma = self._ycc[:, :1]
        knots = torch.arange(KNOTS).to(pictures).view(1, -1, 1, 1)
        nearness = (1 - (luma * (KNOTS - 1) - knots).abs()).relu()
        self._terms = torch.cat([nearness, self._ycc[:, 1:]], 1)[:, None]
        self._detail = detail_of(luma)

    def paint(self, fields: Tensor) -> Tensor:
        """The result may pass 0 and 1."""
        mixes, contrast = _stretched(fields, self.pictures).split(CHANNELS - 1, 1)
        change = (mixes.unflatten(1, (3, KNOTS + 2)) * self._terms).sum(2)
        texture = contrast.clamp(min=_SOFTEST) * self._detail
        change = torch.einsum("ij,bjhw->bihw", _TO_RGB.to(change), change) + texture
        return self.pictures + (change if self._alpha is None else change * self._alpha)


def _stretched(planes: Tensor, over: Tensor) -> Tensor:
    return functional.interpolate(planes, over.shape[2:], mode="bilinear")
