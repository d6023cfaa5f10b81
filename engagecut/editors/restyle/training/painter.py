"""Teaches the painter to give a picture another's palette, light and texture.

AdaIN measures style in a pretrained VGG. We compare the pixels' own distributions, by the sliced
Wasserstein distance, and so need no one else's weights.
"""

import torch
from torch import Tensor
from torch.nn import functional

from engagecut.editors.restyle.field import KNOTS, Canvas, detail_of, to_ycc
from engagecut.editors.restyle.guard import clipped, moments
from engagecut.editors.restyle.networks import Painter, reach, style_of
from engagecut.editors.restyle.training.pictures import Pictures, models, varied
from engagecut.progress import Progress


def train_painter(
    painter: Painter, paintings: Pictures, frames: Pictures, steps: int, batch: int, progress: Progress
) -> None:
    def loss() -> Tensor:
        scenes = [frames.crops(batch // 2, 0.4), paintings.crops(batch - batch // 2, 0.4)]
        originals = varied(torch.cat(scenes))[torch.randperm(batch)]
        # A picture in its own style must stay as it is.
        own = max(1, batch // 8)
        wanted = torch.cat([originals[:own], models(paintings, batch - own)])
        features, styles = painter.encode(originals), style_of(painter.encode(wanted))
        fields = painter(features, styles)
        painted = Canvas(originals).paint(fields)
        before, after, shared = moments(originals, painted)
        likeness = (shared + 1e-4) / ((before + 1e-4) * (after + 1e-4)).sqrt()
        return (
            style_distance(painted, wanted).mean()
            + 0.15 * (1 - likeness).mean()
            + 0.3 * clipped(painted).mean()
            + 0.1 * fields[:own].abs().mean()
            + _roughness(fields)
        )

    optimiser = torch.optim.AdamW(painter.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps + 20, pct_start=0.1)
    for step in range(steps):
        progress(step / steps, "Training the painter")
        optimiser.zero_grad()
        loss().backward()
        torch.nn.utils.clip_grad_norm_(painter.parameters(), 1)
        optimiser.step()
        schedule.step()
    painter.eval().requires_grad_(False)


def judge_painter(painter: Painter, paintings: Pictures, count: int) -> dict[str, float]:
    """The distance to the wanted style, beside Reinhard's transfer of each colour's mean and deviation."""
    originals, wanted = varied(paintings.crops(count)), paintings.crops(count)
    fields = painter(painter.encode(originals), style_of(painter.encode(wanted)))
    (spread, mean), (wanted_spread, wanted_mean) = (
        torch.std_mean(each, (2, 3), keepdim=True) for each in (originals, wanted)
    )
    results = {
        "painter": Canvas(originals).paint(fields),
        "matched means and deviations": (originals - mean) * wanted_spread / (spread + 1e-3) + wanted_mean,
        "unchanged": originals,
    }
    return {name: float(style_distance(each.clamp(0, 1), wanted).mean()) for name, each in results.items()}


def style_distance(first: Tensor, second: Tensor) -> Tensor:
    points = [_traits(each).flatten(2) for each in (first, second)]
    directions = functional.normalize(torch.randn(48, points[0].shape[1], device=first.device))
    a, b = ((directions @ each).sort().values for each in points)
    return ((a - b).square().mean((1, 2)) + 1e-6).sqrt()


def _traits(pictures: Tensor) -> Tensor:
    """Of each small patch: its colour, how far out it lies, and how much texture it has."""
    luma, chroma = to_ycc(pictures).split([1, 2], 1)
    traits = torch.cat([luma, 3 * chroma, 0.8 * reach(pictures), 3 * detail_of(luma).abs()], 1)
    return functional.avg_pool2d(traits, 4)


def _roughness(fields: Tensor) -> Tensor:
    """What would show as stains, bands and amplified noise."""
    mixes = fields[:, :-1].unflatten(1, (3, KNOTS + 2))
    curves, matrices = mixes.split([KNOTS, 2], 2)
    weights = torch.tensor([1.0, 9, 9]).to(fields).view(3, 1, 1, 1)
    slopes = 1 + curves[:, 0].diff(dim=1) * (KNOTS - 1)
    blotches = sum((weights * curves.diff(dim=axis).square()).mean() for axis in (3, 4))
    streaks = sum(fields.diff(dim=axis).square().mean() for axis in (2, 3))
    return (
        4 * blotches
        + streaks
        + 0.15 * (weights * curves.diff(n=2, dim=2).square()).mean()
        + 0.3 * (0.25 - slopes).relu().mean()
        + 0.02 * matrices.square().mean()
        + 0.002 * fields[:, -1].square().mean()
    )
