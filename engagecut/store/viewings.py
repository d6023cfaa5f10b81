"""Queries on what a screening's viewers watched. Every write is safe to repeat."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select, tuple_, update

from engagecut.records import Status
from engagecut.store.database import upsert
from engagecut.store.tables.screenings import screenings, viewings
from engagecut.store.tables.sessions import seconds, sessions

PART_S = 120

_PLAYED = (
    select(seconds.c.media_second, seconds.c.media_rate, seconds.c.score, seconds.c.status == Status.NO_FACE)
    .where(
        seconds.c.session_id == bindparam("session_id"),
        seconds.c.second.between(bindparam("first"), bindparam("last")),
        seconds.c.media_second >= 0,
        seconds.c.media_rate > 0,
    )
    .order_by(seconds.c.second)
)
_ENDED_VIEWERS = (
    select(func.count(sessions.c.ended_at))
    .where(sessions.c.screening_id == screenings.c.id)
    .scalar_subquery()
)


def played_seconds(connection: Connection, session_id: str, part: int) -> list[tuple[object, ...]]:
    """Media second, media rate, score and absence, for the seconds of one part in which the video played."""
    bounds = {"session_id": session_id, "first": part * PART_S, "last": min((part + 1) * PART_S, 2**31) - 1}
    return [tuple(row) for row in connection.execute(_PLAYED, bounds)]


def write_part(connection: Connection, session_id: str, part: int, played: bytes) -> None:
    statement = upsert(connection, viewings)
    connection.execute(
        statement.on_conflict_do_update(
            index_elements=["session_id", "part"],
            set_={"played": statement.excluded.played, "fresh": statement.excluded.fresh},
            where=statement.excluded.played != viewings.c.played,
        ),
        {"session_id": session_id, "part": part, "version": 1, "fresh": True, "played": played},
    )


def read_viewings(connection: Connection, screening_id: str) -> list[tuple[bytes, bool]]:
    """For each viewer, their parts joined, and whether their session has ended."""
    query = (
        select(sessions.c.id, sessions.c.ended_at.is_not(None), viewings.c.played)
        .join_from(sessions, viewings)
        .where(sessions.c.screening_id == screening_id)
        .order_by(sessions.c.created_at, sessions.c.id, viewings.c.part)
    )
    viewers = groupby(connection.execute(query).all(), key=itemgetter(0, 1))
    return [(b"".join(row[2] for row in rows), ended) for (_, ended), rows in viewers]


def stale_screenings(connection: Connection, refreshed_before: float) -> Sequence[Row[Any, Any]]:
    """Id and owner of those where a viewer has watched more, left or been erased since the last refresh."""
    fresh = select(sessions.c.screening_id).join_from(viewings, sessions).where(viewings.c.fresh == True)  # noqa: E712
    query = select(screenings.c.id, screenings.c.owner_id).where(
        screenings.c.refreshed_at < refreshed_before,
        screenings.c.id.in_(fresh) | (screenings.c.ended_viewers != _ENDED_VIEWERS),
    )
    return connection.execute(query).all()


def mark_read(connection: Connection, screening_id: str, now: float) -> None:
    """Commit this before reading, so that what arrives meanwhile makes the screening stale again."""
    marks = {"refreshed_at": now, "ended_viewers": _ENDED_VIEWERS}
    connection.execute(update(screenings).where(screenings.c.id == screening_id).values(marks))
    key = (viewings.c.session_id, viewings.c.part)
    # A locked row is being written by a worker. It stays fresh, and waiting for it could deadlock.
    fresh = (
        select(*key)
        .join_from(viewings, sessions)
        .where(sessions.c.screening_id == screening_id, viewings.c.fresh)
        .with_for_update(skip_locked=True, of=viewings)
        .correlate(None)
    )
    connection.execute(update(viewings).where(tuple_(*key).in_(fresh)).values(fresh=False))
