"""Restyles a picture."""

import re
from mimetypes import guess_type
from pathlib import Path
from typing import Any

from engagecut.editors.restyle.request import Request, request_for
from engagecut.editors.restyle.results import Restyled
from engagecut.errors import EngagecutError
from engagecut.files import output_folder
from engagecut.media.images import Photo, load_image
from engagecut.progress import Progress, silent, span
from engagecut.settings import Settings, load_settings


def restyle(
    image: str | Path,
    attribute: str,
    out: str | Path,
    *,
    settings: Settings | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Restyled:
    """Writes variants of `image` that show more of `attribute` to the folder `out`, the best first.

    `attribute` is a phrase, "memorable", or with `ratings` a column of that CSV file of rated pictures.
    The other `options` are count, strength, sampler, evaluations, seed and weights.
    """
    request, image, out = request_for(attribute, **options), Path(image), Path(out)
    if (guess_type(image)[0] or "").startswith("video/"):
        raise EngagecutError(
            f"{image.name} is a video. To restyle one of its shots, run `engagecut suggest` on it, "
            "and then name that folder with --at."
        )
    photo = load_image(image)
    if image.resolve().parent == out.resolve() and re.fullmatch(r"\d\d\.(jpg|png)|sheet\.jpg", image.name):
        raise EngagecutError(f"A result would replace {image}. Name another folder with --out.")
    with output_folder(out, [image]) as scratch:
        return restyle_into(scratch, photo, request, False, settings or load_settings(), progress)


def restyle_into(
    folder: Path, photo: Photo, request: Request, steady: bool, settings: Settings, progress: Progress
) -> Restyled:
    """`steady` keeps to looks that suit every frame of a shot."""
    from engagecut.editors.restyle.judging import judge_looks
    from engagecut.editors.restyle.writing import write_variants

    verdict = judge_looks(photo, request, steady, settings, span(progress, 0, 0.9))
    return write_variants(folder, photo, request, verdict, steady, span(progress, 0.9, 1))
