"""Measures an uploaded call, and stores its seconds as a live call's are stored."""

import re
import time
from typing import Any

from engagecut.accounts.consent import has_consent
from engagecut.errors import EngagecutError
from engagecut.jobs.queue import JobContext
from engagecut.records import Ended, Event, Scored
from engagecut.store import transcripts
from engagecut.store.sessions import owned_session, start_session
from engagecut.store.uploaded_calls import change_uploaded_call, clear_results, require_recording

_COMMAND_LINE_ADVICE = re.compile(r"(?<=\.) [^.]*(--|`engagecut).*")


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.models.analysis import analyze_seconds
    from engagecut.models.survey import Pick
    from engagecut.streaming.sink import apply

    with job.db.connect() as connection:
        session = owned_session(connection, job.owner_id, str(job.session_id))
    path = require_recording(job.settings, session.id)
    pick = Pick(**job.params["pick"]) if job.params["pick"] else None
    analysis = analyze_seconds(
        path, job.settings, session.options, pick, job.params["voice"], job.progress, video=pick is not None
    )
    now = time.time()
    events: list[Event] = [
        Scored(session_id=session.id, ended_at=now, revision=0, second=one) for one in analysis.seconds
    ]
    notes = [
        _COMMAND_LINE_ADVICE.sub("", note).replace(path.name, "the recording") for note in analysis.notes
    ]
    with job.db.begin() as connection:
        clear_results(connection, session.id)
        if not has_consent(connection, session.id):
            raise EngagecutError("Consent was withdrawn, so the results were not stored.")
        start_session(connection, session.id, analysis.seconds[-1].model, now)
        apply(connection, [*events, Ended(session_id=session.id, ended_at=now)])
        change_uploaded_call(connection, session.id, notes=[note[0].upper() + note[1:] for note in notes])
        if session.options.keep_transcript:
            transcripts.replace_words(job.settings, session.id, analysis.words)
    return {}
