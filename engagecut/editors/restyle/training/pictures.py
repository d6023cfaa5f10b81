"""The pictures to train on, and endless random crops of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engagecut.editors.restyle.field import resized, to_ycc
from engagecut.errors import EngagecutError
from engagecut.media.images import is_image, load_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames

MAX_PICTURES = 5000
_STORED = 384
_FRAMES_A_FILM = 200


@dataclass(frozen=True)
class Pictures:
    pixels: Tensor
    """Squares of bytes."""

    def crops(self, count: int, smallest: float = 0.25) -> Tensor:
        """Each spans from `smallest` to all of a picture's sides, and half are mirrored."""
        chosen = self.pixels[torch.randint(len(self.pixels), (count,), device=self.pixels.device)] / 255
        size = smallest ** _uniform(chosen, 0, 1, 1) * _uniform(chosen, 0.8, 1, 2)
        centre = (1 - size) * _uniform(chosen, -1, 1, 2)
        size[::2, 0] *= -1
        warp = torch.cat([torch.diag_embed(size), centre[..., None]], 2)
        grid = functional.affine_grid(warp, [count, 3, 256, 256], align_corners=False)
        return resized(functional.grid_sample(chosen, grid, padding_mode="border", align_corners=False))


def varied(pictures: Tensor, amount: float = 1) -> Tensor:
    """Other exposures and colours, since photos are brighter and more varied than old paintings."""
    luma = to_ycc(pictures)[:, :1]

    def factor(low: float, high: float, channels: int = 1) -> Tensor:
        return (amount * _uniform(pictures, math.log(low), math.log(high), channels)).exp()[..., None, None]

    swapped = _uniform(pictures, 0, 1, 1)[..., None, None] < 0.25 * amount
    colour = torch.where(swapped, (pictures - luma).flip(1), pictures - luma) * factor(0.5, 2.2)
    colour = colour * (_uniform(pictures, 0, 1, 1)[..., None, None] > 0.04 * amount)
    pictures = (luma + colour).clamp(0, 1) ** factor(0.55, 1.25)
    return (pictures * factor(0.9, 1.6) * factor(0.93, 1.07, 3)).clamp(0, 1)


def models(paintings: Pictures, count: int) -> Tensor:
    """Pictures to take styles from. Old varnish is dull, so half get other colours and more contrast."""
    crops = paintings.crops(count)
    plain, others = crops[: count // 2], varied(crops[count // 2 :], 0.8)
    ends = torch.quantile(to_ycc(others)[:, 0].flatten(1), torch.tensor([0.01, 0.99]).to(crops), 1)
    black, white = ends.view(2, -1, 1, 1, 1)
    stretched = (others - black) / (white - black).clamp(min=0.4) * 0.95 + 0.02
    return torch.cat(
        [plain, torch.lerp(others, stretched, _uniform(others, 0.4, 1, 1)[..., None, None]).clamp(0, 1)]
    )


def read_paintings(folder: Path, device: str) -> tuple[Pictures, Pictures]:
    """Those to learn from, and a fifth held out. A subfolder, such as one artist's, stays on one side."""
    groups: dict[str, list[Path]] = {}
    for path in sorted(filter(is_image, folder.rglob("*"))):
        groups.setdefault(path.relative_to(folder).parts[0], []).append(path)
    if len(groups) < 5 or sum(map(len, groups.values())) > MAX_PICTURES:
        raise EngagecutError(
            f"{folder} must hold at least 5 paintings or subfolders, and at most {MAX_PICTURES} pictures."
        )
    sides: tuple[list[Path], list[Path]] = [], []
    for number, paths in enumerate(groups.values()):
        sides[number % 5 == 0].extend(paths)
    learn, held_out = (
        _stack([load_image(path, 2 * _STORED).rgb8 for path in side], device) for side in sides
    )
    return learn, held_out


def read_films(paths: Sequence[Path], device: str) -> Pictures:
    frames = []
    for info in map(probe, paths):
        gap = max(1, info.require_video().frames // _FRAMES_A_FILM)
        frames += [each.rgb(2 * _STORED) for each in read_frames(info) if each.index % gap == 0]
    return _stack(frames, device)


def _stack(pictures: list[np.ndarray], device: str) -> Pictures:
    squares = [cv2.resize(each, (_STORED, _STORED), interpolation=cv2.INTER_AREA) for each in pictures]
    return Pictures(torch.from_numpy(np.stack(squares)).permute(0, 3, 1, 2).to(device))


def _uniform(like: Tensor, low: float, high: float, width: int) -> Tensor:
    return low + (high - low) * torch.rand(len(like), width, device=like.device)
