"""Argon2id, at the parameters that RFC 9106 recommends for small machines."""

import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from engagecut.errors import EngagecutError

MIN_CHARACTERS = 10
MAX_CHARACTERS = 1000

_hasher = PasswordHasher()
_one_at_a_time = threading.Lock()  # Each hash takes 64 MB, and live calls need the cores.


def hash_password(password: str) -> str:
    if not MIN_CHARACTERS <= len(password) <= MAX_CHARACTERS:
        raise EngagecutError(
            f"A password has {MIN_CHARACTERS} to {MAX_CHARACTERS} characters. Try a few unrelated words."
        )
    with _one_at_a_time:
        return _hasher.hash(_as_typed_anywhere(password))


def matches(stored_hash: str | None, password: str) -> bool:
    """Takes as long with no hash as with one, so that timing does not tell which names exist."""
    stored_hash = stored_hash or _decoy()
    with _one_at_a_time:
        try:
            return _hasher.verify(stored_hash, _as_typed_anywhere(password))
        except VerificationError:
            return False


@cache
def _decoy() -> str:
    return hash_password(secrets.token_urlsafe())


def _as_typed_anywhere(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
