"""Trains the painter and then the prior over its styles, and judges both on held-out paintings."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from engagecut.editors.restyle.networks import Networks, style_of
from engagecut.editors.restyle.training.painter import judge_painter, train_painter
from engagecut.editors.restyle.training.pictures import models, read_films, read_paintings
from engagecut.editors.restyle.training.prior import judge_prior, train_prior
from engagecut.files import output_folder
from engagecut.progress import Progress, silent, span


def train_restyle(
    folder: Path,
    films: Sequence[Path],
    out: Path,
    gpu: bool,
    steps: int,
    batch: int,
    progress: Progress = silent,
) -> dict[str, dict[str, float]]:
    """Returns each measure's value for the network and for its baselines."""
    device = "cuda" if gpu and torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    progress(0, "Reading the pictures")
    paintings, held_out = read_paintings(folder, device)
    frames, networks = read_films(films, device), Networks().to(device)

    def styles(pictures: Tensor) -> Tensor:
        return style_of(networks.painter.encode(pictures))

    with output_folder(out) as scratch:
        train_painter(networks.painter, paintings, frames, steps, batch, span(progress, 0, 0.85))
        seen = torch.cat([styles(models(paintings, batch)) for _ in range(8 + steps // 10)])
        train_prior(networks.prior, seen, steps, 8 * batch, span(progress, 0.85, 1))
        networks.save(scratch)
    count = min(512, len(seen))
    return {
        "Distance to the wanted style (less is better)": judge_painter(
            networks.painter, held_out, count // 4
        ),
        "Coverage of styles": judge_prior(networks.prior, seen, styles(held_out.crops(count))),
    }
