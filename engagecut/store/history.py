"""Queries for lists and trends. They read stored summaries, so a session's length costs nothing."""

import math
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, delete, func, select, update

from engagecut.errors import EngagecutError
from engagecut.records import Record, Way
from engagecut.store.database import upsert
from engagecut.store.people import forget_if_unseen, owned_person, person_named
from engagecut.store.sessions import Session
from engagecut.store.tables.accounts import people
from engagecut.store.tables.clinic import consents, questionnaires, summaries, uploaded_calls
from engagecut.store.tables.sessions import sessions
from engagecut.store.text import one_line

MAX_TOTAL = 1e6

_AT = func.coalesce(sessions.c.started_at, sessions.c.created_at)


class Call(Record):
    """A clinical session as a row of a list. Its figures are None until it has ended."""

    id: str
    at: float
    title: str
    way: Way
    model: str | None
    simulated: bool
    ended_at: float | None
    person_id: str | None
    person: str | None
    duration_s: int | None
    coverage: float | None
    score: float | None
    drops: int | None
    drop_s: int | None
    talk_share: float | None
    response_s: float | None
    unchecked: bool | None
    """True for an upload whose results are still to be confirmed."""
    withdrawn: bool

    @property
    def drop_share(self) -> float | None:
        return self.drop_s / self.duration_s if self.drop_s is not None and self.duration_s else None


class Attendance(Record):
    sessions: int
    last_at: float


def list_calls(
    connection: Connection,
    owner_id: str,
    person_id: str | None = None,
    limit: int | None = None,
    skip: int = 0,
) -> list[Call]:
    """Newest first."""
    query = (
        select(
            *sessions.c["id", "title", "way", "model", "simulated", "ended_at", "person_id"],
            _AT.label("at"),
            people.c.name.label("person"),
            (~uploaded_calls.c.checked).label("unchecked"),
            consents.c.withdrawn_at.is_not(None).label("withdrawn"),
            *(column for column in summaries.c if column.name != "session_id"),
        )
        .select_from(
            sessions.outerjoin(people).outerjoin(summaries).outerjoin(uploaded_calls).outerjoin(consents)
        )
        .where(*_calls_of(owner_id, person_id))
        .order_by(_AT.desc(), sessions.c.id)
    )
    return [Call(**row) for row in connection.execute(query.limit(limit).offset(skip)).mappings()]


def count_calls(connection: Connection, owner_id: str, person_id: str | None = None) -> int:
    return connection.execute(select(func.count()).where(*_calls_of(owner_id, person_id))).scalar_one()


def attendance(connection: Connection, owner_id: str) -> dict[str, Attendance]:
    """By person's id."""
    query = select(sessions.c.person_id, func.count(), func.max(_AT)).where(*_calls_of(owner_id))
    rows = connection.execute(query.group_by(sessions.c.person_id))
    return {person_id: Attendance(sessions=count, last_at=at) for person_id, count, at in rows if person_id}


def assign_call(connection: Connection, session: Session, name: str, title: str) -> None:
    """A call without a person may stay so. A corrected name keeps its person's gaze setting."""
    before = owned_person(connection, session.owner_id, session.person_id) if session.person_id else None
    gaze = before is None or before.gaze
    person_id = person_named(connection, session.owner_id, name, gaze).id if before or name.strip() else None
    values = {"person_id": person_id, "title": one_line(title, "title", required=False)}
    connection.execute(update(sessions).filter_by(id=session.id).values(values))
    forget_if_unseen(connection, session.person_id)


def set_total(connection: Connection, session_id: str, name: str, total: float | None) -> None:
    """None removes the entry."""
    key = {"session_id": session_id, "name": one_line(name, "questionnaire’s name")}
    if total is None:
        connection.execute(delete(questionnaires).filter_by(**key))
        return
    if not math.isfinite(total) or abs(total) > MAX_TOTAL:
        raise EngagecutError(f"A questionnaire’s total is a number within ±{MAX_TOTAL:,.0f}.")
    statement = upsert(connection, questionnaires).values(**key, total=total)
    connection.execute(statement.on_conflict_do_update(index_elements=list(key), set_={"total": total}))


def session_totals(connection: Connection, session_id: str) -> dict[str, float]:
    query = select(*questionnaires.c["name", "total"]).filter_by(session_id=session_id)
    return {row.name: row.total for row in connection.execute(query.order_by(questionnaires.c.name))}


def questionnaire_names(connection: Connection, owner_id: str, person_id: str | None = None) -> list[str]:
    return sorted(connection.scalars(_entered(owner_id, person_id, questionnaires.c.name).distinct()))


def totals(
    connection: Connection, owner_id: str, name: str, person_id: str | None = None
) -> dict[str, float]:
    """One questionnaire's totals, by session's id."""
    query = _entered(owner_id, person_id, *questionnaires.c["session_id", "total"])
    return {
        row.session_id: row.total for row in connection.execute(query.where(questionnaires.c.name == name))
    }


def _entered(owner_id: str, person_id: str | None, *columns: Any) -> Select[Any]:
    return select(*columns).select_from(questionnaires.join(sessions)).where(*_calls_of(owner_id, person_id))


def _calls_of(owner_id: str, person_id: str | None = None) -> list[ColumnElement[bool]]:
    conditions = [sessions.c.owner_id == owner_id, sessions.c.way != Way.SCREENING]
    return conditions if person_id is None else [*conditions, sessions.c.person_id == person_id]
