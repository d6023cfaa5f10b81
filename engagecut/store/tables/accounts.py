"""Users, their sign-ins, the people whom they see, and the audit log."""

from sqlalchemy import Boolean, Column, Double, Integer, String, Table, Text

from engagecut.store.tables.base import belongs_to, id_column, metadata

users = Table(
    "users",
    metadata,
    id_column(),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False, unique=True),
    Column("password_hash", Text),
    Column("admin", Boolean, nullable=False, default=False),
    Column("disabled", Boolean, nullable=False, default=False),
    Column("created_at", Double, nullable=False),
)

# Cookies and one-time links. Only their hashes are stored, so a copy of the database signs nobody in.
tokens = Table(
    "tokens",
    metadata,
    Column("token_hash", String(64), primary_key=True),
    belongs_to("user_id", "users"),
    Column("purpose", String(16), nullable=False),
    Column("expires_at", Double, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    id_column(),
    Column("name_hash", String(64), nullable=False, index=True),
    Column("address_hash", String(64), nullable=False, index=True),
    Column("at", Double, nullable=False),
)

signing_keys = Table(
    "signing_keys",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("secret", Text, nullable=False),
)

people = Table(
    "people",
    metadata,
    id_column(),
    belongs_to("owner_id", "users"),
    Column("name", Text, nullable=False),
    Column("gaze", Boolean, nullable=False, default=True),
    Column("created_at", Double, nullable=False),
)

# No foreign keys: an entry outlives what it is about.
audit_log = Table(
    "audit_log",
    metadata,
    id_column(),
    Column("at", Double, nullable=False, index=True),
    Column("user_id", String(32)),
    Column("action", String(32), nullable=False),
    Column("subject_id", String(32), index=True),
)
