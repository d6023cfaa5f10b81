"""The queue as runners see it. Each change is one conditional UPDATE, so many runners can share it."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, bindparam, exists, select, update

from engagecut.jobs.queue import Job
from engagecut.store.tables.base import new_id
from engagecut.store.tables.jobs import jobs

MAX_ATTEMPTS = 3
LEASE_S = 15.0
"""A job whose runner has been silent for this long is run again."""

_twins = jobs.alias()
_NEXT = (
    select(jobs.c.id)
    .where(
        jobs.c.state == "waiting",
        jobs.c.quick | bindparam("any_length"),
        ~exists().where(_twins.c.key == jobs.c.key, _twins.c.state == "running"),
    )
    .order_by(jobs.c.created_at)
    .limit(1)
)


def claim_next(connection: Connection, any_length: bool) -> tuple[str, Job] | None:
    """The oldest job that may start, and the claim on it. An empty queue costs one read and takes no lock."""
    while job_id := connection.scalar(_NEXT, {"any_length": any_length}):
        claim = new_id()
        taking = (
            update(jobs)
            .where(jobs.c.id == job_id, jobs.c.state == "waiting")
            .values(
                state="running",
                claim=claim,
                waiting_key=None,
                attempts=jobs.c.attempts + 1,
                alive_at=time.time(),
                step="Starting",
            )
        )
        if row := connection.execute(taking.returning(jobs)).mappings().first():
            return claim, Job(**row)
    return None


def held(connection: Connection, claims: Collection[str]) -> set[str]:
    """Those of `claims` whose job has not ended, been cancelled, been erased or gone to another runner."""
    return set(connection.scalars(select(jobs.c.claim).where(jobs.c.claim.in_(claims))))


def renew(connection: Connection, claims: Collection[str]) -> None:
    connection.execute(update(jobs).where(jobs.c.claim.in_(claims)).values(alive_at=time.time()))


def report(connection: Connection, claim: str, done: float, step: str) -> None:
    _set(connection, claim, done=done, step=step)


def finish(connection: Connection, claim: str, result: dict[str, Any]) -> None:
    _set(connection, claim, state="done", claim=None, done=1.0, result=result, ended_at=time.time())


def fail(connection: Connection, claim: str, error: str) -> None:
    _set(connection, claim, state="failed", claim=None, error=error, ended_at=time.time())


def release(connection: Connection, claim: str) -> None:
    """Hands a job back at a shutdown, which is not the job's fault and costs it no attempt."""
    _set(connection, claim, state="waiting", claim=None, done=0.0, attempts=jobs.c.attempts - 1)


def retry(connection: Connection, claim: str, cause: str) -> None:
    """After a crash. Does nothing if the job had ended first."""
    attempts = connection.scalar(select(jobs.c.attempts).where(jobs.c.claim == claim))
    if attempts is None:
        return
    if attempts < MAX_ATTEMPTS:
        _set(connection, claim, state="waiting", claim=None, done=0.0)
    else:
        fail(connection, claim, f"The work was tried {attempts} times, and {cause}")


def retry_abandoned(connection: Connection) -> None:
    silent = select(jobs.c.claim).where(jobs.c.state == "running", jobs.c.alive_at < time.time() - LEASE_S)
    for claim in connection.scalars(silent).all():
        retry(connection, claim, "the server stopped under it. Check the server's log, then start it again.")


def _set(connection: Connection, held_claim: str, /, **values: Any) -> None:
    connection.execute(update(jobs).where(jobs.c.claim == held_claim).values(values))
