"""A kept transcript: a file beside the session's recording, which goes when the recording does."""

import errno
import os
from collections.abc import Iterable
from typing import Literal

from pydantic import ValidationError

from engagecut.errors import EngagecutError
from engagecut.records import Word
from engagecut.settings import Settings
from engagecut.versions import refuse_newer_record

_FILE = "transcript.jsonl"


class _StoredWord(Word):
    version: Literal[1] = 1


def append_words(settings: Settings, session_id: str, words: Iterable[Word]) -> None:
    """All of them or none."""
    folder = settings.folder("sessions", session_id)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lines = "".join(_StoredWord(**word.model_dump()).model_dump_json() + "\n" for word in words).encode()
    with (folder / _FILE).open("ab", buffering=0) as file:
        before = file.tell()
        if file.write(lines) != len(lines):  # Half a line would spoil the file once more is added.
            file.truncate(before)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def replace_words(settings: Settings, session_id: str, words: Iterable[Word]) -> None:
    (settings.folder("sessions", session_id) / _FILE).unlink(missing_ok=True)
    append_words(settings, session_id, words)


def read_words(settings: Settings, session_id: str) -> list[Word]:
    """In order of time."""
    path = settings.folder("sessions", session_id) / _FILE
    if not path.exists():
        return []
    *whole_lines, _unfinished = path.read_bytes().split(b"\n")
    try:
        return sorted(map(_StoredWord.model_validate_json, whole_lines), key=lambda word: word.start_s)
    except ValidationError as error:
        refuse_newer_record(error, "This transcript")
        raise EngagecutError("This transcript is damaged. Restore it from a backup.") from None
