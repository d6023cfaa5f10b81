"""Background jobs, and the files that users upload for them."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, SmallInteger, String, Table, Text

from engagecut.store.tables.base import belongs_to, id_column, metadata

jobs = Table(
    "jobs",
    metadata,
    id_column(),
    belongs_to("owner_id", "users", optional=True),
    belongs_to("session_id", "sessions", optional=True),
    belongs_to("screening_id", "screenings", optional=True),
    Column("kind", String(32), nullable=False),
    Column("version", SmallInteger, nullable=False, default=1),
    Column("params", JSON, nullable=False),
    Column("quick", Boolean, nullable=False),
    Column("key", Text),
    # The key until the job first starts: being unique, it lets the database merge twins.
    Column("waiting_key", Text, unique=True),
    Column("state", String(16), nullable=False, index=True),
    Column("attempts", SmallInteger, nullable=False, default=0),
    # New for each attempt, so that an attempt that was given up can no longer write.
    Column("claim", String(32), unique=True),
    Column("alive_at", Double),
    Column("done", Double, nullable=False, default=0.0),
    Column("step", Text, nullable=False, default=""),
    Column("result", JSON, nullable=False, default={}),
    Column("error", Text),
    Column("created_at", Double, nullable=False),
    Column("ended_at", Double),
)

uploads = Table(
    "uploads",
    metadata,
    id_column(),
    belongs_to("owner_id", "users"),
    Column("name", Text, nullable=False),
    # Empty until the last byte has arrived.
    Column("size_bytes", BigInteger),
    Column("created_at", Double, nullable=False),
)
