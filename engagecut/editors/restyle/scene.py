"""The small copy of a picture that the search works on, and the looks that have been tried on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from engagecut.editors.restyle.field import SIDE, STEADY_CELLS, Canvas, resized, to_ycc
from engagecut.editors.restyle.guard import Guard
from engagecut.editors.restyle.networks import Networks, style_of
from engagecut.records import Box

LEAST_DIFFERENCE = 0.035
"""Between any two results: the root mean square of their colours' difference, about 9 of 255 levels."""
_LEAST_SHARE = 0.55
"""Bold looks must differ by more: this share of how far the better one is from the original."""
_JUDGED_SIDE = 256
_MARGIN = SIDE // 8


@dataclass(frozen=True)
class Look:
    field: Tensor
    """A batch of one, with its strength applied."""
    strength: float
    predicted_gain: float
    kept: float


class Scene:
    def __init__(
        self,
        networks: Networks,
        picture: Tensor,
        faces: Sequence[Box] = (),
        shot: Sequence[tuple[Tensor, Sequence[Box]]] = (),
        alpha: Tensor | None = None,
    ) -> None:
        """`shot` holds other frames of the picture's shot, each with its faces."""
        self.networks, self.steady = networks, bool(shot)
        small = [(resized(frame), boxes) for frame, boxes in shot]
        self._shot = [(Canvas(frame), Guard(frame, boxes)) for frame, boxes in small]
        self.canvas, self.judged = (Canvas(resized(picture, side), alpha) for side in (SIDE, _JUDGED_SIDE))
        self.guard = Guard(self.canvas.pictures, faces)
        self._features = networks.painter.encode(self.canvas.pictures)
        self._at_rest = self._embed(self.canvas.pictures)

    def fields(self, styles: Tensor, strengths: Tensor) -> Tensor:
        fields = self.networks.painter(self._features, styles) * strengths.view(-1, 1, 1, 1)
        return functional.adaptive_avg_pool2d(fields, STEADY_CELLS) if self.steady else fields

    def suits_shot(self, field: Tensor) -> bool:
        """Only content counts there: a frame of a fade is rightly clipped, or all of one colour."""
        return not any(guard.lost(canvas.paint(field).clamp(0, 1)) for canvas, guard in self._shot)

    def moves(self, restyled: Tensor) -> Tensor:
        """How each restyle changes the picture's own style, in the prior's deviations."""
        return (self._embed(restyled) - self._at_rest) / self.networks.prior.spread

    def _embed(self, restyled: Tensor) -> Tensor:
        """Over three views, so that no gain rests on one alignment of pixels."""
        near = restyled[..., _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        views = restyled, near.flip(3), functional.avg_pool2d(restyled, 2)
        return torch.stack([style_of(self.networks.painter.encode(view)) for view in views]).mean(0)


class Trials:
    """Scores styles for one attribute, and remembers every one."""

    def __init__(self, scene: Scene, student: Callable[[Tensor], Tensor]) -> None:
        self.scene, self._student = scene, student
        self._rows: list[tuple[Tensor, ...]] = []

    def __len__(self) -> int:
        return sum(len(row[0]) for row in self._rows)

    def run(self, styles: Tensor, strengths: Tensor) -> tuple[Tensor, Tensor]:
        """The predicted gains, and the harm to the picture."""
        painted = self.scene.canvas.paint(self.scene.fields(styles, strengths))
        restyled = painted.clamp(0, 1)
        gains, harms = self._student(restyled), self.scene.guard.harm(painted)
        self._rows.append(
            tuple(each.detach() for each in (styles, strengths, gains, harms, _colours(restyled)))
        )
        return gains, harms

    def best(self, count: int) -> list[Look]:
        """Harmless, and unlike both the original and each other. There may be fewer than `count`."""
        styles, strengths, gains, harms, colours = map(torch.cat, zip(*self._rows, strict=True))

        def distances(other: Tensor) -> Tensor:
            return (colours - other).square().mean(1).sqrt()

        changes = distances(_colours(self.scene.canvas.pictures))
        free, looks = (harms == 0) & (changes >= LEAST_DIFFERENCE), list[Look]()
        while len(looks) < count and free.any():
            row = int(gains.masked_fill(~free, -torch.inf).argmax())
            field, free[row] = self.scene.fields(styles[row, None], strengths[row, None]), False
            if not self.scene.suits_shot(field):
                continue
            free &= distances(colours[row]) >= max(LEAST_DIFFERENCE, _LEAST_SHARE * float(changes[row]))
            kept = self.scene.guard.kept(self.scene.canvas.paint(field).clamp(0, 1))[0, 0]
            looks.append(Look(field, float(strengths[row]), float(gains[row]), float(kept)))
        return looks


def _colours(pictures: Tensor) -> Tensor:
    """The eye tells hues apart more finely than Cb and Cr say."""
    weights = torch.tensor([1.0, 2.5, 2.5]).to(pictures).view(3, 1, 1)
    return (to_ycc(functional.adaptive_avg_pool2d(pictures, 16)) * weights).flatten(1)
