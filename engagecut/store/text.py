"""The one rule for text that users type: any script and any punctuation, within a length."""

import unicodedata

from engagecut.errors import EngagecutError

MAX_NAME_CHARACTERS = 200
MAX_NOTE_CHARACTERS = 2000


def one_line(text: str, what: str, limit: int = MAX_NAME_CHARACTERS, required: bool = True) -> str:
    """Joins lines, and drops control characters, which PostgreSQL and terminals do not take as text."""
    if len(text) > limit:
        raise EngagecutError(f"The {what} is longer than {limit} characters. Shorten it.")
    kept = "".join(c for c in " ".join(text.split()) if unicodedata.category(c) not in ("Cc", "Cs"))
    if required and not kept.strip():
        raise EngagecutError(f"The {what} is empty. Type one.")
    return unicodedata.normalize("NFC", kept.strip())
