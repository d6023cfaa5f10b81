"""Queries on sessions."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, insert, select, update

from engagecut.errors import NotFound
from engagecut.records import Options, Record, Way
from engagecut.store.tables.base import new_id
from engagecut.store.tables.sessions import sessions


class Session(Record):
    id: str
    owner_id: str
    person_id: str | None = None
    screening_id: str | None = None
    title: str = ""
    way: Way
    options: Options = Options()
    model: str | None = None
    simulated: bool = False
    paused: bool = False
    created_at: float
    started_at: float | None = None
    """Unix time of second 0."""
    ended_at: float | None = None


def create_session(connection: Connection, owner_id: str, way: Way, **fields: Any) -> Session:
    session = Session(**{"id": new_id(), "created_at": time.time(), **fields}, owner_id=owner_id, way=way)
    connection.execute(insert(sessions), session.model_dump(mode="json"))
    return session


def find_sessions(connection: Connection, ids: Sequence[str]) -> dict[str, Session]:
    """Whoever owns them. Anything that a user asks for goes through `owned_session`."""
    rows = connection.execute(select(sessions).where(sessions.c.id.in_(ids))).mappings()
    return {row["id"]: Session(**row) for row in rows}


def owned_session(connection: Connection, owner_id: str, session_id: str) -> Session:
    session = find_sessions(connection, [session_id]).get(session_id)
    if session is None or session.owner_id != owner_id:
        raise NotFound("There is no such session. It may have been erased.")
    return session


def open_calls(connection: Connection, owner_id: str) -> list[Session]:
    """A user's calls that are live or waiting for their participant, newest first."""
    query = select(sessions).where(
        sessions.c.owner_id == owner_id,
        sessions.c.ended_at.is_(None),
        sessions.c.way.in_([Way.LINK, Way.TAB]),
    )
    return [
        Session(**row) for row in connection.execute(query.order_by(sessions.c.created_at.desc())).mappings()
    ]


def start_session(connection: Connection, session_id: str, model: str, now: float) -> None:
    """Fixes second 0 and the models. A reconnection keeps the first time."""
    started_at = func.coalesce(sessions.c.started_at, now)
    connection.execute(
        update(sessions).where(sessions.c.id == session_id).values(started_at=started_at, model=model)
    )


def pause_session(connection: Connection, session_id: str, paused: bool) -> None:
    connection.execute(update(sessions).where(sessions.c.id == session_id).values(paused=paused))


def end_session(connection: Connection, session_id: str) -> None:
    """Ingest watches this column, and stops measuring on whichever node holds the stream."""
    still_open = (sessions.c.id == session_id) & sessions.c.ended_at.is_(None)
    connection.execute(update(sessions).where(still_open).values(ended_at=time.time()))
