"""From a picture and a request to the looks worth offering, in the judge's order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engagecut.editors.restyle.attributes import Attribute, memorability, phrase
from engagecut.editors.restyle.field import as_tensor
from engagecut.editors.restyle.finish import Finisher
from engagecut.editors.restyle.networks import Networks
from engagecut.editors.restyle.request import Request
from engagecut.editors.restyle.scene import Look, Scene, Trials
from engagecut.editors.restyle.search import search
from engagecut.editors.restyle.siglip import Siglip
from engagecut.editors.restyle.student import distil
from engagecut.media.images import Photo, flattened, shrink
from engagecut.models.face import find_faces
from engagecut.progress import Progress, span
from engagecut.records import Box
from engagecut.settings import Settings

PREVIEW_SIDE = 720
_MAIN_FACES = 3
_SPARE = 4


@dataclass(frozen=True)
class Judged:
    look: Look
    gain: float
    preview: NDArray[np.uint8]


@dataclass(frozen=True)
class Verdict:
    """It names the judge and does not hold it, so that its model has gone when large pictures are written."""

    judge: str
    unit: str
    original: NDArray[np.uint8]
    original_score: float
    looks: list[Judged]
    notes: list[str]
    steady: bool
    """The looks are for a whole shot."""


def judge_looks(photos: Sequence[Photo], request: Request, settings: Settings, progress: Progress) -> Verdict:
    progress(0, "Loading the models")
    photo, others = photos[0], [shrink(each.rgb, PREVIEW_SIDE) for each in photos[1:]]
    networks = Networks.load(request.weights)
    attribute, notes = _attribute(request, settings, span(progress, 0, 0.15))
    rgb = shrink(photo.rgb, PREVIEW_SIDE)
    alpha = None if photo.alpha is None else shrink(photo.alpha, PREVIEW_SIDE)
    backdrop, finish = photo.backdrop, Finisher(rgb)
    original = flattened(rgb, alpha, backdrop)
    picture, faces = as_tensor(original), find_faces(original, settings)
    shot = [(as_tensor(each), find_faces(each, settings)) for each in others]
    scene = Scene(networks, picture, faces, shot, None if alpha is None else as_tensor(alpha[..., None]))
    trials = Trials(scene, distil(attribute, scene, request.search.seed, span(progress, 0.15, 0.55)))
    search(trials, request.search, span(progress, 0.55, 0.85))

    original_score, judged = float(attribute.score(picture)), list[Judged]()
    for look in trials.best(request.search.count + _SPARE):
        if len(judged) == request.search.count:
            break
        progress(0.85 + 0.15 * len(judged) / request.search.count, f"Asking {attribute.judge}")
        preview = flattened(finish(look.field), alpha, backdrop)
        if _faces_survive(faces, preview, settings):
            judged.append(Judged(look, float(attribute.score(as_tensor(preview))) - original_score, preview))
    judged.sort(key=lambda each: -each.gain)
    return Verdict(attribute.judge, attribute.unit, original, original_score, judged, notes, scene.steady)


def _attribute(request: Request, settings: Settings, progress: Progress) -> tuple[Attribute, list[str]]:
    if request.memorability:
        return memorability(), []
    if request.ratings is None:
        return phrase(Siglip(settings.siglip), request.attribute), []
    from engagecut.editors.restyle.ratings import embed, fit_ratings, read_ratings

    ratings, siglip = read_ratings(request.ratings, request.attribute, request.rated), Siglip(settings.siglip)
    embeddings = embed(siglip, list(ratings), request.cache_dir or settings.cache_dir, progress)
    attribute, agreement = fit_ratings(siglip, embeddings, list(ratings.values()))
    fit = f"Learnt from {len(ratings)} pictures. On ones left out, its rank correlation is {agreement:.2f}."
    return attribute, [fit]


def _faces_survive(faces: list[Box], restyled: NDArray[np.uint8], settings: Settings) -> bool:
    """The detector must still find the largest faces where they were."""
    found = find_faces(restyled, settings) if faces else []
    return all(
        any(
            abs(new.left - old.left) < old.width / 2 and abs(new.top - old.top) < old.height / 2
            for new in found
        )
        for old in faces[:_MAIN_FACES]
    )
