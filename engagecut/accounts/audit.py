"""Who viewed, exported and erased what. It holds only opaque ids, so it can outlive an erasure."""

import re
import time
from typing import Any

from sqlalchemy import Connection, Result, insert, select

from engagecut.records import Record
from engagecut.store.tables.accounts import audit_log

_OPAQUE = re.compile(r"[0-9a-f]{32}")
_ACTION = re.compile(r"[a-z_]{1,32}")
_ONE_VISIT_S = 60


class Entry(Record):
    at: float
    user_id: str | None
    """None for the participant, the command line and the retention job."""
    action: str
    subject_id: str | None


def audit(connection: Connection, user_id: str | None, action: str, subject_id: str | None = None) -> None:
    """A page that redraws, or a video read in many ranges, is one entry a minute."""
    ids = (one for one in (user_id, subject_id) if one is not None)
    if not _ACTION.fullmatch(action) or not all(map(_OPAQUE.fullmatch, ids)):
        raise ValueError("The audit log takes a fixed action and opaque ids, and no text.")
    now = time.time()
    entry = {"user_id": user_id, "action": action, "subject_id": subject_id}
    just_logged = select(audit_log.c.id).filter_by(**entry).where(audit_log.c.at > now - _ONE_VISIT_S)
    if not action.startswith(("view", "download")) or connection.scalar(just_logged.limit(1)) is None:
        connection.execute(insert(audit_log), {"at": now, **entry})


def read_audit(
    connection: Connection, subject_id: str | None = None, limit: int | None = None
) -> list[Entry]:
    return [Entry(**row) for row in audit_rows(connection, subject_id, limit).mappings()]


def audit_rows(
    connection: Connection, subject_id: str | None = None, limit: int | None = None
) -> Result[*tuple[Any, ...]]:
    """Newest first, with the fields of `Entry`."""
    query = select(*audit_log.c[*Entry.model_fields]).order_by(audit_log.c.at.desc()).limit(limit)
    return connection.execute(query if subject_id is None else query.filter_by(subject_id=subject_id))
