"""Queries on screenings and their suggestions."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from engagecut.errors import NotFound
from engagecut.records import Options, Record
from engagecut.store.tables.base import new_id
from engagecut.store.tables.screenings import screenings, suggestions
from engagecut.store.tables.sessions import sessions
from engagecut.store.text import one_line

VIEWER_OPTIONS = Options(affect=True, voice=False)
"""No sound is taken, so the soundtrack cannot be mistaken for a viewer's voice."""
_GONE = "There is no such screening. It may have been erased."


class Screening(Record):
    id: str
    owner_id: str
    title: str
    created_at: float
    source: str
    """The cut, as a path inside the screening's folder."""
    playable: str | None = None
    """What browsers are given. None until the cut has been prepared."""
    duration_s: float = 0.0
    closed: bool = False
    simulated: bool = False
    recut_of: str | None = None
    recut_shared: list[tuple[float, float, float]] = []
    """For each stretch that is in both cuts: its start in the first, its start in this one, its length."""
    retention: dict[str, Any] | None = None
    protected: list[tuple[int, int]] = []
    notes: list[str] = []
    refreshed_at: float | None = None


class Turnout(Record):
    viewers: int
    watching: int


def create_screening(
    connection: Connection, owner_id: str, title: str, source: str, **fields: Any
) -> Screening:
    screening = Screening(
        id=new_id(),
        owner_id=owner_id,
        title=one_line(title, "title"),
        created_at=time.time(),
        source=source,
        **fields,
    )
    connection.execute(insert(screenings), screening.model_dump(mode="json"))
    return screening


def read_screening(connection: Connection, screening_id: str, lock: bool = False) -> Screening:
    """Whoever owns it. With `lock`, others who lock it wait until this transaction ends."""
    if lock:  # A write, since SQLite has no FOR UPDATE.
        change_screening(connection, screening_id, title=screenings.c.title)
    row = connection.execute(select(screenings).where(screenings.c.id == screening_id)).mappings().first()
    if row is None:
        raise NotFound(_GONE)
    return Screening(**row)


def owned_screening(connection: Connection, owner_id: str, screening_id: str) -> Screening:
    if (
        screening_id.isalnum()
        and (screening := read_screening(connection, screening_id)).owner_id == owner_id
    ):
        return screening
    raise NotFound(_GONE)


def list_screenings(connection: Connection, owner_id: str) -> list[Screening]:
    query = (
        select(screenings).where(screenings.c.owner_id == owner_id).order_by(screenings.c.created_at.desc())
    )
    return [Screening(**row) for row in connection.execute(query).mappings()]


def related_screenings(connection: Connection, screening: Screening) -> list[Screening]:
    """The one that it was recut from, and those that were recut from it, oldest first."""
    related = (screenings.c.id == (screening.recut_of or "")) | (screenings.c.recut_of == screening.id)
    query = select(screenings).where(related).order_by(screenings.c.created_at)
    return [Screening(**row) for row in connection.execute(query).mappings()]


def change_screening(connection: Connection, screening_id: str, **fields: Any) -> None:
    connection.execute(update(screenings).where(screenings.c.id == screening_id).values(**fields))


def turnout(connection: Connection, screening_id: str) -> Turnout:
    """Counts those whose camera has connected."""
    started = (sessions.c.screening_id == screening_id) & sessions.c.started_at.is_not(None)
    viewers, ended = connection.execute(
        select(func.count(), func.count(sessions.c.ended_at)).where(started)
    ).one()
    return Turnout(viewers=viewers, watching=viewers - ended)


def count_consents(connection: Connection, screening_id: str) -> int:
    return connection.scalar(select(func.count()).where(sessions.c.screening_id == screening_id)) or 0


def viewer_titles(connection: Connection, screening_id: str) -> set[str]:
    return set(connection.scalars(select(sessions.c.title).where(sessions.c.screening_id == screening_id)))


def read_suggestions(connection: Connection, screening_id: str) -> list[Row[Any, Any]]:
    """Each one's body and the decision on it, best first."""
    query = select(suggestions.c.body, suggestions.c.decision).where(
        suggestions.c.screening_id == screening_id
    )
    return sorted(connection.execute(query).all(), key=lambda row: row[0]["rank"])


def replace_suggestions(
    connection: Connection, screening_id: str, rows: Sequence[tuple[dict[str, Any], str]]
) -> None:
    """Lock the screening before reading those that these replace."""
    connection.execute(delete(suggestions).where(suggestions.c.screening_id == screening_id))
    if rows:
        values = [{"id": body["id"], "body": body, "decision": decision} for body, decision in rows]
        connection.execute(insert(suggestions).values(screening_id=screening_id), values)
