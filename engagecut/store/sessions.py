"""Queries on sessions."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, false, func, insert, select, update

from engagecut.errors import NotFound
from engagecut.records import Options, Record, Way
from engagecut.store.tables.base import new_id
from engagecut.store.tables.sessions import seconds, sessions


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
    connection_id: str | None = None
    """The WebRTC connection that may send. A node that holds an older one lets it go."""
    created_at: float
    started_at: float | None = None
    """Unix time of second 0."""
    ended_at: float | None = None


def create_session(connection: Connection, owner_id: str, way: Way, **fields: Any) -> Session:
    session = Session(**{"id": new_id(), "created_at": time.time(), **fields}, owner_id=owner_id, way=way)
    connection.execute(insert(sessions), session.model_dump(mode="json"))
    return session


def find_sessions(connection: Connection, ids: Sequence[str], lock: bool = False) -> dict[str, Session]:
    """Whoever owns them: what a user asks for goes through `owned_session`.

    `lock` keeps other writers and erasure away from them until the transaction ends.
    """
    query = select(sessions).where(sessions.c.id.in_(ids))
    if lock and connection.dialect.name == "sqlite":  # Any write takes its one lock.
        connection.execute(update(sessions).where(false()).values(paused=False))
    elif lock:
        query = query.order_by(sessions.c.id).with_for_update(key_share=True)
    return {row["id"]: Session(**row) for row in connection.execute(query).mappings()}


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


def hand_over(connection: Connection, session_id: str, connection_id: str | None) -> None:
    connection.execute(
        update(sessions).where(sessions.c.id == session_id).values(connection_id=connection_id)
    )


def silent_since(connection: Connection, way: Way, before: float) -> list[str]:
    """Open sessions that have begun, and whose last second is older than this Unix time."""
    last = select(func.max(seconds.c.second)).where(seconds.c.session_id == sessions.c.id).scalar_subquery()
    silent = sessions.c.started_at + func.coalesce(last, 0) < before
    query = select(sessions.c.id).where(sessions.c.ended_at.is_(None), sessions.c.way == way, silent)
    return list(connection.scalars(query))


def pause_session(connection: Connection, session_id: str, paused: bool) -> None:
    connection.execute(update(sessions).where(sessions.c.id == session_id).values(paused=paused))


def end_session(connection: Connection, session_id: str, now: float | None = None) -> None:
    """Ingest watches this column, and stops measuring on whichever node holds the stream."""
    still_open = (sessions.c.id == session_id) & sessions.c.ended_at.is_(None)
    connection.execute(update(sessions).where(still_open).values(ended_at=now or time.time()))
