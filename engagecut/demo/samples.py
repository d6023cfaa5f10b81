"""Fills a store with sample calls and a sample screening. Their people are simulated, and marked so."""

import time
from itertools import accumulate

from sqlalchemy import Connection, Engine

from engagecut.accounts.consent import DAY_S, record_consent
from engagecut.accounts.users import create_user
from engagecut.demo.film import SECONDS, SHOTS, draw_film
from engagecut.editors.screening.cut import prepare_cut
from engagecut.editors.screening.imports import add_viewer
from engagecut.editors.screening.layout import SOURCE, source_of
from engagecut.editors.screening.refresh import refresh
from engagecut.progress import Progress, span
from engagecut.records import Ended, Scored, Second, Status, Way
from engagecut.settings import Settings
from engagecut.store.database import open_database
from engagecut.store.markers import add_marker
from engagecut.store.people import person_named
from engagecut.store.screenings import change_screening, create_screening
from engagecut.store.sessions import create_session
from engagecut.streaming.audience.simulate import simulate_scores, straight_through
from engagecut.streaming.sink import apply

_VIEWERS, _CALL_S = 16, 900
# For each week's call: when the person looked away, for how long, and how.
_CALLS = (
    ((130, 70, "head_down"), (340, 45, "gaze_away"), (520, 110, "head_down"), (770, 60, "head_turned")),
    ((210, 60, "head_down"), (480, 80, "head_turned"), (790, 50, "eyes_closed")),
    ((300, 40, "gaze_away"), (560, 70, "head_down"), (810, 30, "head_turned")),
    ((250, 35, "head_turned"), (610, 65, "head_down")),
)


def add_samples(settings: Settings, progress: Progress) -> None:
    db = open_database(settings)
    with db.begin() as connection:
        owner_id = create_user(connection, "demo", admin=True).id
        for week in range(len(_CALLS)):
            _add_call(connection, settings, owner_id, week)
    _add_screening(db, settings, owner_id, progress)


def _add_call(connection: Connection, settings: Settings, owner_id: str, week: int) -> None:
    started_at = time.time() - _CALL_S - (len(_CALLS) - 1 - week) * 7 * DAY_S
    session = create_session(
        connection,
        owner_id,
        Way.LINK,
        person_id=person_named(connection, owner_id, "Simulated person").id,
        title=f"Sample call {week + 1} (simulated)",
        model="simulated",
        simulated=True,
        created_at=started_at,
        started_at=started_at,
    )
    record_consent(connection, settings, session)
    (wander,) = simulate_scores(1, _CALL_S, noise=0.025, seed=week)
    seconds = [
        _call_second(number, 0.86 + change, week) for number, change in enumerate(wander - wander.mean())
    ]
    events = [
        Scored(session_id=session.id, ended_at=started_at + each.second + 1, revision=1, second=each)
        for each in seconds
    ]
    apply(connection, [*events, Ended(session_id=session.id, ended_at=started_at + _CALL_S)])
    add_marker(connection, session.id, _CALLS[week][-1][0] - 15, "Sample note: a new topic")


def _call_second(number: int, calm: float, week: int) -> Second:
    turn_s = (number + 11 * week) % 47
    own, other = float(turn_s < 18 + 3 * week), float(21 + 3 * week <= turn_s < 45)
    voice = {"speech": own + other, "own_speech": own, "other_speech": other}
    if 430 <= number < 445:
        return Second.model_validate({"second": number, "status": Status.NO_FACE, **voice})
    reasons = [reason for start, length, reason in _CALLS[week] if start <= number < start + length]
    score = round(calm - 0.5 * bool(reasons), 3)
    scores = {"coverage": 1, "score": score, "attention": score, "reasons": reasons}
    return Second.model_validate({"second": number, "status": Status.OK, **scores, **voice})


def _add_screening(db: Engine, settings: Settings, owner_id: str, progress: Progress) -> None:
    with db.begin() as connection:
        title = "Balloon flight (simulated audience)"
        screening = create_screening(connection, owner_id, title, f"{SOURCE}/balloons.mp4", simulated=True)
    draw_film(source_of(settings, screening), span(progress, 0, 0.7))
    playable, duration_s = prepare_cut(settings, screening, span(progress, 0.7, 0.95))
    ends = accumulate(shot.seconds for shot in SHOTS)
    changes = [(end - shot.seconds, end, shot.reaction) for shot, end in zip(SHOTS, ends, strict=True)]
    with db.begin() as connection:
        change_screening(connection, screening.id, playable=playable, duration_s=duration_s)
        for number, scores in enumerate(simulate_scores(_VIEWERS, SECONDS, changes, noise=0.09), 1):
            watched = scores[: {3: 24, 9: 55}.get(number, SECONDS)]
            add_viewer(
                connection, settings, screening, f"Simulated viewer {number}", straight_through(watched)
            )
    refresh(db, settings, screening.id)
