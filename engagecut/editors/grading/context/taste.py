"""A learnt taste at work, without torch: it styles a picture, and picks the next pair to ask about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import ValidationError

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.context.harmonise import harmonise
from engagecut.editors.grading.context.scenes import REACH, Policy, Scenes, styled
from engagecut.editors.grading.context.surroundings import Surroundings
from engagecut.editors.grading.recipe import Recipe
from engagecut.errors import EngagecutError
from engagecut.models.runtime import load_onnx
from engagecut.records import Record
from engagecut.versions import refuse_newer_record

SLIPS = 0.1
"""How often a person is taken to click the picture that they like less."""
MIN_CHOICES = 20
_CANDIDATES = 48
_VISIBLE = 0.6

Settings3 = tuple[float, float, float]


class Question(Record):
    """Two stylings of one picture in one context."""

    version: Literal[1] = 1
    picture: str
    around: Surroundings
    neighbours: tuple[str, ...] = ()
    settings: tuple[Settings3, Settings3]


Choice = tuple[Question, int]
"""With the index of the styling that was preferred."""


class Report(Record):
    version: Literal[1] = 1
    choices: int
    kinds: tuple[str, ...]
    """The kinds of context with enough choices."""
    agreement: float
    """Of the preference network with choices that were held out."""
    baseline: float
    """Of always preferring the styling nearer to the harmonising grade."""

    @property
    def useful(self) -> bool:
        """Tossing a coin for each choice passes `chance` one time in twenty."""
        chance = 0.5 + 1.645 * 0.5 / max(1, self.choices) ** 0.5
        return bool(self.kinds) and self.agreement > max(self.baseline, chance)

    def __str__(self) -> str:
        verdict = "Your taste is in use" if self.useful else "The standard grade stays in use for now"
        return (
            f"From {self.choices} choices, it predicts {self.agreement:.0%} of those held out, against "
            f"{self.baseline:.0%} for the standard grade. {verdict}."
        )


@dataclass(frozen=True)
class Taste:
    scores: Callable[[Pixels], Pixels]
    """From views to each ensemble member's score."""
    policy: Policy | None = None

    def style(self, pixels: Pixels, around: Surroundings) -> Recipe:
        start = harmonise(pixels, around)
        return (
            styled(start, Scenes.of([(pixels, around, start)]).play(self.policy)[2][0])
            if self.policy
            else start
        )


def load_report(folder: Path) -> Report | None:
    try:
        return Report.model_validate_json((folder / "taste.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValidationError as error:
        refuse_newer_record(error, f"The taste in {folder}")
        raise EngagecutError(f"{folder} holds a damaged taste. Train it again.") from None


def load_taste(folder: Path) -> Taste:
    scores, policy = (load_onnx(folder / name) for name in ("preference.onnx", "policy.onnx"))
    return Taste(lambda views: scores(views)[0], lambda states: policy(states)[0])


def ask(
    pictures: Mapping[str, Pixels],
    places: list[tuple[str, Surroundings, tuple[str, ...]]],
    taste: Taste | None,
    rng: np.random.Generator,
) -> Question:
    """Of many pairs in `places` (picture, context, neighbours), the one whose answer would teach most.

    The chapter draws pairs uniformly. Here they are ranked by how much the ensemble disagrees (BALD).
    """
    scenes = Scenes.of(
        [(pictures[name], around, harmonise(pictures[name], around)) for name, around, _ in places]
    )
    rows = np.repeat(np.arange(len(places)), _CANDIDATES)
    settings = rng.uniform(-1, 1, (2, len(rows), len(REACH)))
    if taste and taste.policy:  # Half of the pairs explore around the policy's own answer.
        settings[:, ::2] = (scenes.play(taste.policy)[2][rows[::2]] + 0.7 * settings[:, ::2]).clip(-1, 1)
    worth = np.ones(len(rows))
    if taste:
        first, second = (taste.scores(scenes.pick(rows).view(side)) for side in settings)
        odds = SLIPS + (1 - 2 * SLIPS) * (0.5 + 0.5 * np.tanh((first - second) / 2))
        worth += _entropy(odds.mean(axis=1)) - _entropy(odds).mean(axis=1)
    best = int(np.argmax(worth * (np.linalg.norm(settings[0] - settings[1], axis=1) > _VISIBLE)))
    name, around, neighbours = places[rows[best]]
    return Question(
        picture=name, around=around, neighbours=neighbours, settings=settings[:, best].round(3).tolist()
    )


def _entropy(odds: Pixels) -> Pixels:
    return -odds * np.log(odds) - (1 - odds) * np.log(1 - odds)
