"""A few thousand pixels stand for a pair, with enough about each to predict any recipe's result there."""

from dataclasses import dataclass

import numpy as np

from engagecut.editors.grading import spatial
from engagecut.editors.grading.colour import Pixels, luma
from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.render import planes
from engagecut.editors.grading.reverse.align import Pair

Strengths = dict[str, Pixels]
"""The numbers of each operation in use."""

BLURS = (0, 0.12, 0.18, 0.25, 0.35, 0.5, 0.7, 1)
SMEAR = "smear"
"""Not an operation: compression stores colour at half size, which must not be taken for less saturation."""
ORDER = (SMEAR, *OPERATIONS)


@dataclass(frozen=True)
class Samples:
    """Each array ends in channels x pixels."""

    blurred: Pixels
    """The source at each of `BLURS`."""
    crisp: Pixels
    """What sharpening by 1 adds."""
    reach: Pixels
    edited: Pixels
    long_side_px: float

    @property
    def source(self) -> Pixels:
        return self.blurred[0]

    def pick(self, which: slice | Pixels) -> "Samples":
        arrays = (self.blurred, self.crisp, self.reach, self.edited)
        blurred, crisp, reach, edited = (np.ascontiguousarray(array[..., which]) for array in arrays)
        return Samples(blurred, crisp, reach, edited, self.long_side_px)

    def step(self, name: str, values: Pixels, rgb: Pixels) -> Pixels:
        """One operation on `rgb`, which is channels x variants x pixels."""
        numbers = values.tolist()
        if name == SMEAR:
            return rgb - numbers[0] * (self.crisp - luma(self.crisp))[:, None]
        if name == "sharpen":
            return (rgb + numbers[0] * self.crisp[:, None]).clip(0, 1)
        if name == "blur":
            below = min(int(np.searchsorted(BLURS, numbers[0], "right")), len(BLURS) - 1) - 1
            share = (numbers[0] - BLURS[below]) / (BLURS[below + 1] - BLURS[below])
            blurred = (1 - share) * self.blurred[below] + share * self.blurred[below + 1]
            return rgb + (blurred - self.source)[:, None]
        if name == "vignette":
            return rgb.clip(0, 1) * spatial.vignette(self.reach, *numbers)
        return OPERATIONS[name].function(rgb, *numbers)

    def predict(self, strengths: Strengths) -> Pixels:
        rgb = self.source[:, None]
        for name in ORDER:
            if name in strengths:
                rgb = self.step(name, strengths[name], rgb)
        return rgb[:, 0].clip(0, 1)


def sample(pair: Pair, count: int) -> Samples:
    """In random order. Rare colours are drawn more often, since another photo may be full of them."""
    rng = np.random.default_rng(0)
    places = rng.choice(np.flatnonzero(pair.seen), 4 * count)
    cells = (pair.source.reshape(-1, 3)[places] >> 5) @ [64, 8, 1]
    weights = np.bincount(cells)[cells] ** -0.3
    places = rng.choice(places, count, p=weights / weights.sum())

    def at(image: Pixels) -> Pixels:
        return np.ascontiguousarray(image.reshape(-1, 3)[places].T)

    source = pair.source.astype(np.float32) / 255
    return Samples(
        np.array([at(spatial.blur(source, amount, pair.long_side_px)) for amount in BLURS]),
        at(spatial.sharpen(source, 1, pair.long_side_px)) - at(source),
        pair.reach.ravel()[places],
        planes(pair.edited.reshape(-1, 3)[places]),
        pair.long_side_px,
    )
