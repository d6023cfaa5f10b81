"""Restyles a picture."""

from collections.abc import Sequence
from mimetypes import guess_type
from pathlib import Path
from typing import Any

from engagecut.editors.restyle.request import Request, request_for
from engagecut.editors.restyle.results import SHEET, Restyled, variant_name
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
    names = [SHEET, *(variant_name(rank + 1, photo) for rank in range(request.search.count))]
    with output_folder(out, [image], names) as scratch:
        return restyle_into(scratch, [photo], request, settings or load_settings(), progress)


def restyle_into(
    folder: Path,
    photos: Sequence[Photo],
    request: Request,
    settings: Settings,
    progress: Progress,
    previews: bool = False,
) -> Restyled:
    """Restyles the first of `photos`. Any others are frames of its shot, which the looks must suit too."""
    from engagecut.editors.restyle.judging import judge_looks
    from engagecut.editors.restyle.writing import write_previews, write_variants

    verdict = judge_looks(photos, request, settings, span(progress, 0, 0.9))
    if previews:
        write_previews(folder, verdict)
    return write_variants(folder, photos[0], request, verdict, span(progress, 0.9, 1))
