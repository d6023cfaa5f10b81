"""Learns one person's taste from their choices: the preference network, then the agent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from engagecut.editors.grading import colour
from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.context.ddpg import Agent
from engagecut.editors.grading.context.harmonise import harmonise
from engagecut.editors.grading.context.preference import fit_preference
from engagecut.editors.grading.context.scenes import STATE_SIZE, VIEW_SIZE, Scenes
from engagecut.editors.grading.context.surroundings import random_page
from engagecut.editors.grading.context.taste import MIN_CHOICES, Choice, Report
from engagecut.errors import EngagecutError
from engagecut.files import output_folder
from engagecut.models.export import export_onnx
from engagecut.progress import Progress, silent, span

_SCENES = 400


def train_taste(
    pictures: Mapping[str, Pixels],
    choices: Sequence[Choice],
    out: Path,
    progress: Progress = silent,
) -> Report:
    """Writes `preference.onnx`, `policy.onnx` and `taste.json` into `out`."""
    if len(choices) < MIN_CHOICES:
        raise EngagecutError(
            f"Training needs {MIN_CHOICES} choices, and there are {len(choices)}. Make more on the dashboard."
        )
    torch.set_num_threads(1)  # The networks are too small to share out.
    rng = np.random.default_rng(0)
    progress(0, "Learning your preferences")
    preference, agreement = fit_preference(pictures, choices)
    agent = Agent(_practice(pictures, choices, rng), rng)
    rounds = min(50, 12 + len(choices) // 8)  # A few choices say too little to be worth a long training.
    agent.learn(rounds // 8, span(progress, 0.15, 0.25))
    agent.relabel(lambda views: preference.scores(views).mean(axis=1))
    agent.learn(rounds, span(progress, 0.25, 0.95))
    kinds = Counter(question.around.kind for question, _ in choices)
    nearer = [np.linalg.norm(question.settings, axis=1).argmin() == chosen for question, chosen in choices]
    report = Report(
        choices=len(choices),
        kinds=tuple(kind for kind, count in kinds.items() if count >= MIN_CHOICES),
        agreement=agreement,
        baseline=float(np.mean(nearer)),
    )
    with output_folder(out) as scratch:
        export_onnx(preference, torch.zeros(2, VIEW_SIZE), scratch / "preference.onnx")
        export_onnx(agent.actor, torch.zeros(2, STATE_SIZE), scratch / "policy.onnx")
        (scratch / "taste.json").write_text(report.model_dump_json(), encoding="utf-8")
    return report


def _practice(pictures: Mapping[str, Pixels], choices: Sequence[Choice], rng: np.random.Generator) -> Scenes:
    """The person's pictures, varied so that a handful stands for many, in their contexts and in others."""
    sources, scenes = list(pictures.values()), []
    for _ in range(_SCENES):
        pixels = colour.exposure(sources[rng.integers(len(sources))][:, :1024], rng.normal(0, 0.5))
        pixels = colour.hue(colour.contrast(pixels, rng.normal(0, 0.2)), rng.normal(0, 25)).clip(0, 1)
        around = (
            choices[int(rng.integers(len(choices)))][0].around if rng.random() < 0.7 else random_page(rng)
        )
        scenes.append((pixels, around, harmonise(pixels, around)))
    return Scenes.of(scenes)
