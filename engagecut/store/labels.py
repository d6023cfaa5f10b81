"""Queries on the ratings of clips."""

import time

from sqlalchemy import Connection, delete, exists, func, select

from engagecut.store.database import upsert
from engagecut.store.sessions import Session
from engagecut.store.tables.clinic import consents, uploaded_calls
from engagecut.store.tables.labels import labels
from engagecut.store.tables.sessions import seconds, sessions

MAX_LISTED = 200
_USABLE = (
    ~exists().where(consents.c.session_id == sessions.c.id, consents.c.withdrawn_at.is_not(None)),
    ~exists().where(uploaded_calls.c.session_id == sessions.c.id, ~uploaded_calls.c.checked),
)
"""Rating rests on the consent, and an upload that nobody has confirmed may be of the wrong face."""


def rate_clip(connection: Connection, session_id: str, start_second: int, rating: int | None) -> None:
    values = {"rating": rating, "rated_at": time.time()}
    statement = upsert(connection, labels).values(session_id=session_id, start_second=start_second, **values)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["session_id", "start_second"], set_=values)
    )


def undo_rating(connection: Connection, session_id: str) -> None:
    """Takes back this session's latest."""
    own = labels.c.session_id == session_id
    latest = connection.scalar(
        select(labels.c.start_second).where(own).order_by(labels.c.rated_at.desc()).limit(1)
    )
    connection.execute(delete(labels).where(own, labels.c.start_second == latest))


def read_ratings(connection: Connection, session_id: str) -> dict[int, int | None]:
    query = select(labels.c.start_second, labels.c.rating).where(labels.c.session_id == session_id)
    return {row.start_second: row.rating for row in connection.execute(query)}


def scored_seconds(connection: Connection, session_id: str) -> set[int]:
    scored = seconds.c.attention.is_not(None) | seconds.c.score.is_not(None)
    return set(connection.scalars(select(seconds.c.second).where(seconds.c.session_id == session_id, scored)))


def recorded_calls(connection: Connection, owner_id: str) -> list[Session]:
    """The latest ended calls that were to keep their recording."""
    query = select(sessions).where(
        sessions.c.owner_id == owner_id,
        sessions.c.screening_id.is_(None),
        sessions.c.ended_at.is_not(None),
        sessions.c.options["keep_recording"].as_boolean(),
        *_USABLE,
    )
    rows = connection.execute(query.order_by(sessions.c.created_at.desc()).limit(MAX_LISTED)).mappings()
    return [Session(**row) for row in rows]


def rated_calls(connection: Connection, owner_id: str) -> list[tuple[Session, int]]:
    """Each with its number of ratings."""
    counts = (
        select(labels.c.session_id, func.count().label("ratings"))
        .where(labels.c.rating.is_not(None))
        .group_by(labels.c.session_id)
        .subquery()
    )
    query = select(sessions, counts.c.ratings).join(counts, counts.c.session_id == sessions.c.id)
    query = query.where(sessions.c.owner_id == owner_id, *_USABLE)
    rows = connection.execute(query.order_by(sessions.c.created_at))
    return [(Session(**row), row["ratings"]) for row in rows.mappings()]
