"""Fills every table of a server for `make`, and writes the samples that come from one."""

import shutil
from contextlib import closing, suppress

import numpy as np
from sqlalchemy import select

from engagecut.accounts.attempts import check_password
from engagecut.accounts.consent import record_consent
from engagecut.accounts.erasure import erase
from engagecut.accounts.links import stored_key
from engagecut.accounts.signin import cookie_for
from engagecut.accounts.users import create_user
from engagecut.editors.grading.context.library import Library
from engagecut.editors.screening.cut import prepare_cut
from engagecut.editors.screening.decisions import read_review
from engagecut.editors.screening.imports import add_viewer
from engagecut.editors.screening.layout import SOURCE, source_of
from engagecut.editors.screening.refresh import refresh
from engagecut.editors.screening.review import decide, protect
from engagecut.errors import EngagecutError
from engagecut.jobs.queue import submit
from engagecut.media.images import save_image
from engagecut.media.probe import probe
from engagecut.progress import silent
from engagecut.records import Ended, Moment, Options, Scored, Second, Side, Status, Way, Word
from engagecut.reports.labelling import labels_csv
from engagecut.store.database import open_database, schema
from engagecut.store.history import set_total
from engagecut.store.labels import rate_clip
from engagecut.store.markers import add_marker
from engagecut.store.people import person_named
from engagecut.store.screenings import change_screening, create_screening, read_screening
from engagecut.store.sessions import create_session
from engagecut.store.transcripts import append_words
from engagecut.store.uploaded_calls import UploadedCall, add_uploaded_call
from engagecut.store.uploads import begin_upload, finish_upload
from engagecut.streaming.audience.retention import Retention
from engagecut.streaming.audience.simulate import straight_through
from engagecut.streaming.kafka.spool import Message, Spool
from engagecut.streaming.kafka.topics import AUDIENCE, MOMENTS, SECONDS, AudienceGrew, MomentEnded
from engagecut.streaming.sink import apply
from tests.formats.inputs import AT, ENDED_CALL, ERASED_CALL, OPEN_CALL, PASSWORD, picture, viewer_scores


def scored(session_id, numbers):
    """A call whose person looks down from second 20 to 30."""
    for number in numbers:
        down = 20 <= number < 30
        score, cues = 0.3 if down else 0.85, {"tilt_deg": -30.0 * down, "smile": number % 5 / 10}
        values = {"score": score, "attention": score, "coverage": 1, "speech": 1, "own_speech": 1}
        second = Second(
            second=number,
            status=Status.OK,
            cues=cues,
            reasons=("head_down",) * down,
            model="simulated",
            **values,
        )
        yield Scored(session_id=session_id, ended_at=AT + number + 1, revision=1, second=second)


def add_call(connection, settings, owner_id, name, length_s, **fields):
    person = person_named(connection, owner_id, name)
    fields = {"person_id": person.id, "model": "simulated", "simulated": True, "started_at": AT, **fields}
    session = create_session(connection, owner_id, Way.UPLOAD, **fields)
    record_consent(connection, settings, session, attested_by=owner_id)
    apply(connection, list(scored(session.id, range(length_s))))
    return session


def add_calls(connection, settings, owner_id):
    keep = Options(words=True, keep_recording=True, keep_transcript=True)
    add_call(connection, settings, owner_id, "Person Ä", 45, id=ENDED_CALL, title="First", options=keep)
    add_marker(connection, ENDED_CALL, 18, "A new topic")
    set_total(connection, ENDED_CALL, "Sample scale", 7)
    add_uploaded_call(
        connection, UploadedCall(session_id=ENDED_CALL, notes=["A note."], check_by=AT, checked=True)
    )
    words = [(1.0, 1.4, "Grüße", Side.PARTICIPANT), (2.0, 2.5, "hello", Side.OTHER)]
    append_words(settings, ENDED_CALL, [Word(start_s=a, end_s=b, text=t, side=s) for a, b, t, s in words])
    # Stored in the middle of its drop. The spool holds the rest.
    add_call(connection, settings, owner_id, "Person B", 26, id=OPEN_CALL)
    rated = [ENDED_CALL, OPEN_CALL, add_call(connection, settings, owner_id, "Person C", 30).id]
    for session_id in rated:
        for start, rating in ((0, 5), (6, 4), (12, 5), (21, 1)):
            rate_clip(connection, session_id, start, rating)
    apply(connection, [Ended(session_id=each, ended_at=AT + 45) for each in rated if each != OPEN_CALL])


