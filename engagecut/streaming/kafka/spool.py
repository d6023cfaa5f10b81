"""A bounded queue of messages on this node's disk, which outlives the process."""

import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from engagecut.versions import refuse_newer

_VERSION = 1


class Message(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    problem: str | None = None
    """Why it is a dead letter."""


class Spool:
    def __init__(self, path: Path, most: int) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._most, self._lock = most, threading.Lock()
        self._db = sqlite3.connect(path, check_same_thread=False)
        refuse_newer(self._db.execute("PRAGMA user_version").fetchone()[0], path, _VERSION)
        self._db.executescript(
            f"""PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;
            PRAGMA user_version={_VERSION};
            CREATE TABLE IF NOT EXISTS waiting
                (id INTEGER PRIMARY KEY AUTOINCREMENT, topic, key, value, problem)"""
        )

    def put(self, messages: Sequence[Message]) -> int:
        """Returns how many of the oldest had to make room."""
        with self._lock, self._db:
            self._db.executemany("INSERT INTO waiting VALUES (NULL, ?, ?, ?, ?)", messages)
            overflow = "DELETE FROM waiting WHERE id <= (SELECT max(id) FROM waiting) - ?"
            return self._db.execute(overflow, [self._most]).rowcount

    def oldest(self, most: int) -> dict[int, Message]:
        with self._lock:
            rows = self._db.execute("SELECT * FROM waiting ORDER BY id LIMIT ?", [most]).fetchall()
        return {number: Message(*fields) for number, *fields in rows}

    def remove_through(self, number: int) -> None:
        with self._lock, self._db:
            self._db.execute("DELETE FROM waiting WHERE id <= ?", [number])

    def close(self) -> None:
        with self._lock:
            self._db.close()
