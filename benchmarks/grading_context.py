"""Styling for a context, with SIMULATED raters whose taste depends on the page and who slip one time in ten.

python -m benchmarks.grading_context PHOTOS [--raters 5] [--seed 100] [--uniform] [--no-policy]
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.context.harmonise import harmonise
from engagecut.editors.grading.context.preference import fit_preference
from engagecut.editors.grading.context.scenes import Scenes, styled, well_exposed
from engagecut.editors.grading.context.surroundings import Surroundings, random_page
from engagecut.editors.grading.context.taste import Choice, Question, Taste, ask, load_taste
from engagecut.editors.grading.context.train import train_taste
from engagecut.editors.grading.stills import some_pixels
from engagecut.media.images import load_image

Pictures = dict[str, Pixels]


def lab(rgb: Pixels) -> Pixels:
    return cv2.cvtColor(
        np.ascontiguousarray(np.reshape(rgb, (3, -1)).T[None], np.float32), cv2.COLOR_RGB2Lab
    )[0].T


class Rater:
    """Has an ideal lightness, contrast and turn of hue for each page, and dislikes clipping.

    It judges the rendered pixels in CIELAB, which the learner never sees. Every number is drawn at random.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self.ideal = rng.uniform([40, 17, -8], [60, 28, 8])
        self.sway = rng.choice([-1, 1], 4) * rng.uniform([6, 2, 1, 8], [14, 5, 3, 18])
        self.care, self.font = rng.uniform(0.5, 1.5, 3), rng.choice(["serif", "monospace", "cursive"])
        self.warm = rng.normal(size=2)

    def liking(self, source: Pixels, result: Pixels, around: Surroundings) -> float:
        before, after, (paper,), (ink,) = lab(source), lab(result), lab(around.colour).T, lab(around.text).T
        turn = np.degrees(np.angle(np.vdot(before[1] + 1j * before[2], after[1] + 1j * after[2]) + 1))
        shift = [
            self.sway[0] * (paper[0] - 50) / 50,
            self.sway[1] * (ink[0] - 50) / 50 + self.sway[2] * (around.font == self.font),
            self.sway[3] * np.tanh(paper[1:] @ self.warm / np.linalg.norm(self.warm) / 25),
        ]
        misses = ([after[0].mean(), after[0].std(), turn] - self.ideal - shift) / [10, 5, 18]
        return float(-self.care @ np.hypot(1, misses) - 3 * np.mean(np.abs(after[0] - 50) > 48))

    def prefers(self, pictures: Pictures, question: Question) -> int:
        pixels = pictures[question.picture]
        start = harmonise(pixels, question.around)
        results = (styled(start, settings).colours(pixels) for settings in question.settings)
        return int(np.argmax([self.liking(pixels, result, question.around) for result in results]))


def question_for(pictures: Pictures, taste: Taste | None, rng: np.random.Generator) -> Question:
    names = rng.choice(list(pictures), 8 if taste else 1)
    return ask(pictures, [(name, random_page(rng), ()) for name in names], taste, rng)


def interview(
    rater: Rater, pictures: Pictures, count: int, rng: np.random.Generator, active: bool = True
) -> list[Choice]:
    """As the dashboard asks: the preference network is trained again after every 20 choices."""
    choices: list[Choice] = []
    taste = None
    while len(choices) < count:
        if active and choices and len(choices) % 20 == 0:
            taste = Taste(fit_preference(pictures, choices)[0].scores)
        question = question_for(pictures, taste, rng)
        choices.append((question, rater.prefers(pictures, question) ^ int(rng.random() < 0.1)))
    return choices


def agreement(rater: Rater, taste: Taste, pictures: Pictures, count: int, rng: np.random.Generator) -> Pixels:
    """On random pairs: the network's, and that of preferring the styling nearer to the standard grade."""
    rows = []
    for _ in range(count):
        question = question_for(pictures, None, rng)
        pixels, around = pictures[question.picture], question.around
        views = Scenes.of([(pixels, around, harmonise(pixels, around))] * 2).view(np.array(question.settings))
        guesses = (
            taste.scores(views).mean(axis=1).argmax(),
            np.linalg.norm(question.settings, axis=1).argmin(),
        )
        rows.append(np.equal(guesses, rater.prefers(pictures, question)))
    return np.mean(rows, axis=0)


def likings(rater: Rater, taste: Taste, pictures: Pictures, rng: np.random.Generator) -> dict[str, Pixels]:
    found = defaultdict(list)
    for pixels in pictures.values():
        around = random_page(rng)
        start, tries = harmonise(pixels, around), rng.uniform(-1, 1, (300, 3))
        views = Scenes.of([(pixels, around, start)]).pick(np.zeros(len(tries), int)).view(tries)
        searched = tries[np.argmax(taste.scores(views).mean(axis=1) + 0.5 * well_exposed(views))]
        low, high = np.percentile(pixels, [0.5, 99.5])
        for way, result in {
            "policy": taste.style(pixels, around).colours(pixels),
            "no edit": pixels,
            "auto-levels": ((pixels - low) / (high - low)).clip(0, 1),
            "standard grade": start.colours(pixels),
            "search": styled(start, searched).colours(pixels),
        }.items():
            found[way].append(rater.liking(pixels, result, around))
    return {way: np.array(values) for way, values in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--raters", type=int, default=5)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--uniform", action="store_true", help="ask about random pairs, as the chapter does")
    parser.add_argument("--no-policy", action="store_true")
    options = parser.parse_args()
    # One photo for each theme, so that unseen photos show unseen things.
    themes = {
        path.stem.rpartition("_")[0] or path.stem: path for path in sorted(options.photos.glob("*.jpg"))
    }
    paths = np.random.default_rng(options.seed).permutation(list(themes.values()))
    seen, unseen = (
        {path.name: some_pixels([load_image(path, 256)], 1024) for path in part}
        for part in (paths[:40], paths[40:140])
    )
    agreed, liked = [], defaultdict(list)
    for number in range(options.raters):
        rng = np.random.default_rng(options.seed + number)
        rater = Rater(rng)
        choices = interview(rater, seen, 300, rng, not options.uniform)
        with tempfile.TemporaryDirectory() as folder:
            if options.no_policy:
                taste = Taste(fit_preference(seen, choices)[0].scores)
            else:
                began = time.process_time()
                print(train_taste(seen, choices, Path(folder)), f"({time.process_time() - began:.0f} CPU s)")
                taste = load_taste(Path(folder))
                for way, values in likings(rater, taste, unseen, rng).items():
                    liked[way].extend(values)
        agreed.append(agreement(rater, taste, unseen, 500, rng))
        print(f"rater {number}: agreement {agreed[-1][0]:.1%}")
    print("mean agreement {:.1%}; nearer to the standard grade {:.1%}".format(*np.mean(agreed, axis=0)))
    for way, values in liked.items():
        print(
            f"{way:15} liking {np.mean(values):.2f}; "
            f"policy preferred {np.mean(np.greater(liked['policy'], values)):.0%}"
        )


if __name__ == "__main__":
    main()
