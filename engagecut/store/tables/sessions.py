"""Sessions, their seconds, and the moments found in them."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, SmallInteger, String, Table, Text

from engagecut.store.tables.base import belongs_to, id_column, metadata

sessions = Table(
    "sessions",
    metadata,
    id_column(),
    belongs_to("owner_id", "users"),
    belongs_to("person_id", "people", optional=True),
    belongs_to("screening_id", "screenings", optional=True),
    Column("title", Text, nullable=False),
    Column("way", String(16), nullable=False),
    Column("options", JSON, nullable=False),
    Column("model", Text),
    Column("simulated", Boolean, nullable=False, default=False),
    Column("paused", Boolean, nullable=False, default=False),
    Column("connection_id", String(32)),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("ended_at", Double, index=True),
)

seconds = Table(
    "seconds",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("second", Integer, primary_key=True, autoincrement=False),
    Column("revision", SmallInteger, nullable=False),
    Column("status", String(16), nullable=False),
    Column("coverage", Double, nullable=False),
    Column("score", Double),
    Column("attention", Double),
    Column("affect", Double),
    Column("uncertainty", Double),
    Column("speech", Double),
    Column("own_speech", Double),
    Column("other_speech", Double),
    Column("sampled_fps", Double),
    Column("media_second", Double),
    Column("media_rate", Double),
    Column("reasons", JSON, nullable=False),
    Column("cues", JSON, nullable=False),
    sqlite_with_rowid=False,
)

moments = Table(
    "moments",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("start_second", Integer, primary_key=True, autoincrement=False),
    Column("kind", String(16), primary_key=True),
    Column("end_second", Integer, nullable=False),
    Column("mean_score", Double),
    Column("reasons", JSON, nullable=False),
)

# Where the search for moments has got to, so that a new second costs the same however long the session.
windows = Table(
    "windows",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("state", Text, nullable=False),
)
