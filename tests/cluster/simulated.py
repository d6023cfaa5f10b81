"""Simulated sessions for the bus, and the rows that they leave in the store."""

import random

from sqlalchemy import func, insert, select

from engagecut.records import Scored, Second, Status, Way
from engagecut.store.database import schema
from engagecut.store.sessions import create_session
from engagecut.store.tables.base import new_id

TABLES = schema().tables


def add_sessions(db, ids, **fields):
    with db.begin() as connection:
        owner_id = new_id()
        connection.execute(
            insert(TABLES["users"]), {"id": owner_id, "name": owner_id, "name_key": owner_id, "created_at": 0}
        )
        for key in ids:
            create_session(connection, owner_id, Way.LINK, id=key, **fields)
    return owner_id


def simulated_second(key, number, ended_at=None):
    """Steady, with a drop and an absence in every half minute."""
    noise, place = random.Random(f"{key}{number}"), (number + int(key[:2], 16)) % 30
    second = Second(second=number, status=Status.NO_FACE)
    if place < 26:
        score = round((0.3 if 12 <= place < 19 else 0.85) + noise.uniform(-0.05, 0.05), 4)
        second = Second(
            second=number,
            status=Status.OK,
            coverage=1,
            score=score,
            attention=score,
            uncertainty=0.1,
            speech=0.5,
            sampled_fps=15,
            reasons=("head_down",) if score < 0.5 else (),
            cues={f"cue_number_{n}": round(noise.uniform(-30, 30), 3) for n in range(20)},
            model="simulated",
        )
    return Scored(session_id=key, ended_at=ended_at or number + 1, revision=1, second=second)


def rows(db, table):
    with db.connect() as connection:
        return connection.execute(select(TABLES[table]).order_by(*TABLES[table].primary_key)).all()


def count(db, table):
    with db.connect() as connection:
        return connection.scalar(select(func.count()).select_from(TABLES[table]))
