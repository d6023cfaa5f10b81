"""Queries on the state of a call that was uploaded as a file."""

from typing import Any

from sqlalchemy import Connection, insert, select, update

from engagecut.records import Record
from engagecut.store.tables.clinic import uploaded_calls


class UploadedCall(Record):
    session_id: str
    job_id: str | None = None
    faces: list[dict[str, Any]] | None = None
    """Those to choose from, once the recording has been searched."""
    notes: list[str] = []
    confirmed_at: float | None = None
    delete_copy_by: float


def add_uploaded_call(connection: Connection, call: UploadedCall) -> None:
    connection.execute(insert(uploaded_calls), call.model_dump())


def find_uploaded_call(connection: Connection, session_id: str) -> UploadedCall | None:
    row = connection.execute(select(uploaded_calls).filter_by(session_id=session_id)).mappings().first()
    return UploadedCall(**row) if row else None


def change_uploaded_call(connection: Connection, session_id: str, **values: Any) -> None:
    connection.execute(update(uploaded_calls).filter_by(session_id=session_id).values(**values))
