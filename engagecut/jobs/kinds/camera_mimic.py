"""Carries a preset, or the move that a `camera_read` job found, over to an uploaded target."""

from typing import Any

from engagecut.jobs.queue import JobContext, owned_job
from engagecut.progress import span


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.camera.compare import side_by_side
    from engagecut.editors.camera.mimic import mimic_camera
    from engagecut.media.probe import probe

    params, read = job.params, None
    if params["read_job"]:
        with job.db.connect() as connection:
            read = owned_job(connection, job.owner_id, params["read_job"])
    target = job.upload(params["target"]).path
    result = mimic_camera(
        job.settings.folder("jobs", read.id) / "move.json" if read else params["preset"],
        target,
        job.folder / f"{target.stem} moved.mp4",
        depth=params["depth"] and job.upload(params["depth"]).path,
        settings=job.settings,
        progress=span(job.progress, 0, 0.85),
        **params["options"],
    )
    compared = None
    if read and (start := read.result["start_frame"]) is not None:
        compared = "side by side.mp4"
        reference = probe(job.upload(read.params["reference"]).path)
        used = range(start, start + len(result.move.path))
        progress = span(job.progress, 0.85, 1)
        side_by_side(reference, used, probe(result.path), result.move_frames, job.folder / compared, progress)
    return {"video": result.path.name, "compared": compared, "notes": result.notes}
