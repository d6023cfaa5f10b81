"""Queries on the people whom a clinician sees."""

import time

from sqlalchemy import Connection, delete, exists, insert, select, update

from engagecut.errors import EngagecutError, NotFound
from engagecut.records import Record
from engagecut.store.tables.accounts import people
from engagecut.store.tables.base import new_id
from engagecut.store.tables.sessions import sessions
from engagecut.store.text import one_line


class Person(Record):
    id: str
    owner_id: str
    name: str
    gaze: bool = True
    """False where eye contact says nothing about this person. New sessions follow it."""
    created_at: float


def list_people(connection: Connection, owner_id: str) -> list[Person]:
    rows = connection.execute(select(people).where(people.c.owner_id == owner_id)).mappings()
    return sorted((Person(**row) for row in rows), key=lambda person: person.name.casefold())


def owned_person(connection: Connection, owner_id: str, person_id: str) -> Person:
    query = select(people).where(people.c.id == person_id, people.c.owner_id == owner_id)
    row = connection.execute(query).mappings().first() if person_id.isalnum() else None
    if row is None:
        raise NotFound("There is no such person. They may have been erased.")
    return Person(**row)


def person_named(connection: Connection, owner_id: str, name: str, gaze: bool = True) -> Person:
    """Finds this user's person of that name, in upper or lower case, or adds them with this `gaze`."""
    name = one_line(name, "name")
    person = find_person(connection, owner_id, name)
    if person is None:
        person = Person(id=new_id(), owner_id=owner_id, name=name, gaze=gaze, created_at=time.time())
        connection.execute(insert(people), person.model_dump())
    return person


def change_person(connection: Connection, person: Person, name: str, gaze: bool) -> None:
    name = one_line(name, "name")
    namesake = find_person(connection, person.owner_id, name)
    if namesake and namesake.id != person.id:
        raise EngagecutError("You already see somebody of that name. Add an initial or a number.")
    connection.execute(update(people).where(people.c.id == person.id).values(name=name, gaze=gaze))


def forget_if_unseen(connection: Connection, person_id: str | None) -> None:
    """A name goes with its last session."""
    seen = exists().where(sessions.c.person_id == people.c.id)
    connection.execute(delete(people).where(people.c.id == person_id, ~seen))


def find_person(connection: Connection, owner_id: str, name: str) -> Person | None:
    name = one_line(name, "name")
    # SQLite folds the case of ASCII only.
    return next((p for p in list_people(connection, owner_id) if p.name.casefold() == name.casefold()), None)
