"""People's choices between two stylings of a picture."""

from sqlalchemy import JSON, Column, Double, SmallInteger, Table

from engagecut.store.tables.base import belongs_to, id_column, metadata

style_choices = Table(
    "style_choices",
    metadata,
    id_column(),
    belongs_to("owner_id", "users"),
    Column("question", JSON, nullable=False),
    Column("chosen", SmallInteger, nullable=False),
    Column("created_at", Double, nullable=False),
)
