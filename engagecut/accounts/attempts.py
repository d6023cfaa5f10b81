"""Checks a name and password, a limited number of times for each name and each address."""

import hmac
import time

from sqlalchemy import Engine, delete, func, insert, select

from engagecut.accounts.audit import audit
from engagecut.accounts.links import signing_key
from engagecut.accounts.passwords import matches
from engagecut.accounts.users import User, get_user, name_key
from engagecut.errors import EngagecutError
from engagecut.settings import Settings
from engagecut.store.tables.accounts import attempts, users

WINDOW_S = 15 * 60
PER_NAME = 5
PER_ADDRESS = 50


class TooManyAttempts(EngagecutError):
    pass


class WrongPassword(EngagecutError):
    pass


def check_password(db: Engine, settings: Settings, name: str, password: str, address: str) -> User:
    """Takes the engine, because an attempt must stay counted when this raises."""
    key, now = name_key(name), time.time()
    with db.begin() as connection:
        # People type passwords into the name field, so names are stored only as keyed hashes.
        secret = signing_key(connection, settings).encode()
        name_hash, address_hash = (hmac.new(secret, t.encode(), "sha256").hexdigest() for t in (key, address))
        # Counted before it is judged, so that attempts made side by side count each other.
        connection.execute(delete(attempts).where(attempts.c.at < now - WINDOW_S))
        connection.execute(
            insert(attempts), {"name_hash": name_hash, "address_hash": address_hash, "at": now}
        )
    with db.begin() as connection:
        count = select(func.count()).select_from(attempts)
        by_name = connection.execute(count.filter_by(name_hash=name_hash)).scalar_one()
        by_address = connection.execute(count.filter_by(address_hash=address_hash)).scalar_one()
        refused = by_name > PER_NAME or by_address > PER_ADDRESS
        if refused:  # A refusal does not lengthen the wait.
            connection.execute(delete(attempts).filter_by(name_hash=name_hash, at=now))
        row = connection.execute(select(users).where(users.c.name_key == key)).first()
    if refused:
        raise TooManyAttempts(f"Too many attempts. Wait {WINDOW_S // 60} minutes, then try again.")

    right = matches(row.password_hash if row else None, password)
    with db.begin() as connection:
        if row and right and not row.disabled:
            connection.execute(delete(attempts).filter_by(name_hash=name_hash))
            return get_user(connection, row.id)
        audit(connection, None, "sign_in_failed", row.id if row else None)
    raise WrongPassword("The name or the password is wrong. An administrator can send you a new link.")
