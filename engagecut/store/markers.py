"""Queries on the markers that a clinician sets during or after a call."""

from sqlalchemy import Connection, delete, insert, select, update

from engagecut.records import Marker
from engagecut.store.tables.base import new_id
from engagecut.store.tables.clinic import markers
from engagecut.store.text import MAX_NOTE_CHARACTERS, one_line


def add_marker(connection: Connection, session_id: str, second: int, note: str = "") -> Marker:
    marker = Marker(id=new_id(), second=second, note=_clean(note))
    connection.execute(insert(markers), {"session_id": session_id, **marker.model_dump()})
    return marker


def set_note(connection: Connection, session_id: str, marker_id: str, note: str) -> None:
    chosen = (markers.c.session_id == session_id) & (markers.c.id == marker_id)
    connection.execute(update(markers).where(chosen).values(note=_clean(note)))


def remove_marker(connection: Connection, session_id: str, marker_id: str) -> None:
    connection.execute(delete(markers).where(markers.c.session_id == session_id, markers.c.id == marker_id))


def read_markers(connection: Connection, session_id: str) -> list[Marker]:
    query = select(markers).where(markers.c.session_id == session_id).order_by(markers.c.second, markers.c.id)
    return [Marker(**row) for row in connection.execute(query).mappings()]


def _clean(note: str) -> str:
    return one_line(note, "note", MAX_NOTE_CHARACTERS, required=False)
