"""What a clinic keeps beside a session's seconds."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, String, Table, Text

from engagecut.store.tables.base import belongs_to, id_column, metadata

consents = Table(
    "consents",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("version", String(32), nullable=False),
    Column("paragraphs", JSON, nullable=False),
    Column("given_at", Double, nullable=False),
    Column("attested_by", String(32)),
    Column("withdrawn_at", Double),
    # What the text promised. A longer retention period set later does not move these.
    Column("erase_by", Double, nullable=False, index=True),
    Column("erase_media_by", Double, nullable=False),
)

markers = Table(
    "markers",
    metadata,
    id_column(),
    belongs_to("session_id", "sessions"),
    Column("second", Integer, nullable=False),
    Column("note", Text, nullable=False),
)

# Lists and trends read these, and never the seconds.
summaries = Table(
    "summaries",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("duration_s", Integer, nullable=False),
    Column("coverage", Double, nullable=False),
    Column("score", Double),
    Column("drops", Integer, nullable=False),
    Column("drop_s", Integer, nullable=False),
    Column("talk_share", Double),
    Column("response_s", Double),
)

questionnaires = Table(
    "questionnaires",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("name", Text, primary_key=True),
    Column("total", Double, nullable=False),
)

# A session that came from a file, until and after its results are confirmed.
uploaded_calls = Table(
    "uploaded_calls",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("notes", JSON, nullable=False),
    Column("check_by", Double, nullable=False),
    Column("checked", Boolean, nullable=False),
)
