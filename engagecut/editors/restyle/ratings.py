"""An attribute of the user's own: a ridge regression from SigLIP's embeddings to their rated pictures."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict

from engagecut.editors.restyle.attributes import Attribute, along
from engagecut.editors.restyle.field import as_tensor
from engagecut.editors.restyle.siglip import MODEL, SIDE, Siglip
from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.media.images import load_image
from engagecut.progress import Progress, silent
from engagecut.sheets import cell_error, column_name, numbers, read_sheet

MIN_RATED, MAX_RATED = 20, 5000


def read_ratings(path: Path, attribute: str, given: Mapping[str, Path] | None = None) -> dict[Path, float]:
    """Each picture's mean rating, from the column named like the attribute or else `rating`."""
    table = read_sheet(path, ("file", column_name(attribute)), ("file", "rating"))
    column = column_name(attribute) if column_name(attribute) in table else "rating"
    rated: dict[Path, list[float]] = {}
    paths: dict[str, PureWindowsPath] = {}
    for row, (name, rating) in enumerate(zip(table["file"], numbers(table, column), strict=True)):
        if np.isnan(rating):
            continue
        written = PureWindowsPath(name)  # It takes either kind of slash.
        if given is not None and paths.setdefault(written.name, written) != written:
            raise cell_error(
                table, row, "file", "Another has that name, and uploads have no folders. Rename one"
            )
        picture = path.parent / written.as_posix() if given is None else given.get(written.name)
        if picture is None or not os.path.isfile(picture):  # noqa: PTH113  Path.is_file raises on a long name.
            remedy = "Give its path from the table's folder" if given is None else "Upload it too"
            raise cell_error(table, row, "file", f"There is no such picture. {remedy}")
        rated.setdefault(picture.resolve(), []).append(rating)
    if not MIN_RATED <= len(rated) <= MAX_RATED:
        raise EngagecutError(
            f"{path.name} rates {len(rated)} pictures, and it takes from {MIN_RATED} to {MAX_RATED}. "
            + ("Rate more, some low and some high." if len(rated) < MIN_RATED else "Leave some out.")
        )
    means = {picture: float(np.mean(values)) for picture, values in rated.items()}
    if len(set(means.values())) == 1:
        raise EngagecutError(
            f"Every picture in {path.name} has the same rating. Rate some low and some high."
        )
    return means


def embed(
    siglip: Siglip, pictures: list[Path], cache_dir: Path, progress: Progress = silent
) -> NDArray[np.float32]:
    """Each embedding is kept, since the same ratings serve many pictures."""
    rows = []
    for done, picture in enumerate(pictures):
        progress(done / len(pictures), "Looking at the rated pictures")
        rgb = load_image(picture, 2 * SIDE).rgb8
        kept = cache_dir / "embeddings" / f"{hashlib.sha256(MODEL.encode() + rgb.tobytes()).hexdigest()}.npy"
        try:
            rows.append(np.load(kept))
        except (OSError, ValueError, EOFError):
            rows.append(siglip.pictures(as_tensor(rgb))[0].numpy())
            with suppress(EngagecutError), output_file(kept) as scratch:  # The cache may be read-only.
                np.save(scratch, rows[-1])
    return np.array(rows)


def predictor() -> RidgeCV:
    return RidgeCV(np.logspace(-2, 1.5, 8))


def fit_ratings(
    siglip: Siglip, embeddings: NDArray[np.float32], ratings: list[float]
) -> tuple[Attribute, float]:
    """Also the rank correlation on pictures left out. Ratings that it cannot predict are refused."""
    guesses = cross_val_predict(predictor(), embeddings, ratings, cv=KFold(10, shuffle=True, random_state=0))
    agreement = spearmanr(guesses, ratings, alternative="greater")
    if not agreement.pvalue < 0.05:
        raise EngagecutError(
            f"These {len(ratings)} ratings cannot be told from their pictures: on pictures left out "
            f"the rank correlation is {agreement.statistic:.2f}, which chance could give. "
            "Rate more pictures, or use a phrase."
        )
    fit = predictor().fit(embeddings, ratings)
    weights = torch.from_numpy(fit.coef_).float()
    judge = "the predictor of your ratings"
    return along(siglip, weights, judge, "on your scale", float(fit.intercept_)), float(agreement.statistic)
