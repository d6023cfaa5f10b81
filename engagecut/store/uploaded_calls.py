"""A call that was uploaded as a file: its state, and the server's copy of it."""

from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from engagecut.errors import EngagecutError
from engagecut.records import Record
from engagecut.settings import Settings
from engagecut.store.scrub import remove_folder
from engagecut.store.sessions import end_session
from engagecut.store.tables.clinic import summaries, uploaded_calls
from engagecut.store.tables.jobs import jobs
from engagecut.store.tables.sessions import moments, seconds, sessions, windows

UNCHECKED = "unchecked"
"""The part of a session's folder that lasts only until the results are confirmed."""


class UploadedCall(Record):
    session_id: str
    notes: list[str] = []
    check_by: float
    """The copy goes then, confirmed or not."""
    checked: bool = False
    """Somebody has confirmed that the results are of the participant."""


def add_uploaded_call(connection: Connection, call: UploadedCall) -> None:
    connection.execute(insert(uploaded_calls), call.model_dump())


def find_uploaded_call(connection: Connection, session_id: str) -> UploadedCall | None:
    row = connection.execute(select(uploaded_calls).filter_by(session_id=session_id)).mappings().first()
    return UploadedCall(**row) if row else None


def change_uploaded_call(connection: Connection, session_id: str, **values: Any) -> None:
    connection.execute(update(uploaded_calls).filter_by(session_id=session_id).values(**values))


def unchecked_folder(settings: Settings, session_id: str) -> Path:
    return settings.folder("sessions", session_id) / UNCHECKED


def recording_of(settings: Settings, session_id: str) -> Path | None:
    """A kept recording, or the copy that waits for its results to be confirmed."""
    return next(settings.folder("sessions", session_id).glob("**/recording.*"), None)


def require_recording(settings: Settings, session_id: str) -> Path:
    if path := recording_of(settings, session_id):
        return path
    raise EngagecutError("The server no longer has this recording. Erase this upload, and upload it again.")


def clear_results(connection: Connection, session_id: str) -> None:
    """Makes room for another analysis, as after the wrong face was picked."""
    for table in (seconds, moments, windows, summaries):
        connection.execute(delete(table).filter_by(session_id=session_id))
    connection.execute(update(sessions).filter_by(id=session_id).values(ended_at=None))


def delete_copy(connection: Connection, settings: Settings, session_id: str) -> None:
    """Takes the pictures of faces too, and stops the jobs that would read it. A kept recording stays."""
    for job_id in connection.scalars(
        delete(jobs).filter_by(session_id=session_id).returning(jobs.c.id)
    ).all():
        remove_folder(settings.folder("jobs", job_id))
    end_session(connection, session_id)
    remove_folder(unchecked_folder(settings, session_id))
