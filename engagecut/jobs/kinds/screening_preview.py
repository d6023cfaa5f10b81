"""Renders the seconds around one suggestion, as they are and as they would be."""

from typing import Any

from engagecut.editors.screening.layout import source_of
from engagecut.jobs.queue import JobContext
from engagecut.store.screenings import read_screening


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.contract import Proposal
    from engagecut.editors.render.preview import write_preview
    from engagecut.media.probe import probe

    assert job.screening_id
    with job.db.connect() as connection:
        info = probe(source_of(job.settings, read_screening(connection, job.screening_id)))
    edit, *others = (Proposal(**each) for each in job.params["edits"])
    before, after = write_preview(info, edit, job.folder, job.progress, others=others)
    return {"before": before.name, "after": after.name}
