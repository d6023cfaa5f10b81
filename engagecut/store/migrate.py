"""Brings a database to the current schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from engagecut.errors import EngagecutError

_LOCK_KEY = 0x656E6761


def upgrade(engine: Engine) -> None:
    """All or nothing, and in turn where several processes start together."""
    try:
        with engine.begin() as connection:
            if connection.dialect.name == "postgresql":
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _LOCK_KEY})
            else:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            command.upgrade(migrations(connection), "head")
    except DBAPIError as error:
        raise EngagecutError(
            f"Could not open the database {engine.url}: {str(error.orig).splitlines()[0]}. "
            "Check the data folder, or ENGAGECUT_DATABASE_URL."
        ) from error
    except CommandError as error:
        raise EngagecutError(
            f"The database {engine.url} was written by a newer engagecut. Upgrade this one."
        ) from error


def migrations(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config
