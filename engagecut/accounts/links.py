"""Participants' links: signed, expiring, and good for one purpose and one subject on any node."""

import hashlib
import secrets
from typing import Literal

from itsdangerous import BadData, TimestampSigner
from sqlalchemy import Connection, select

from engagecut.errors import NotFound
from engagecut.settings import Settings
from engagecut.store.database import upsert
from engagecut.store.tables.accounts import signing_keys

Purpose = Literal["join", "watch"]


def make_link(connection: Connection, settings: Settings, purpose: Purpose, subject_id: str) -> str:
    """The token of a link that works for `link_hours` from now. Earlier ones go on working."""
    return _signer(connection, settings, purpose).sign(subject_id).decode()


def check_link(connection: Connection, settings: Settings, purpose: Purpose, token: str) -> str:
    """The subject's id. The caller still checks that it exists and is open."""
    signer = _signer(connection, settings, purpose)
    try:
        return signer.unsign(token.encode(errors="replace"), round(settings.link_hours * 3600)).decode()
    except BadData:
        raise NotFound("This link is wrong or has expired. Ask for a new one.") from None


def signing_key(connection: Connection, settings: Settings) -> str:
    return settings.secret.get_secret_value() if settings.secret else stored_key(connection)


def stored_key(connection: Connection) -> str:
    """This installation's own secret, made on first use."""
    query = select(signing_keys.c.secret)
    if (secret := connection.scalar(query)) is not None:
        return str(secret)
    row = {"version": 1, "secret": secrets.token_urlsafe(32)}
    connection.execute(upsert(connection, signing_keys).on_conflict_do_nothing(), row)
    return str(connection.scalar(query))


def _signer(connection: Connection, settings: Settings, purpose: Purpose) -> TimestampSigner:
    key = signing_key(connection, settings)
    return TimestampSigner(key, salt=purpose, key_derivation="hmac", digest_method=hashlib.sha256)
