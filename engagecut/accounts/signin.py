"""Sign-ins and one-time links: random tokens that expire and can be taken back."""

import hashlib
import secrets
import time
from typing import Literal

from sqlalchemy import Connection, delete, insert

from engagecut.accounts.users import SELECT_USERS, User, create_user, list_users
from engagecut.settings import Settings
from engagecut.store.tables.accounts import tokens, users

COOKIE = "engagecut_sign_in"

Purpose = Literal["cookie", "first", "invite"]


def cookie_for(connection: Connection, settings: Settings, user_id: str) -> str:
    return _issue(connection, "cookie", user_id, settings.sign_in_hours)


def user_for_cookie(connection: Connection, settings: Settings, cookie: str | None) -> User | None:
    return holder(connection, "cookie", cookie) if cookie else None


def first_link(connection: Connection, settings: Settings) -> str:
    """Until an administrator has a password, a link that signs them in once. After that, the sign-in page."""
    admins = [user for user in list_users(connection) if user.admin and not user.disabled]
    if any(admin.has_password for admin in admins):
        return f"{settings.base_url}/login"
    admin = admins[0] if admins else create_user(connection, _unused_name(connection), admin=True)
    return _link(connection, settings, "first", admin.id, settings.sign_in_hours)


def invite_link(connection: Connection, settings: Settings, user_id: str) -> str:
    """Lets a new user, or one who forgot theirs, choose a password."""
    return _link(connection, settings, "invite", user_id, settings.link_hours)


def holder(connection: Connection, purpose: Purpose, token: str) -> User | None:
    query = SELECT_USERS.join(tokens).where(
        tokens.c.token_hash == _hash(token),
        tokens.c.purpose == purpose,
        tokens.c.expires_at > time.time(),
        ~users.c.disabled,
    )
    row = connection.execute(query).mappings().first()
    return User(**row) if row else None


def spend(connection: Connection, purpose: Purpose, token: str) -> User | None:
    """Ends a token. Of two requests that race for it, one gets its holder."""
    user = holder(connection, purpose, token)
    gone = user and connection.execute(delete(tokens).where(tokens.c.token_hash == _hash(token))).rowcount
    return user if gone else None


def _link(connection: Connection, settings: Settings, purpose: Purpose, user_id: str, hours: float) -> str:
    connection.execute(delete(tokens).where(tokens.c.user_id == user_id, tokens.c.purpose == purpose))
    return f"{settings.base_url}/login/{purpose}?token={_issue(connection, purpose, user_id, hours)}"


def _issue(connection: Connection, purpose: Purpose, user_id: str, hours: float) -> str:
    token = secrets.token_urlsafe(32)
    row = {"user_id": user_id, "purpose": purpose, "expires_at": time.time() + hours * 3600}
    connection.execute(insert(tokens), {"token_hash": _hash(token), **row})
    return token


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _unused_name(connection: Connection) -> str:
    taken = any(user.name.casefold() == "admin" for user in list_users(connection))
    return f"admin-{secrets.token_hex(2)}" if taken else "admin"
