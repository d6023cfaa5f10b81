"""Opens the database, SQLite or PostgreSQL, at the current schema."""

import os
import pkgutil
import shutil
import sqlite3
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Engine, MetaData, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError

from engagecut.errors import EngagecutError, require_extra
from engagecut.settings import Settings
from engagecut.store import tables
from engagecut.store.tables.base import metadata

SQLITE_FILE = "engagecut.db"
UPSERTS: dict[str, Callable[[Table], postgresql.Insert | sqlite.Insert]] = {
    "postgresql": postgresql.insert,
    "sqlite": sqlite.insert,
}
_FULL_BELOW_BYTES = 2**20


class StoreAway(OperationalError, EngagecutError):
    """Takes the place of every OperationalError, so that pages, commands and jobs show it as a message."""

    def __str__(self) -> str:
        return (
            "The database is away or busy, or its disk is full. What it holds is safe. "
            "Check the server and its free space, then try again."
        )


def schema() -> MetaData:
    """Every table of every area."""
    for module in pkgutil.iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    return metadata


@cache
def open_database(settings: Settings, migrate: bool = True) -> Engine:
    """One engine for each settings. A job's process skips `migrate`, which its runner has done."""
    schema()
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = _engine(settings)
    event.listen(engine, "handle_error", _name_outage)
    if migrate:
        from engagecut.store.migrate import upgrade

        upgrade(engine)
    return engine


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes `on_conflict_do_update` or `on_conflict_do_nothing` on either database."""
    return UPSERTS[connection.dialect.name](table)


def disk_is_full(settings: Settings) -> bool:
    return shutil.disk_usage(settings.data_dir).free < _FULL_BELOW_BYTES


def _name_outage(context: ExceptionContext) -> StoreAway | None:
    if isinstance(context.sqlalchemy_exception, OperationalError) and not context.is_pre_ping:
        return StoreAway(None, None, context.original_exception)
    return None


def _engine(settings: Settings) -> Engine:
    # Errors reach the log, and a query's parameters may hold names.
    shared: dict[str, Any] = {
        "hide_parameters": True,
        "json_serializer": lambda value: to_json(value).decode(),
        "json_deserializer": from_json,
    }
    if settings.database_url:
        address = settings.database_url.get_secret_value()
        if not address.startswith(("postgresql://", "postgres://")):
            raise EngagecutError("ENGAGECUT_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME.")
        require_extra("cluster", "psycopg", "PostgreSQL")
        url = make_url(address).set(drivername="postgresql+psycopg")
        return create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 5}, **shared)
    path = settings.data_dir / SQLITE_FILE
    # Closing a second descriptor would drop this process's locks on the file, so only a new one is opened.
    if not path.exists():
        os.close(os.open(path, os.O_CREAT, 0o600))
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": 30}, max_overflow=-1, **shared)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
