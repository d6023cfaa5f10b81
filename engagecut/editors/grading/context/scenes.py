"""The agent's environment: a batch of pictures in their contexts, each a few hundred pixels.

The agent sets brightness, hue and contrast, starting from the harmonising grade. Steps add up as strengths
and are applied once, so a path that overshoots and returns loses no highlights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engagecut.editors.grading import colour
from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.context.surroundings import CONTEXT_SIZE, Surroundings
from engagecut.editors.grading.recipe import Recipe

STEPS = 10
REACH = {"exposure": 1.0, "contrast": 0.6, "hue": 30.0}
"""What a setting of 1 adds to each strength. Settings and actions run from -1 to 1."""
STRIDE = 0.2
PICTURE_SIZE = 9
VIEW_SIZE = PICTURE_SIZE + CONTEXT_SIZE
STATE_SIZE = VIEW_SIZE + len(REACH) + 1
_SCENE_PIXELS = 384
_ACCEPTABLE = (40 / 255, 215 / 255)

Policy = Callable[[Pixels], Pixels]


@dataclass(frozen=True)
class Scenes:
    pixels: Pixels
    """Channels x scenes x pixels, with the harmonising grade's colour already in."""
    start: Pixels
    """The harmonising grade's strengths for `REACH`."""
    contexts: Pixels

    @classmethod
    def of(cls, scenes: Sequence[tuple[Pixels, Surroundings, Recipe]]) -> "Scenes":
        """From each picture's pixels, its context and its harmonising grade."""
        pixels, start = [], []
        for source, _, recipe in scenes:
            rest = Recipe(tuple(step for step in recipe.steps if step.op not in REACH))
            pixels.append(rest.colours(source[:, :_SCENE_PIXELS]))
            start.append([_strengths(recipe).get(name, 0) for name in REACH])
        contexts = np.array([around.vector() for _, around, _ in scenes])
        return cls(np.stack(pixels, axis=1), np.array(start, np.float32), contexts)

    def __len__(self) -> int:
        return len(self.start)

    def pick(self, rows: Pixels) -> "Scenes":
        return Scenes(self.pixels[:, rows], self.start[rows], self.contexts[rows])

    def view(self, settings: Pixels) -> Pixels:
        """What the networks see of each picture at these settings, and of its context."""
        stops, amount, degrees = (
            (self.start + settings * list(REACH.values())).astype(np.float32).T[..., None]
        )
        rgb = colour.hue(colour.contrast(colour.exposure(self.pixels, stops), amount), degrees).clip(0, 1)
        level, blue, red = colour.mix(colour.YCBCR, rgb)
        cast = np.column_stack([blue.mean(axis=1), red.mean(axis=1)]) * 12
        features = (
            (level.mean(axis=1) - 0.45) / 0.12,
            (level.std(axis=1) - 0.22) / 0.06,
            1.5 * settings[:, 2],
            settings[:, :2],
            cast,
            (cast * self.contexts[:, 1:3]).sum(axis=1),
            4 * (np.abs(level - 0.5) > 0.48).mean(axis=1),
        )
        return np.column_stack([*features, self.contexts]).astype(np.float32)

    def play(self, policy: Policy) -> tuple[Pixels, Pixels, Pixels]:
        """One episode of each scene: `STEPS` + 1 states, the actions between them, and the final settings."""
        settings = action = np.zeros((len(self), len(REACH)), np.float32)
        states, actions = [], []
        for step in range(STEPS + 1):
            clock = np.full(len(self), step / STEPS, np.float32)
            states.append(np.column_stack([self.view(settings), action, clock]))
            if step < STEPS:
                action = policy(states[-1]).clip(-1, 1).astype(np.float32)
                settings = (settings + STRIDE * action).clip(-1, 1)
                actions.append(action)
        return np.array(states), np.array(actions), settings


def well_exposed(views: Pixels) -> Pixels:
    """The exposure guard. The chapter's 3.6 and 3.7 describe bad exposure, so it must meet neither."""
    mean = views[..., 0] * 0.12 + 0.45
    return (mean > _ACCEPTABLE[0]) & (mean < _ACCEPTABLE[1])


def styled(start: Recipe, settings: Sequence[float]) -> Recipe:
    """The harmonising grade with the agent's settings added."""
    strengths = _strengths(start)
    for (name, reach), setting in zip(REACH.items(), settings, strict=True):
        strengths[name] = round(strengths.get(name, 0) + reach * float(setting), 2)
    return Recipe.of(strengths)


def _strengths(recipe: Recipe) -> dict[str, float]:
    return {step.op: step.values[0] for step in recipe.steps}
