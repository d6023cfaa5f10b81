"""Training examples: random edits of a folder's pictures, some of them compressed."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from engagecut.editors.grading.colour import Pixels, luma
from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.reverse.align import Pair
from engagecut.editors.grading.reverse.features import FEATURE_PIXELS, pair_features
from engagecut.editors.grading.reverse.generate import describe, random_edit
from engagecut.editors.grading.reverse.guess import UNITS
from engagecut.editors.grading.reverse.samples import SMEAR, Samples, sample
from engagecut.editors.grading.reverse.solve import within_limits
from engagecut.editors.grading.spatial import frame_reach
from engagecut.media.images import load_image
from engagecut.progress import Progress


@dataclass(frozen=True)
class Examples:
    pairs: Pixels
    texts: list[str]
    present: Pixels
    strengths: Pixels


def make_examples(pictures: list[Path], count: int, rng: np.random.Generator, progress: Progress) -> Examples:
    rows = []
    for number, path in enumerate(pictures):
        progress(number / len(pictures), "Generating edits")
        rgb = load_image(path, int(rng.integers(320, 640))).rgb8
        jpeg = cv2.imdecode(cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], cv2.IMREAD_COLOR)
        seen, reach = np.ones(rgb.shape[:2], bool), frame_reach(rgb.shape[1], rgb.shape[0])
        pool = sample(Pair(rgb, jpeg, seen, reach, max(rgb.shape)), 4 * FEATURE_PIXELS)
        for _ in range(-(-count // len(pictures))):
            start = rng.integers(3 * FEATURE_PIXELS)
            rows.append(_example(pool.pick(slice(start, start + FEATURE_PIXELS)), rng))
    pairs, texts, present, strengths = zip(*rows, strict=True)
    return Examples(
        np.array(pairs), list(texts), np.array(present, np.float32), np.array(strengths, np.float32)
    )


def _example(samples: Samples, rng: np.random.Generator) -> tuple[Pixels, str, list[bool], Pixels]:
    damage = (samples.edited - samples.source) * float(rng.choice([0, rng.uniform(0.3, 1.2)]))
    samples, edit = _vary(samples, rng), random_edit(rng)
    if rng.random() < 0.2:  # People also go gentler, and far bolder.
        edit = {name: within_limits(name, values * rng.uniform(0.5, 3)) for name, values in edit.items()}
    resampled = {SMEAR: rng.uniform(0, 0.8, 1), "sharpen": rng.uniform(-0.2, 0.05, 1)} if damage.any() else {}
    edited = samples.predict(resampled | edit) + damage * (0.4 if "blur" in edit else 1)
    if "black_and_white" in edit and "colour_curves" not in edit:
        edited = np.array([luma(edited)] * 3)
    features = pair_features(replace(samples, edited=np.round(edited.clip(0, 1) * 255) / 255))
    values = np.concatenate([edit.get(name, np.zeros(op.size)) for name, op in OPERATIONS.items()])
    text = describe(edit, rng) if rng.random() < 0.5 else ""
    return features, text, [name in edit for name in OPERATIONS], values / UNITS


def _vary(samples: Samples, rng: np.random.Generator) -> Samples:
    """Shuffles the palette, since any one collection has its own: old paintings are dark and brown."""
    order = rng.permutation(3) if rng.random() < 0.6 else np.arange(3)
    richer, gain, invert = rng.uniform(-0.3, 1.2), rng.uniform(0.8, 1.5), rng.random() < 0.25

    def linear(rgb: Pixels) -> Pixels:
        rgb = rgb[..., order, :]
        return (rgb + richer * (rgb - rgb.mean(axis=-2, keepdims=True))) * (-gain if invert else gain)

    return replace(
        samples, blurred=(linear(samples.blurred) + invert).clip(0, 1), crisp=linear(samples.crisp)
    )
