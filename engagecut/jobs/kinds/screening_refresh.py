"""Refreshes a screening's suggestions whenever the bus has brought it more of its audience."""

import time
from typing import Any

from sqlalchemy import Connection

from engagecut.jobs.queue import JobContext, submit
from engagecut.settings import Settings
from engagecut.store.viewings import stale_screenings

EVERY_S = 10
"""While people are watching, their data never stops arriving."""


def request_refresh(connection: Connection, owner_id: str, screening_id: str) -> str:
    return submit(
        connection, owner_id, "screening_refresh", {}, screening_id=screening_id, key=screening_id, quick=True
    )


def due(connection: Connection, settings: Settings) -> None:
    if settings.kafka:  # The audience topic says what has changed.
        return
    for screening_id, owner_id in stale_screenings(connection, time.time() - EVERY_S):
        request_refresh(connection, owner_id, screening_id)


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.screening.refresh import refresh

    assert job.screening_id
    job.progress(0.3, "Updating the suggestions")
    refresh(job.db, job.settings, job.screening_id)
    return {}
