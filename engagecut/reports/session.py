"""Gathers a session's report from the store."""

from sqlalchemy import Connection

from engagecut.accounts.consent import read_consent
from engagecut.records import Way
from engagecut.reports.formats import clock, length
from engagecut.reports.report import Report, report_of
from engagecut.reports.trends import earlier_points
from engagecut.settings import Settings
from engagecut.store.history import list_calls, session_totals
from engagecut.store.markers import read_markers
from engagecut.store.people import owned_person
from engagecut.store.seconds import read_seconds
from engagecut.store.sessions import Session
from engagecut.store.transcripts import read_words
from engagecut.store.uploaded_calls import find_uploaded_call

_UNSEEN_END_S = 120


def load_report(connection: Connection, settings: Settings, session: Session) -> Report:
    uploaded = find_uploaded_call(connection, session.id)
    report = report_of(
        read_seconds(connection, session.id),
        session.title,
        uploaded.notes if uploaded else (),
        read_words(settings, session.id),
    )
    at = session.started_at or session.created_at
    stored = {
        "at": at,
        "way": session.way,
        "simulated": session.simulated,
        "in_progress": session.ended_at is None,
        "markers": read_markers(connection, session.id),
        "questionnaires": session_totals(connection, session.id),
        "notes": [*report.notes, *_unseen_end(session, report.summary.duration_s)],
        "consent": read_consent(connection, session.id),
    }
    if session.person_id:
        stored["person"] = owned_person(connection, session.owner_id, session.person_id).name
        calls = list_calls(connection, session.owner_id, session.person_id)
        stored["earlier"] = earlier_points(calls, session.model, at)
    return report.model_copy(update=stored)


def _unseen_end(session: Session, duration_s: int) -> list[str]:
    """A page that closes early and a session that is ended late look the same from here."""
    if session.way is Way.UPLOAD or not (session.started_at and session.ended_at and duration_s):
        return []
    unseen_s = round(session.ended_at - session.started_at) - duration_s
    note = (
        f"Nothing arrived after {clock(duration_s)}, and the session stayed open for {length(unseen_s)} "
        "more. If the call went on, that part was not seen, and no figure here includes it."
    )
    return [note] if unseen_s > _UNSEEN_END_S else []
