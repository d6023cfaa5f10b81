"""Ratings of short clips, from which users train their own estimator."""

from sqlalchemy import Column, Double, Integer, SmallInteger, Table

from engagecut.store.tables.base import belongs_to, metadata

labels = Table(
    "labels",
    metadata,
    belongs_to("session_id", "sessions", key=True),
    Column("start_second", Integer, primary_key=True, autoincrement=False),
    Column("rating", SmallInteger),  # Empty: the rater could not tell.
    Column("rated_at", Double, nullable=False),
)
