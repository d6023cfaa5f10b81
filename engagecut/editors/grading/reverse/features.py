"""What the network's two streams read: statistics of the pair, and hashed words."""

import re
import zlib
from functools import cache

import numpy as np

from engagecut.editors.grading.colour import YCBCR, Pixels, band_shares, luma, mix
from engagecut.editors.grading.reverse.generate import PHRASEBOOK
from engagecut.editors.grading.reverse.samples import Samples

FEATURE_PIXELS = 1024
TEXT_SIZE = 2048
MAX_TEXT_CHARACTERS = 2000
_LEVELS = np.linspace(0, 1, 8, dtype=np.float32)[:, None]


def pair_features(samples: Samples) -> Pixels:
    """Regressions of the change on the source's tones, colours, place and detail, and how well each fits."""
    source, edited = mix(YCBCR, samples.source), mix(YCBCR, samples.edited)
    change, level = edited - source, source[:1]
    tones = np.maximum(0, 1 - 7 * np.abs(level - _LEVELS))
    bands = band_shares(samples.source)
    soft = [luma(samples.blurred[index]) - level[0] for index in (2, 5)]
    place = np.array([samples.reach * edited[0], luma(samples.crisp), *soft])
    bases = (
        np.vstack([np.ones_like(level), source]),
        np.vstack([tones, source[1:], source[1:] * (level - 0.5), place]),
        np.vstack([tones, bands, place]),
    )
    parts = [tones.mean(axis=1), np.sqrt(bands.mean(axis=1)), source.std(axis=1), edited.std(axis=1)]
    parts += [source.mean(axis=1), edited.mean(axis=1), place.std(axis=1)]
    # Clipped pixels hide what was done to them.
    weights = np.where((samples.edited.max(axis=0) > 0.99) | (samples.edited.min(axis=0) < 0.01), 0.05, 1)
    for basis in bases:
        weighted = basis * weights
        fit = np.linalg.solve(weighted @ basis.T + 0.01 * np.eye(len(basis)), weighted @ change.T)
        left = np.sqrt((change - fit.T @ basis) ** 2 @ weights / weights.sum())
        parts += [np.arcsinh(8 * fit.ravel()), np.log(left + 1e-3)]
    return np.concatenate(parts).astype(np.float32)


def text_features(text: str) -> Pixels:
    """Leaves out words that the network never saw, since each would pass for a word with the same hash."""
    return hashed({term: weight for term, weight in terms_of(text).items() if _is_known(term)})


def terms_of(text: str) -> dict[str, float]:
    """Words, stems and pairs of stems: "brighten" helps with "brightness", and "less" finds its noun."""
    words = _words(text[:MAX_TEXT_CHARACTERS])
    stems = [word[:4] for word in words]
    pairs = [f"{first} {second}" for gap in (1, 2) for first, second in zip(stems, stems[gap:], strict=False)]
    return dict.fromkeys(pairs, 0.5) | dict.fromkeys([*words, *(f"{stem}-" for stem in stems)], 1)


def hashed(terms: dict[str, float]) -> Pixels:
    features = np.zeros(TEXT_SIZE, np.float32)
    features[[zlib.crc32(term.encode()) % TEXT_SIZE for term in terms]] = list(terms.values())
    return features


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower().replace("colour", "color"))


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(term for word in _words(PHRASEBOOK) for term in terms_of(word))


def _is_known(term: str) -> bool:
    parts = [f"{stem}-" for stem in term.split()] if " " in term else [term]
    return _vocabulary().issuperset(parts)
