"""Applies the retention periods. A process starts only when something is overdue."""

import time
from typing import Any

from sqlalchemy import Connection

from engagecut.accounts.retention import apply_retention, find_overdue
from engagecut.jobs.queue import JobContext, submit
from engagecut.settings import Settings

EVERY_S = 300
_next_look: dict[Settings, float] = {}


def due(connection: Connection, settings: Settings) -> None:
    now = time.time()
    if now >= _next_look.get(settings, 0):
        _next_look[settings] = now + EVERY_S
        if find_overdue(connection, settings, now):
            submit(connection, None, "retention", {}, key="all")


def run(job: JobContext) -> dict[str, Any]:
    apply_retention(job.db, job.settings, time.time())
    return {}
