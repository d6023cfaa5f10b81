"""Gets a screening's cut ready for viewers. A second screening first renders its cut from the first's."""

import shutil
from typing import Any

from engagecut.editors.screening.layout import source_of
from engagecut.jobs.queue import JobContext
from engagecut.progress import span
from engagecut.store.screenings import change_screening, read_screening


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.contract import Proposal
    from engagecut.editors.export.files import write_timeline
    from engagecut.editors.screening.cut import match_cuts, prepare_cut
    from engagecut.editors.screening.refresh import refresh
    from engagecut.editors.timeline.build import build_timeline
    from engagecut.media.probe import probe

    assert job.screening_id
    with job.db.connect() as connection:
        screening = read_screening(connection, job.screening_id)
    source, rendered = source_of(job.settings, screening), 0.0
    if screening.recut_of and not source.exists():
        with job.db.connect() as connection:
            first = probe(source_of(job.settings, read_screening(connection, screening.recut_of)))
        timeline, rendered = build_timeline(first, [Proposal(**edit) for edit in job.params["edits"]]), 0.6
        write_timeline(timeline, job.folder / source.name, span(job.progress, 0, rendered))
        source.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.move(job.folder / source.name, source)
    playable, duration_s = prepare_cut(job.settings, screening, span(job.progress, rendered, 0.98))
    if screening.recut_of and not screening.recut_shared:
        match_cuts(job.db, job.settings, screening)
    with job.db.begin() as connection:
        change_screening(connection, screening.id, playable=playable, duration_s=duration_s)
    refresh(job.db, job.settings, screening.id)
    return {}
