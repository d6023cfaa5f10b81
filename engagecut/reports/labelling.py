"""Which clip of a call to rate next, and the table of ratings that the trainer reads."""

import io
import random
from dataclasses import dataclass

import pandas as pd
from sqlalchemy import Connection, Engine

from engagecut.accounts.audit import audit
from engagecut.models.learned.features import WINDOW_S, window_row
from engagecut.records import Second
from engagecut.sheets import write_sheet
from engagecut.store.labels import rated_calls, read_ratings, scored_seconds
from engagecut.store.seconds import read_seconds
from engagecut.store.sessions import Session

SCALE = {1: "Not at all", 2: "Barely", 3: "Somewhat", 4: "Quite", 5: "Highly"}


@dataclass(frozen=True)
class Queue:
    done: int
    total: int
    start_s: int | None
    """Of the next clip, which lasts `WINDOW_S`."""


def clip_queue(connection: Connection, session_id: str) -> Queue:
    """In a shuffled but fixed order, so that any number of ratings covers the whole call evenly."""
    starts = _clip_starts(scored_seconds(connection, session_id))
    random.Random(session_id).shuffle(starts)
    ratings = read_ratings(connection, session_id)
    waiting = [start for start in starts if start not in ratings]
    return Queue(len(starts) - len(waiting), len(starts), next(iter(waiting), None))


def rating_counts(connection: Connection, owner_id: str) -> tuple[int, int]:
    """How many ratings, and of how many people."""
    calls = rated_calls(connection, owner_id)
    return sum(count for _, count in calls), len({_person(session) for session, _ in calls})


def labels_csv(db: Engine, owner_id: str) -> str:
    """A row of cues for each clip of each rated call. The unrated ones are the GAN's unlabelled data."""
    with db.begin() as connection:  # Apart from the reading, since live calls wait for a writer.
        calls = [session for session, _ in rated_calls(connection, owner_id)]
        for session in calls:
            audit(connection, owner_id, "export_labels", session.id)
    with db.connect() as connection:
        tables = [_clip_rows(connection, session) for session in calls]
    text = io.StringIO()
    write_sheet(pd.concat(tables).round(4) if tables else pd.DataFrame(columns=["person", "label"]), text)
    return text.getvalue()


def _clip_rows(connection: Connection, session: Session) -> pd.DataFrame:
    ratings = read_ratings(connection, session.id)
    clips: dict[int, list[Second]] = {}
    for second in read_seconds(connection, session.id):
        clips.setdefault(second.second - second.second % WINDOW_S, []).append(second)
    about = {"person": _person(session), "session": session.id, "model": session.model}
    starts = [start for start in _clip_starts(scored_seconds(connection, session.id)) if start in clips]
    rows = [about | {"start_s": s, "label": ratings.get(s)} | window_row(clips[s]) for s in starts]
    return pd.DataFrame(rows).assign(format_version=1)


def _person(session: Session) -> str:
    return session.person_id or session.id


def _clip_starts(scored: set[int]) -> list[int]:
    starts = sorted({second - second % WINDOW_S for second in scored})
    return [start for start in starts if sum(start + offset in scored for offset in range(WINDOW_S)) >= 2]
