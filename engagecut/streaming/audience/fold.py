"""Keeps a screening's audience up to date as its viewers' seconds arrive, and loads it."""

from collections.abc import Iterable

import numpy as np
from sqlalchemy import Connection

from engagecut.records import Second
from engagecut.store.sessions import Session
from engagecut.store.viewings import PART_S, played_seconds, read_viewings, write_part
from engagecut.streaming.audience.viewers import PLAYED, Audience, Viewing, gather


def fold(connection: Connection, session: Session, seconds: Iterable[Second]) -> None:
    """Call once `seconds` are stored. It packs what the store holds, so repeats and order change nothing."""
    for part in sorted({second.second // PART_S for second in seconds}):
        played = np.array(played_seconds(connection, session.id, part), PLAYED)
        write_part(connection, session.id, part, played.tobytes())


def load_audience(connection: Connection, screening_id: str, duration_s: float) -> Audience:
    stored = read_viewings(connection, screening_id)
    return gather([Viewing(np.frombuffer(played, PLAYED), ended) for played, ended in stored], duration_s)
