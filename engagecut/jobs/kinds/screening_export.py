"""Writes a screening's cut with the accepted edits, as a video or a timeline."""

from typing import Any

from engagecut.editors.screening.layout import source_of, subtitles_of
from engagecut.jobs.queue import JobContext
from engagecut.store.screenings import read_screening


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.contract import Suggestion
    from engagecut.editors.export.project import export_edits
    from engagecut.media.probe import probe

    assert job.screening_id
    with job.db.connect() as connection:
        screening = read_screening(connection, job.screening_id)
    info = probe(source_of(job.settings, screening))
    edits = [Suggestion(**edit) for edit in job.params["edits"]]
    subtitles, to = (
        subtitles_of(job.settings, screening),
        job.folder / f"{info.path.stem}-recut{job.params['suffix']}",
    )
    done = export_edits(
        info, edits, to, subtitles, job.progress, media_path=job.params["media_path"] or info.path.name
    )
    return {"files": [path.name for path in (done.path, *done.side_files)], "notes": list(done.notes)}
