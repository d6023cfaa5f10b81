"""Queries on a user's choices between stylings."""

import time
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from engagecut.store.tables.grading import style_choices as table


def add_choice(connection: Connection, owner_id: str, question: dict[str, Any], chosen: int) -> None:
    connection.execute(
        insert(table).values(owner_id=owner_id, question=question, chosen=chosen, created_at=time.time())
    )


def read_choices(connection: Connection, owner_id: str) -> list[tuple[dict[str, Any], int]]:
    """Oldest first."""
    query = select(table).filter_by(owner_id=owner_id).order_by(table.c.created_at)
    return [(row.question, row.chosen) for row in connection.execute(query)]


def remove_last(connection: Connection, owner_id: str) -> dict[str, Any] | None:
    """Returns its question."""
    last = select(table.c.id).filter_by(owner_id=owner_id).order_by(table.c.created_at.desc()).limit(1)
    return connection.scalar(delete(table).where(table.c.id.in_(last)).returning(table.c.question))


def remove_all(connection: Connection, owner_id: str) -> None:
    connection.execute(delete(table).filter_by(owner_id=owner_id))
