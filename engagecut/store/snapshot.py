"""Copies a whole database to and from a SQLite file, as it was at one instant."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Engine, delete, insert, select, text

from engagecut.settings import Settings
from engagecut.store.database import SQLITE_FILE, open_database, schema

_ROWS_AT_A_TIME = 5000
_OTHER_CLIENTS = text(
    "SELECT count(*) FROM pg_stat_activity "
    "WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
)


def in_folder(settings: Settings, folder: Path) -> Settings:
    """The same settings, on a SQLite database in that folder."""
    return settings.model_copy(update={"data_dir": folder, "database_url": None})


def write_snapshot(db: Engine, target: Settings) -> None:
    """Writers go on meanwhile. The copy holds no trace of deleted rows."""
    if db.dialect.name == "sqlite":
        with db.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM INTO :path"), {"path": str(target.data_dir / SQLITE_FILE)})
        return
    copy = open_database(target)
    with db.connect().execution_options(isolation_level="REPEATABLE READ") as source, copy.begin() as into:
        _copy_rows(source, into)
    copy.dispose()


def load_snapshot(source: Settings, settings: Settings) -> None:
    """Replaces all that the database holds."""
    if settings.database_url:
        with open_database(source).connect() as rows, open_database(settings).begin() as into:
            _copy_rows(rows, into)
        open_database(source).dispose()
        return
    open_database(source).dispose()  # The last connection to close folds the log into the file.
    for suffix in ("-wal", "-shm"):
        (settings.data_dir / f"{SQLITE_FILE}{suffix}").unlink(missing_ok=True)
    (source.data_dir / SQLITE_FILE).chmod(0o600)
    (source.data_dir / SQLITE_FILE).replace(settings.data_dir / SQLITE_FILE)


def in_use_elsewhere(db: Engine) -> bool:
    """Closes this process's own connections."""
    db.dispose()
    if db.dialect.name == "postgresql":
        with db.connect() as connection:
            return bool(connection.scalar(_OTHER_CLIENTS))
    with closing(sqlite3.connect(str(db.url.database), timeout=0)) as probe:
        try:
            probe.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.OperationalError:
            return True
    return False


def _copy_rows(source: Connection, into: Connection) -> None:
    tables = schema().sorted_tables
    for table in reversed(tables):
        into.execute(delete(table))
    for table in tables:
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_A_TIME)).mappings()
        for batch in rows.partitions():
            into.execute(insert(table), [dict(row) for row in batch])
