"""Takes what was deleted out of the files too.

SQLite's `secure_delete` zeroes a deleted row, but not the stale copies that rebalancing left in other pages.
Only rewriting the database removes those, and only truncating its log removes the old pages there.
PostgreSQL keeps a deleted row until its table is rewritten, and sample values in its statistics.
"""

import shutil
import time
from pathlib import Path

from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import OperationalError

from engagecut.settings import Settings
from engagecut.store.database import schema

AT_ONCE_BYTES = 200 * 2**20
"""Writers wait during a rewrite, so a larger database is rewritten when nobody is working."""
_OWED = "rewrite-owed"
_WAIT_FOR_READERS_MS = 3000
_OLDER_TRANSACTIONS = text(
    "SELECT count(*) FROM pg_stat_activity "
    "WHERE datname = current_database() AND backend_type = 'client backend' AND xact_start < :began"
)


def owe_scrub(settings: Settings) -> None:
    """Called before deleting, so that a crash in between leaves the work to the retention job."""
    (settings.data_dir / _OWED).touch(0o600)


def scrub_owed(settings: Settings) -> bool:
    return (settings.data_dir / _OWED).exists()


def is_quick_to_scrub(db: Engine) -> bool:
    if db.dialect.name == "sqlite":
        return Path(str(db.url.database)).stat().st_size <= AT_ONCE_BYTES
    with db.connect() as connection:
        return bool(connection.scalar(text("SELECT pg_database_size(current_database())")) <= AT_ONCE_BYTES)


def scrub(db: Engine, settings: Settings, rewrite: bool = True) -> bool:
    """True when nothing is owed any more."""
    owe_scrub(settings)
    owed = settings.data_dir / _OWED
    owed_since = owed.stat().st_mtime_ns
    with db.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # Its short patience must not go back into the pool.
        try:
            clean = (_scrub_sqlite if db.dialect.name == "sqlite" else _scrub_postgres)(connection, rewrite)
        except OperationalError:  # Busy, or no room for a second copy.
            return False
    if clean and owed.exists() and owed.stat().st_mtime_ns == owed_since:
        owed.unlink(missing_ok=True)
    return not owed.exists()


def _scrub_sqlite(connection: Connection, rewrite: bool) -> bool:
    if rewrite:
        connection.exec_driver_sql("VACUUM")
    connection.exec_driver_sql(f"PRAGMA busy_timeout={_WAIT_FOR_READERS_MS}")
    log_in_use = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    return rewrite and not log_in_use


def _scrub_postgres(connection: Connection, rewrite: bool) -> bool:
    """Its write-ahead log is beyond a client's reach."""
    if not rewrite:
        return False
    connection.exec_driver_sql(f"SET lock_timeout={_WAIT_FOR_READERS_MS}")
    tables = ", ".join(f'"{name}"' for name in schema().tables)
    for statement in (f"VACUUM (FULL, ANALYZE) {tables}", "VACUUM FULL pg_statistic"):
        if not _outlast_readers(connection):
            return False
        connection.exec_driver_sql(statement)
    return True


def _outlast_readers(connection: Connection) -> bool:
    """A rewrite keeps every row that an open transaction could still see."""
    began, deadline = connection.scalar(text("SELECT now()")), time.monotonic() + _WAIT_FOR_READERS_MS / 1000
    while (
        waiting := connection.scalar(_OLDER_TRANSACTIONS, {"began": began})
    ) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not waiting


def remove_folder(folder: Path) -> None:
    """A folder that cannot be removed is an error, and one that is not there is none."""
    if folder.exists():
        shutil.rmtree(folder)
