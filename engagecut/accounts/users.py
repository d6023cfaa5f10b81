"""Named users. An administrator manages accounts, and sees nobody else's sessions."""

import time
import unicodedata

from sqlalchemy import Connection, delete, insert, select, update

from engagecut.accounts.links import stored_key
from engagecut.accounts.passwords import hash_password
from engagecut.errors import EngagecutError, NotFound
from engagecut.records import Record
from engagecut.store.tables.accounts import tokens, users
from engagecut.store.tables.base import new_id
from engagecut.store.text import one_line


class User(Record):
    id: str
    name: str
    admin: bool
    disabled: bool
    has_password: bool


SELECT_USERS = select(
    *users.c["id", "name", "admin", "disabled"], users.c.password_hash.is_not(None).label("has_password")
)


def name_key(name: str) -> str:
    """Names that read alike are one name."""
    return unicodedata.normalize("NFKC", one_line(name, "name")).casefold()


def create_user(connection: Connection, name: str, password: str | None = None, admin: bool = False) -> User:
    """With no password, the user gets in by a link and then chooses one."""
    row = {"id": new_id(), "admin": admin, "created_at": time.time(), **_free_name(connection, name)}
    row["password_hash"] = None if password is None else hash_password(password)
    connection.execute(insert(users), row)
    stored_key(connection)  # Made here, so that showing a link later is only a read.
    return get_user(connection, str(row["id"]))


def list_users(connection: Connection) -> list[User]:
    """Oldest first."""
    return [User(**row) for row in connection.execute(SELECT_USERS.order_by(users.c.created_at)).mappings()]


def get_user(connection: Connection, user_id: str) -> User:
    row = connection.execute(SELECT_USERS.where(users.c.id == user_id)).mappings().first()
    if row is None:
        raise NotFound("There is no such user.")
    return User(**row)


def user_named(connection: Connection, name: str) -> User:
    row = connection.execute(SELECT_USERS.where(users.c.name_key == name_key(name))).mappings().first()
    if row is None:
        raise NotFound("There is no user of that name. `engagecut users list` shows them.")
    return User(**row)


def set_credentials(connection: Connection, user_id: str, name: str, password: str) -> None:
    """Signs the user out everywhere, and voids their links."""
    values = {**_free_name(connection, name, user_id), "password_hash": hash_password(password)}
    connection.execute(update(users).where(users.c.id == user_id).values(values))
    connection.execute(delete(tokens).where(tokens.c.user_id == user_id))


def set_access(connection: Connection, user_id: str, admin: bool, disabled: bool) -> None:
    if disabled or not admin:
        require_another_admin(connection, user_id)
    connection.execute(update(users).where(users.c.id == user_id).values(admin=admin, disabled=disabled))
    if disabled:
        connection.execute(delete(tokens).where(tokens.c.user_id == user_id))


def require_another_admin(connection: Connection, user_id: str) -> None:
    if [user.id for user in list_users(connection) if user.admin and not user.disabled] == [user_id]:
        raise EngagecutError("This is the only administrator. Make somebody else one first.")


def _free_name(connection: Connection, name: str, own_id: str | None = None) -> dict[str, str]:
    key = name_key(name)
    if connection.scalar(select(users.c.id).where(users.c.name_key == key)) not in (None, own_id):
        raise EngagecutError("Somebody already signs in with that name. Choose another.")
    return {"name": one_line(name, "name"), "name_key": key}
