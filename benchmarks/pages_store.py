"""A small and a large store of simulated calls and screenings, for timing the pages."""

import shutil
import time
from dataclasses import dataclass

import numpy as np
from sqlalchemy import insert, update

from benchmarks import clinic
from engagecut.accounts.users import create_user, user_named
from engagecut.editors.screening.cut import prepare_cut
from engagecut.editors.screening.layout import source_of
from engagecut.editors.screening.refresh import refresh
from engagecut.progress import silent
from engagecut.records import Options, Way
from engagecut.settings import Settings
from engagecut.store.database import open_database
from engagecut.store.history import list_calls
from engagecut.store.labels import rate_clip
from engagecut.store.screenings import change_screening, create_screening
from engagecut.store.sessions import create_session
from engagecut.store.tables.accounts import audit_log
from engagecut.store.tables.sessions import sessions
from engagecut.store.viewings import PART_S, write_part
from engagecut.streaming.audience.simulate import simulate_scores, straight_through
from tests.support.media import face_clip, write_video


@dataclass(frozen=True)
class Size:
    sessions: int
    users: int
    audit_entries: int
    screenings: int
    viewers: int
    cut_s: int


SIZES = {"small": Size(5, 2, 100, 2, 20, 120), "large": Size(5000, 100, 200_000, 300, 1000, 3600)}


def fill(folder, size):
    clinic.fill(folder, size.sessions, whole=clinic.SESSIONS_EACH)
    db = open_database(settings := Settings(data_dir=folder))
    with db.begin() as connection:
        owner = user_named(connection, clinic.USER).id
        for number in range(1, size.users):
            create_user(connection, f"user {number}")
        (call,) = list_calls(connection, owner, limit=1)
        entry = {"user_id": owner, "action": "view_session"}
        entries = [
            entry | {"at": time.time() - 60 * number, "subject_id": f"{number % size.sessions:032x}"}
            for number in range(size.audit_entries)
        ]
        connection.execute(insert(audit_log), entries)
        kept = Options(keep_recording=True).model_dump()
        connection.execute(update(sessions).filter_by(id=call.id).values(options=kept))
        for start_s in range(0, 600, 10):
            rate_clip(connection, call.id, start_s, 1 + start_s % 3)
        for number in range(size.screenings - 2):
            create_screening(connection, owner, f"Draft {number}", "cut.mp4")
    settings.folder("sessions", call.id).mkdir(parents=True)
    shutil.copy(face_clip(), settings.folder("sessions", call.id) / "recording.mp4")
    first = _screening(db, settings, owner, size, "First cut", -0.25)
    _screening(
        db, settings, owner, size, "New cut", -0.08, recut_of=first.id, recut_shared=[(0, 0, size.cut_s)]
    )


def _screening(db, settings, owner, size, title, dip, **fields):
    """Its viewers get only their packed seconds, which is all that a page reads."""
    with db.begin() as connection:
        screening = create_screening(connection, owner, title, "cut.mp4", **fields)
    source_of(settings, screening).parent.mkdir(parents=True)
    shots = np.random.default_rng(0).integers(0, 255, (size.cut_s // 10, 2, 4, 3), np.uint8)
    frames = (shot.repeat(45, 0).repeat(40, 1) for shot in shots for _ in range(20))
    write_video(source_of(settings, screening), frames, rate=2)
    playable, duration_s = prepare_cut(settings, screening, silent)
    dips = [(start, start + 15, dip) for start in range(50, size.cut_s, 200)]
    with db.begin() as connection:
        change_screening(connection, screening.id, playable=playable, duration_s=duration_s)
        times = {"started_at": time.time(), "ended_at": time.time()}
        for scores in simulate_scores(size.viewers, size.cut_s, dips, seed=len(title)):
            viewer = create_session(connection, owner, Way.SCREENING, screening_id=screening.id, **times)
            played = straight_through(scores).played
            for start in range(0, size.cut_s, PART_S):
                write_part(connection, viewer.id, start // PART_S, played[start : start + PART_S].tobytes())
    refresh(db, settings, screening.id)
    return screening
