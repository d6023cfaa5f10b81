"""Restyles an uploaded picture, or a screening's frame or shot."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from engagecut.jobs.queue import JobContext
from engagecut.store.screenings import read_screening


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.restyle.api import restyle_into
    from engagecut.editors.restyle.request import request_for
    from engagecut.editors.restyle.shot import photos_of, shot_of
    from engagecut.editors.screening.measurements import load_footage
    from engagecut.media.images import load_image
    from engagecut.media.picking import pick_photos

    params, shot = job.params, None
    if job.screening_id:
        with job.db.connect() as connection:
            footage = load_footage(job.settings, read_screening(connection, job.screening_id))
        shot = shot_of(footage.shots, params["frame"]) if params["shot"] else None
        photos = photos_of(footage.media, shot) if shot else pick_photos(footage.media, [params["frame"]])
    else:
        photos = [load_image(job.upload(params["picture"]).path)]
    ratings = params["ratings"] and job.upload(params["ratings"]).path
    rated = {each.name: each.path for each in map(job.upload, params["rated"] if ratings else ())}
    # What is learnt of a user's pictures must not outlast them in the server's cache.
    with TemporaryDirectory(dir=job.folder) as scratch:
        request = request_for(
            params["attribute"], ratings, rated=rated, cache_dir=Path(scratch), **params["search"]
        )
        result = restyle_into(job.folder, photos, request, job.settings, job.progress, previews=True)
    return {"restyled": result.model_dump(mode="json"), "shot": shot and [shot.start, shot.stop]}
