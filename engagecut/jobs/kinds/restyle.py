"""Restyles an uploaded picture, or a screening's frame or shot."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from engagecut.jobs.queue import JobContext
from engagecut.store.screenings import read_screening
from engagecut.store.uploads import owned_upload

_PREVIEW_SIDE = 720


def preview_name(rank: int) -> str:
    """Rank 0 is the original."""
    return f"preview-{rank}.jpg"


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.restyle.api import restyle_into
    from engagecut.editors.restyle.request import request_for
    from engagecut.editors.restyle.shot import shot_of
    from engagecut.editors.screening.measurements import load_footage
    from engagecut.editors.thumbnails import frame_as_photo
    from engagecut.media.images import flattened, load_image, save_image, shrink

    params, shot = job.params, None

    def uploaded(upload_id: str) -> Path:
        with job.db.connect() as connection:
            return owned_upload(connection, job.settings, job.owner_id, upload_id).path

    if job.screening_id:
        with job.db.connect() as connection:
            footage = load_footage(job.settings, read_screening(connection, job.screening_id))
        shot = shot_of(footage.shots, params["frame"]) if params["shot"] else None
        photo = frame_as_photo(footage.media, shot[len(shot) // 2] if shot else params["frame"])
    else:
        photo = load_image(uploaded(params["picture"]))
    request = request_for(
        params["attribute"], params["ratings"] and uploaded(params["ratings"]), **params["search"]
    )
    with TemporaryDirectory(dir=job.folder) as scratch:
        if params["ratings"]:
            rated = {path.name: path for path in map(uploaded, params["rated"])}
            # What is learnt of a user's pictures must not outlast them in the server's cache.
            request = request.model_copy(update={"rated": rated, "cache_dir": Path(scratch)})
        result = restyle_into(job.folder, photo, request, shot is not None, job.settings, job.progress)
    backdrop = photo.backdrop
    save_image(
        job.folder / preview_name(0), shrink(flattened(photo.rgb, photo.alpha, backdrop), _PREVIEW_SIDE)
    )
    for variant in result.variants:
        small = load_image(job.folder / variant.file, _PREVIEW_SIDE)
        save_image(job.folder / preview_name(variant.rank), flattened(small.rgb, small.alpha, backdrop))
    return {"restyled": result.model_dump(mode="json"), "shot": shot and [shot.start, shot.stop]}
