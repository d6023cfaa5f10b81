"""Queries on seconds and moments. Every write is safe to repeat."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    JSON,
    Connection,
    Insert,
    RowMapping,
    Table,
    Text,
    cast,
    delete,
    func,
    literal,
    select,
    text,
    tuple_,
)

from engagecut.records import Moment, Scored, Second
from engagecut.store.database import UPSERTS
from engagecut.store.tables.sessions import moments, seconds, sessions, windows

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
    _replace(connection, seconds, list(rows.values()), newer="revision")


def read_seconds(connection: Connection, session_id: str, start: int = 0) -> list[Second]:
    model = connection.scalar(select(sessions.c.model).where(sessions.c.id == session_id)) or ""
    query = select(*seconds.c[*_FIELDS]).where(seconds.c.session_id == session_id, seconds.c.second >= start)
    rows = connection.execute(query.order_by(seconds.c.second))
    return [Second(**dict(zip(_FIELDS, row, strict=True)), model=model) for row in rows]


def next_second(connection: Connection, session_id: str) -> int:
    """The number after the last stored second."""
    last = connection.scalar(select(func.max(seconds.c.second)).where(seconds.c.session_id == session_id))
    return 0 if last is None else last + 1


def read_scores(connection: Connection, session_id: str, last: int) -> list[tuple[int, str, float | None]]:
    """The number, status and score of the last few seconds, for a live chart."""
    line = (
        cast(seconds.c.second, Text)
        + " "
        + seconds.c.status
        + " "
        + func.coalesce(cast(seconds.c.score, Text), "")
    )
    query = select(line.label("line")).where(seconds.c.session_id == session_id)
    lines = query.order_by(seconds.c.second.desc()).limit(last).subquery()
    # As one value: sqlite3 gives up the GIL at each row, and beside live streams waits long to get it back.
    joined = connection.scalar(select(func.aggregate_strings(lines.c.line, "\n"))) or ""
    rows = (each.split(" ") for each in joined.splitlines())
    return sorted((int(second), status, float(score) if score else None) for second, status, score in rows)


def find_seconds(
    connection: Connection, keys: Sequence[tuple[str, int]]
) -> dict[tuple[str, int], RowMapping]:
    """Stored rows by session and second."""
    query = select(seconds).where(tuple_(seconds.c.session_id, seconds.c.second).in_(keys))
    return {(row["session_id"], row["second"]): row for row in connection.execute(query).mappings()}


def read_windows(connection: Connection, session_ids: Sequence[str]) -> dict[str, str]:
    return dict(connection.execute(select(windows).where(windows.c.session_id.in_(session_ids))).all())


def write_windows(connection: Connection, states: dict[str, str]) -> None:
    _replace(connection, windows, [{"session_id": key, "state": state} for key, state in states.items()])


def write_moments(connection: Connection, found: Iterable[tuple[str, Moment]]) -> None:
    """Takes session ids with their moments. A moment that has grown replaces itself."""
    _replace(connection, moments, [{"session_id": key, **moment.model_dump()} for key, moment in found])


def clear_moments(connection: Connection, session_id: str) -> None:
    connection.execute(delete(moments).where(moments.c.session_id == session_id))


def read_moments(connection: Connection, session_id: str) -> list[Moment]:
    query = select(moments).where(moments.c.session_id == session_id).order_by(moments.c.start_second)
    return [Moment(**row) for row in connection.execute(query).mappings()]


def _replace(
    connection: Connection, table: Table, rows: list[dict[str, Any]], newer: str | None = None
) -> None:
    """`newer` names a column that must have grown for a row to replace its twin."""
    if not rows:
        return
    statement = _replacing(connection.dialect.name, table, newer)
    if connection.dialect.name == "postgresql":  # As one JSON value, rows cost a tenth of their parameters.
        unpacked = func.json_populate_recordset(text(f"NULL::{table.name}"), literal(rows, JSON))
        connection.execute(
            statement.from_select(table.c.keys(), select(unpacked.table_valued(*table.c.keys())))
        )
    else:
        connection.execute(statement, rows)


@cache  # Building it takes longer than running it, and it runs for every live second.
def _replacing(dialect: str, table: Table, newer: str | None) -> Insert:
    statement = UPSERTS[dialect](table)
    values = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    grown = statement.excluded[newer] > table.c[newer] if newer else None
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values, where=grown)
