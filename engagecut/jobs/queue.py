"""The queue as pages and routes see it: submit a job, read it, cancel it."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Connection, Engine, select, update

from engagecut.errors import NotFound
from engagecut.progress import Progress
from engagecut.records import Record
from engagecut.settings import Settings
from engagecut.store.database import upsert
from engagecut.store.tables.jobs import jobs
from engagecut.store.uploads import Upload, owned_upload

ACTIVE = ("waiting", "running")


class Job(Record):
    id: str
    owner_id: str | None
    session_id: str | None
    screening_id: str | None
    kind: str
    params: dict[str, Any]
    quick: bool
    state: Literal["waiting", "running", "done", "failed", "cancelled"]
    attempts: int
    done: float
    step: str
    result: dict[str, Any]
    error: str | None
    created_at: float
    ended_at: float | None

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


@dataclass(frozen=True)
class JobContext:
    """What a kind's `run` gets. It may run again after a crash, so its writes must be safe to repeat."""

    settings: Settings
    db: Engine
    params: dict[str, Any]
    owner_id: str
    """Empty for the server's own housekeeping."""
    folder: Path
    """Empty at the start of each attempt, and removed unless the job succeeds."""
    progress: Progress
    session_id: str | None = None
    screening_id: str | None = None

    def upload(self, upload_id: str) -> Upload:
        """Only one of the job's owner."""
        with self.db.connect() as connection:
            return owned_upload(connection, self.settings, self.owner_id, upload_id)


def submit(
    connection: Connection,
    owner_id: str | None,
    kind: str,
    params: dict[str, Any],
    session_id: str | None = None,
    screening_id: str | None = None,
    key: str | None = None,
    quick: bool = False,
) -> str:
    """Queues `jobs.kinds.<kind>.run` and returns the job's id.

    Jobs of one owner, kind and `key` never run together, and one that still waits takes the newer `params`.
    A `quick` job takes seconds, and has a place of its own beside the long ones.
    """
    scoped = key and f"{owner_id}:{kind}:{key}"
    statement = upsert(connection, jobs).values(
        owner_id=owner_id,
        session_id=session_id,
        screening_id=screening_id,
        kind=kind,
        params=params,
        quick=quick,
        key=scoped,
        waiting_key=scoped,
        state="waiting",
        created_at=time.time(),
    )
    merging = statement.on_conflict_do_update(
        index_elements=["waiting_key"], set_={"params": statement.excluded.params}
    )
    return connection.execute(merging.returning(jobs.c.id)).scalar_one()


def owned_job(connection: Connection, owner_id: str, job_id: str) -> Job:
    query = select(jobs).where(jobs.c.id == job_id, jobs.c.owner_id == owner_id)
    if row := connection.execute(query).mappings().first():
        return Job(**row)
    raise NotFound("There is no such job. Old results are removed: start it again.")


def latest_job(connection: Connection, owner_id: str, kind: str, **about: str) -> Job | None:
    """The newest of a kind, for a page that was reloaded. `about` is a `session_id` or `screening_id`."""
    query = select(jobs).filter_by(owner_id=owner_id, kind=kind, **about)
    row = connection.execute(query.order_by(jobs.c.created_at.desc()).limit(1)).mappings().first()
    return Job(**row) if row else None


def cancel(connection: Connection, owner_id: str, job_id: str) -> None:
    """Its runner sees this and stops the process. A job that has ended stays as it is."""
    connection.execute(
        update(jobs)
        .where(jobs.c.id == job_id, jobs.c.owner_id == owner_id, jobs.c.state.in_(ACTIVE))
        .values(state="cancelled", waiting_key=None, claim=None, ended_at=time.time())
    )
