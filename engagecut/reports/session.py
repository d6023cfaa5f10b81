"""Gathers what one session's report shows. Its JSON is the report's machine-readable form."""

from collections.abc import Sequence
from typing import Literal

from sqlalchemy import Connection

from engagecut.accounts.consent import Consent, read_consent
from engagecut.records import Moment, Record, Second, Way, Word
from engagecut.reports.trends import Point, earlier_points
from engagecut.settings import Settings
from engagecut.store.history import list_calls, session_totals
from engagecut.store.markers import Marker, read_markers
from engagecut.store.people import owned_person
from engagecut.store.seconds import read_seconds
from engagecut.store.sessions import Session
from engagecut.store.transcripts import read_words
from engagecut.store.uploaded_calls import find_uploaded_call
from engagecut.streaming.moments import find_moments
from engagecut.streaming.summary import Summary, summary_of


class Report(Record):
    version: Literal[1] = 1
    title: str
    person: str | None = None
    at: float | None = None
    way: Way | None = None
    simulated: bool = False
    in_progress: bool = False
    model: str
    summary: Summary
    moments: list[Moment]
    markers: list[Marker] = []
    earlier: list[Point] = []
    """This person's last sessions that were measured in the same way."""
    questionnaires: dict[str, float] = {}
    consent: Consent | None = None
    notes: list[str]
    words: list[Word]
    seconds: list[Second]


def report_of(
    seconds: Sequence[Second], title: str = "", notes: Sequence[str] = (), words: Sequence[Word] = ()
) -> Report:
    """From seconds alone, in order. `notes` are what the analysis had to say, such as where a file ended."""
    moments = find_moments(seconds)
    return Report(
        title=title,
        model=seconds[-1].model if seconds else "",
        summary=summary_of(seconds, moments),
        moments=moments,
        notes=list(notes),
        words=list(words),
        seconds=list(seconds),
    )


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
        "consent": read_consent(connection, session.id),
    }
    if session.person_id:
        stored["person"] = owned_person(connection, session.owner_id, session.person_id).name
        calls = list_calls(connection, session.owner_id, session.person_id)
        stored["earlier"] = earlier_points(calls, session.model, at)
    return report.model_copy(update=stored)