def add_screening(db, settings, owner_id, film):
    with db.begin() as connection:
        screening = create_screening(connection, owner_id, "Balloons", f"{SOURCE}/cut.mp4", simulated=True)
    source_of(settings, screening).parent.mkdir(parents=True)
    shutil.copy(film, source_of(settings, screening))
    playable, duration_s = prepare_cut(settings, screening, silent)
    retention = Retention(position=tuple(range(100)), watching=tuple(100 - n / 2 for n in range(100)))
    with db.begin() as connection:
        facts = {
            "playable": playable,
            "duration_s": duration_s,
            "retention": retention.model_dump(mode="json"),
        }
        change_screening(connection, screening.id, **facts)
        screening = read_screening(connection, screening.id)
        for number, scores in enumerate(viewer_scores()):
            add_viewer(connection, settings, screening, f"Viewer {number}", straight_through(scores))
    refresh(db, settings, screening.id)
    with db.begin() as connection:
        trim = next(
            r.suggestion for r in read_review(connection, screening.id) if r.suggestion.kind == "trim"
        )
        decide(connection, screening.id, probe(film), trim.id, "accepted")
        protect(connection, screening.id, probe(film), 1, 3)
    return screening.id


def add_taste(library, work, out):
    """A simulated person who always takes the brighter version."""
    for seed in range(3):
        save_image(work / f"{seed}.png", picture(seed)[::3, ::3].copy())
        library.add(work / f"{seed}.png")
    for _ in range(40):
        question = library.question()
        library.choose(question, int(np.argmax([settings[0] for settings in question.settings])))
    library.train(out=out / "taste")


def write_spool(path, screening_id):
    drop = Moment(kind="drop", start_second=20, end_second=30, mean_score=0.3, reasons=("head_down",))
    events = [*scored(OPEN_CALL, range(26, 36)), Ended(session_id=OPEN_CALL, ended_at=AT + 36)]
    records = [(SECONDS, OPEN_CALL, event) for event in events]
    records.append((MOMENTS, ENDED_CALL, MomentEnded(session_id=ENDED_CALL, moment=drop)))
    records.append((AUDIENCE, screening_id, AudienceGrew(screening_id=screening_id)))
    path.unlink(missing_ok=True)
    with closing(Spool(path, 100)) as spool:
        spool.put(
            [Message(topic, key.encode(), each.model_dump_json().encode()) for topic, key, each in records]
        )


def fill_server(settings, work, out):
    db = open_database(settings)
    with db.begin() as connection:
        owner_id = create_user(connection, "sample", PASSWORD, admin=True).id
        cookie_for(connection, settings, owner_id)
        stored_key(connection)
        add_calls(connection, settings, owner_id)
        erased = add_call(connection, settings, owner_id, "Erased person", 5, id=ERASED_CALL)
        finish_upload(connection, begin_upload(connection, settings, owner_id, "unused.mp4").id, 1)
    (out / "labels.csv").write_text(labels_csv(db, owner_id), "utf-8")
    erase(db, settings, "people", erased.person_id, owner_id)
    with suppress(EngagecutError):
        check_password(db, settings, "sample", "not the password", "127.0.0.1")
    screening_id = add_screening(db, settings, owner_id, out / "cut.mp4")
    add_taste(Library(settings, db, owner_id), work, out)
    write_spool(out / "spool.db", screening_id)
    with db.begin() as connection:
        submit(connection, owner_id, "screening_refresh", {}, screening_id=screening_id)
        for table in schema().sorted_tables:
            assert connection.execute(select(table)).first(), f"The sample has no row in {table.name}"
