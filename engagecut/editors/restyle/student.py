"""The cheap predictor that the search follows, distilled from the judge for one picture before the search."""

from collections.abc import Callable

import numpy as np
import torch
from sklearn.linear_model import RidgeCV
from torch import Tensor

from engagecut.editors.restyle.attributes import Attribute
from engagecut.editors.restyle.networks import LATENT
from engagecut.editors.restyle.scene import Scene
from engagecut.progress import Progress, silent

LESSONS = 40
_DRAWS = 192


def distil(
    attribute: Attribute, scene: Scene, seed: int, progress: Progress = silent
) -> Callable[[Tensor], Tensor]:
    """From restyles of the scene's small copy to the gain that the judge is expected to give them."""
    fields, moves = _lessons(scene, seed)
    canvas, scores = scene.judged, list[Tensor]()
    for part in fields.split(4):
        progress(4 * len(scores) / LESSONS, f"Learning from {attribute.judge}")
        scores.append(attribute.score(canvas.paint(part).clamp(0, 1)))
    gains = torch.cat(scores) - attribute.score(canvas.pictures)
    penalties = (float(moves.square().sum(1).mean()) + 1e-9) * np.logspace(-2, 1, 7)
    ridge = RidgeCV(penalties, fit_intercept=False).fit(moves.double(), gains.double())
    weights = torch.from_numpy(ridge.coef_).float()
    return lambda restyled: scene.moves(restyled) @ weights


def _lessons(scene: Scene, seed: int) -> tuple[Tensor, Tensor]:
    """Fields and their moves: of many random styles, nearly harmless ones that are unlike each other."""
    generator = torch.Generator().manual_seed(seed)
    styles = scene.networks.prior(1.3 * torch.randn(_DRAWS, LATENT, generator=generator))
    fields = scene.fields(styles, 0.4 + 0.6 * torch.rand(_DRAWS, generator=generator))
    harms = torch.cat([scene.guard.harm(scene.canvas.paint(part)) for part in fields.split(16)])
    fields = fields[harms.argsort(stable=True)[: _DRAWS * 2 // 3]]
    moves = torch.cat([scene.moves(scene.canvas.paint(part).clamp(0, 1)) for part in fields.split(16)])
    nearest, chosen = moves.norm(dim=1), []
    for _ in range(LESSONS):
        chosen.append(int(nearest.argmax()))
        nearest = nearest.minimum((moves - moves[chosen[-1]]).norm(dim=1))
    return fields[chosen], moves[chosen]
