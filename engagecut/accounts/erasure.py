"""Erases sessions, screenings, people and users for good: their rows, their files, and the bytes."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, Engine, delete, select

from engagecut.accounts.audit import audit
from engagecut.accounts.erasure_list import FILE, Erased, Kind, append_erased
from engagecut.accounts.users import require_another_admin
from engagecut.settings import Settings
from engagecut.store.people import forget_if_unseen
from engagecut.store.scrub import is_quick_to_scrub, owe_scrub, remove_folder, scrub
from engagecut.store.tables.accounts import people, users
from engagecut.store.tables.jobs import jobs, uploads
from engagecut.store.tables.screenings import screenings
from engagecut.store.tables.sessions import sessions

_TABLES = {"sessions": sessions, "screenings": screenings, "people": people, "users": users}
_PARTS: dict[Kind, list[tuple[Kind, str]]] = {
    "sessions": [],
    "screenings": [("sessions", "screening_id")],
    "people": [("sessions", "person_id")],
    "users": [("sessions", "owner_id"), ("screenings", "owner_id"), ("people", "owner_id")],
}
_JOBS_OF = {"sessions": jobs.c.session_id, "screenings": jobs.c.screening_id, "users": jobs.c.owner_id}
_ACTIONS = {
    "sessions": "erase_session",
    "screenings": "erase_screening",
    "people": "erase_person",
    "users": "erase_user",
}


def erase(db: Engine, settings: Settings, kind: Kind, subject_id: str, by: str | None = None) -> bool:
    """The caller has checked that `by` may. False means that the database is still to be rewritten."""
    if kind == "users":
        with db.connect() as connection:
            require_another_admin(connection, subject_id)
    return erase_all(db, settings, [Erased(kind=kind, id=subject_id)], by)


def erase_all(db: Engine, settings: Settings, entries: Collection[Erased], by: str | None = None) -> bool:
    """Safe to repeat. The list is written first, so that an erasure cut short is finished later."""
    with db.connect() as connection:
        everything = list(dict.fromkeys(part for entry in entries for part in _parts(connection, entry)))
    append_erased(settings.data_dir / FILE, everything)
    owe_scrub(settings)
    listed = {entry.id for entry in everything}
    for entry in everything:
        with db.begin() as connection:  # One at a time, so that live calls can write in between.
            person_id = connection.scalar(select(sessions.c.person_id).filter_by(id=entry.id))
            _remove(connection, settings, entry, by)
            if person_id not in listed:
                forget_if_unseen(connection, person_id)
    # A viewer's own erasure leaves the rewrite to the retention job: a public link must not stall writers.
    return scrub(db, settings, rewrite=by is not None and is_quick_to_scrub(db))


def still_present(connection: Connection, settings: Settings, entries: Iterable[Erased]) -> set[Erased]:
    """Those with a row or a folder: from a backup, from a crash, or written by a stream as it stopped."""
    present = {
        kind: {
            *connection.scalars(select(table.c.id)),
            *(f.name for f in (settings.data_dir / kind).glob("*")),
        }
        for kind, table in _TABLES.items()
    }
    return {entry for entry in entries if entry.id in present[entry.kind]}


def _parts(connection: Connection, entry: Erased) -> list[Erased]:
    """What belongs to it, and then itself."""
    found = []
    for kind, column in _PARTS[entry.kind]:
        ids = connection.scalars(select(_TABLES[kind].c.id).filter_by(**{column: entry.id}))
        found += [Erased(kind=kind, id=part_id) for part_id in ids]
    return [*found, entry]


def _remove(connection: Connection, settings: Settings, entry: Erased, by: str | None) -> None:
    folders = []
    if entry.kind != "people":
        job_ids = connection.scalars(select(jobs.c.id).where(_JOBS_OF[entry.kind] == entry.id))
        folders += [settings.folder(entry.kind, entry.id), *(settings.folder("jobs", one) for one in job_ids)]
    if entry.kind == "users":
        upload_ids = connection.scalars(select(uploads.c.id).filter_by(owner_id=entry.id))
        folders += [settings.folder("uploads", one) for one in upload_ids]
    if connection.execute(delete(_TABLES[entry.kind]).filter_by(id=entry.id)).rowcount:
        audit(connection, by, _ACTIONS[entry.kind], entry.id)
    for folder in folders:
        remove_folder(folder)
