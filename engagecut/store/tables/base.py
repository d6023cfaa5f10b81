"""What all tables share. Times are Unix seconds, and ids are opaque."""

import secrets

from sqlalchemy import Column, ForeignKey, MetaData, String

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def new_id() -> str:
    return secrets.token_hex(16)


def id_column() -> Column[str]:
    return Column("id", String(32), primary_key=True, default=new_id)


def belongs_to(name: str, table: str, *, key: bool = False, optional: bool = False) -> Column[str]:
    """A reference whose row is erased with the row that it points at."""
    parent = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, String(32), parent, primary_key=key, nullable=optional, index=not key)
