"""Adds an audience that watched elsewhere to a screening."""

import hashlib
import math
import time
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, Engine

from engagecut.accounts.consent import record_consent
from engagecut.progress import Progress
from engagecut.records import Scored, Second, Status, Way
from engagecut.settings import Settings
from engagecut.store.screenings import VIEWER_OPTIONS, Screening, change_screening, viewer_titles
from engagecut.store.seconds import write_seconds
from engagecut.store.sessions import create_session
from engagecut.streaming.audience.files import read_files
from engagecut.streaming.audience.fold import fold
from engagecut.streaming.audience.viewers import Viewing


def import_files(
    db: Engine, settings: Settings, screening: Screening, paths: Sequence[Path], progress: Progress
) -> int:
    """Nothing is added unless every file can be read. Returns the number of new viewers."""
    progress(0, "Reading the files")
    viewings, retention = read_files(paths, screening.duration_s)
    with db.begin() as connection:
        known = viewer_titles(connection, screening.id)
        if retention:
            change_screening(connection, screening.id, retention=retention.model_dump(mode="json"))
    # Named by their content, so that a file that is added twice counts once.
    named = {f"Imported {hashlib.sha256(each.played.tobytes()).hexdigest()[:16]}": each for each in viewings}
    new = [title for title in named if title not in known]
    for done, title in enumerate(new):
        progress(done / len(new), "Adding viewers")
        with db.begin() as connection:
            add_viewer(connection, settings, screening, title, named[title])
    return len(new)


def add_viewer(
    connection: Connection, settings: Settings, screening: Screening, title: str, viewing: Viewing
) -> None:
    now = time.time()
    session = create_session(
        connection,
        screening.owner_id,
        Way.SCREENING,
        screening_id=screening.id,
        title=title,
        options=VIEWER_OPTIONS,
        simulated=screening.simulated,
        started_at=now,
        ended_at=now,
    )
    record_consent(connection, settings, session, attested_by=screening.owner_id)
    seconds = [_second(number, *played) for number, played in enumerate(viewing.played.tolist())]
    write_seconds(
        connection,
        [Scored(session_id=session.id, ended_at=now, revision=1, second=second) for second in seconds],
    )
    fold(connection, session, seconds)


def _second(number: int, media_second: float, media_rate: float, score: float, absent: bool) -> Second:
    seen = not math.isnan(score)
    return Second(
        second=number,
        status=Status.OK if seen else Status.NO_FACE if absent else Status.FROZEN,
        coverage=float(seen),
        score=score if seen else None,
        media_second=media_second,
        media_rate=media_rate,
    )
