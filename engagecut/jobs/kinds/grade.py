"""Applies a recipe to an uploaded image or video at full size."""

from typing import Any

from engagecut.jobs.queue import JobContext
from engagecut.store.uploads import owned_upload


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.grading.apply import apply_grade
    from engagecut.editors.grading.recipe import parse_recipe
    from engagecut.media.images import is_image

    with job.db.connect() as connection:
        source = owned_upload(connection, job.settings, job.owner_id, job.params["upload"]).path
    out = job.folder / f"{source.stem}-graded{source.suffix if is_image(source) else '.mp4'}"
    notes = apply_grade(parse_recipe(job.params["recipe"]), source, out=out, progress=job.progress)
    return {"name": out.name, "notes": notes}
