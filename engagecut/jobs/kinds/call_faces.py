"""Finds who shows in an uploaded call, and where its sound could hold the participant's voice."""

from typing import Any

from engagecut.jobs.queue import JobContext
from engagecut.store.uploaded_calls import require_recording


def run(job: JobContext) -> dict[str, Any]:
    from PIL import Image

    from engagecut.media.probe import probe
    from engagecut.models.survey import survey_faces

    path = require_recording(job.settings, str(job.session_id))
    job.progress(0.1, "Looking for faces")
    faces = []
    for number, candidate in enumerate(survey_faces(path, job.settings), start=1):
        Image.fromarray(candidate.portrait).save(job.folder / f"{number}.jpg", quality=90)
        faces.append({"picture": f"{number}.jpg", "pick": candidate.pick.model_dump()})
    return {"faces": faces, "channels": [track.channels for track in probe(path).audio]}
