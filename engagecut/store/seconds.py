"""Queries on seconds and moments. Every write is safe to repeat."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, delete, func, insert, select

from engagecut.records import Moment, Scored, Second
from engagecut.store.database import upsert
from engagecut.store.tables.sessions import moments, seconds, sessions

_FIELDS = [name for name in Second.model_fields if name != "model"]


def write_seconds(connection: Connection, events: Iterable[Scored]) -> None:
    """Keeps the highest revision of each second, in whatever order they arrive."""
    rows = {
        (event.session_id, event.second.second): {
            "session_id": event.session_id,
            "revision": event.revision,
            **{name: getattr(event.second, name) for name in _FIELDS},
        }
        for event in sorted(events, key=lambda event: event.revision)
    }
    if rows:
        statement = upsert(connection, seconds)
        connection.execute(
            statement.on_conflict_do_update(
                index_elements=["session_id", "second"],
                set_={name: statement.excluded[name] for name in ("revision", *_FIELDS[1:])},
                where=statement.excluded.revision > seconds.c.revision,
            ),
            list(rows.values()),
        )


def read_seconds(connection: Connection, session_id: str, start: int = 0) -> list[Second]:
    model = connection.scalar(select(sessions.c.model).where(sessions.c.id == session_id)) or ""
    query = select(*seconds.c[*_FIELDS]).where(seconds.c.session_id == session_id, seconds.c.second >= start)
    rows = connection.execute(query.order_by(seconds.c.second))
    return [Second(**dict(zip(_FIELDS, row, strict=True)), model=model) for row in rows]


def next_second(connection: Connection, session_id: str) -> int:
    """The number after the last stored second."""
    last = connection.scalar(select(func.max(seconds.c.second)).where(seconds.c.session_id == session_id))
    return 0 if last is None else last + 1


def replace_moments(connection: Connection, session_id: str, found: Sequence[Moment]) -> None:
    connection.execute(delete(moments).where(moments.c.session_id == session_id))
    if found:
        connection.execute(insert(moments), [{"session_id": session_id, **m.model_dump()} for m in found])


def read_moments(connection: Connection, session_id: str) -> list[Moment]:
    query = select(moments).where(moments.c.session_id == session_id).order_by(moments.c.start_second)
    return [Moment(**row) for row in connection.execute(query).mappings()]
