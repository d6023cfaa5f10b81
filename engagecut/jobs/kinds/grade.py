"""Applies a recipe to an uploaded image or video at full size."""

from typing import Any

from engagecut.jobs.queue import JobContext


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.grading.apply import apply_grade
    from engagecut.editors.grading.recipe import parse_recipe
    from engagecut.media.images import is_image

    source = job.upload(job.params["upload"]).path
    out = job.folder / f"{source.stem}-graded{source.suffix if is_image(source) else '.mp4'}"
    notes = apply_grade(parse_recipe(job.params["recipe"]), source, out=out, progress=job.progress)
    return {"name": out.name, "notes": notes}
