"""Takes what was deleted out of the files too.

SQLite's `secure_delete` zeroes a deleted row, but not the stale copies that rebalancing left in other pages.
Only rewriting the database removes those, and only truncating its log removes the old pages there.
"""

import shutil
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from engagecut.settings import Settings

AT_ONCE_BYTES = 200 * 2**20
"""Writers wait during a rewrite, so a larger database is rewritten when nobody is working."""
_OWED = "rewrite-owed"
_WAIT_FOR_READERS_MS = 3000


def owe_scrub(settings: Settings) -> None:
    """Called before deleting, so that a crash in between leaves the work to the retention job."""
    if not settings.database_url:
        (settings.data_dir / _OWED).touch(0o600)


def scrub_owed(settings: Settings) -> bool:
    return (settings.data_dir / _OWED).exists()


def is_quick_to_scrub(db: Engine) -> bool:
    return db.dialect.name != "sqlite" or Path(str(db.url.database)).stat().st_size <= AT_ONCE_BYTES


def scrub(db: Engine, settings: Settings, rewrite: bool = True) -> bool:
    """True when nothing is owed any more. PostgreSQL's files are its own to clean."""
    if db.dialect.name != "sqlite":
        (settings.data_dir / _OWED).unlink(missing_ok=True)
        return True
    owe_scrub(settings)
    owed = settings.data_dir / _OWED
    owed_since = owed.stat().st_mtime_ns
    with db.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # Its short patience must not go back into the pool.
        try:
            if rewrite:
                connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql(f"PRAGMA busy_timeout={_WAIT_FOR_READERS_MS}")
            log_in_use = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        except OperationalError:  # Busy, or no room for a second copy.
            return False
    if rewrite and not log_in_use and owed.exists() and owed.stat().st_mtime_ns == owed_since:
        owed.unlink(missing_ok=True)
    return not owed.exists()


def remove_folder(folder: Path) -> None:
    """A folder that cannot be removed is an error, and one that is not there is none."""
    if folder.exists():
        shutil.rmtree(folder)
