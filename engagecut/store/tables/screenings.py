"""Screenings, what their viewers watched, and the edits suggested for them. Each viewer is a session."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    SmallInteger,
    String,
    Table,
    Text,
)

from engagecut.store.tables.base import belongs_to, id_column, metadata

screenings = Table(
    "screenings",
    metadata,
    id_column(),
    belongs_to("owner_id", "users"),
    Column("title", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("source", Text, nullable=False, default=""),
    Column("playable", Text),
    Column("duration_s", Double, nullable=False, default=0.0),
    Column("closed", Boolean, nullable=False, default=False),
    Column("simulated", Boolean, nullable=False, default=False),
    Column("recut_of", String(32)),
    Column("recut_shared", JSON, nullable=False, default=[]),
    Column("retention", JSON(none_as_null=True)),
    Column("protected", JSON, nullable=False, default=[]),
    Column("notes", JSON, nullable=False, default=[]),
    Column("refreshed_at", Double),
    Column("ended_viewers", Integer, nullable=False, default=0),
)

# A viewer's seconds again, packed two minutes to a row, so that a thousand viewers load in a moment.
viewings = Table(
    "viewings",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("version", SmallInteger, nullable=False),
    Column("fresh", Boolean, nullable=False),
    Column("played", LargeBinary, nullable=False),
    Index(None, "fresh"),
)

suggestions = Table(
    "suggestions",
    metadata,
    belongs_to("screening_id", "screenings", key=True),
    Column("id", String(64), primary_key=True),
    Column("version", SmallInteger, nullable=False, default=1),
    Column("decision", String(16), nullable=False),
    Column("body", JSON, nullable=False),
)
