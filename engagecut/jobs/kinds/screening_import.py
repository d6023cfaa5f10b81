"""Adds uploaded audience files to a screening."""

from typing import Any

from engagecut.jobs.queue import JobContext
from engagecut.progress import span
from engagecut.store.screenings import read_screening
from engagecut.store.uploads import remove_upload


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.screening.imports import import_files
    from engagecut.editors.screening.refresh import refresh

    assert job.screening_id
    with job.db.connect() as connection:
        screening = read_screening(connection, job.screening_id)
    uploads = [job.upload(each) for each in job.params["uploads"]]
    added = import_files(
        job.db, job.settings, screening, [each.path for each in uploads], span(job.progress, 0, 0.8)
    )
    job.progress(0.8, "Updating the suggestions")
    refresh(job.db, job.settings, screening.id)
    with job.db.begin() as connection:
        for upload in uploads:
            remove_upload(connection, upload)
    return {"files": len(uploads), "viewers": added}
