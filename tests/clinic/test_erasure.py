import time

import pytest
from sqlalchemy import func, select

from engagecut.accounts.audit import read_audit
from engagecut.accounts.consent import DAY_S
from engagecut.accounts.erasure import erase
from engagecut.accounts.erasure_list import FILE, Erased, append_erased, read_erased
from engagecut.accounts.retention import QUIET_S, apply_retention, find_overdue
from engagecut.accounts.users import create_user
from engagecut.jobs.kinds import retention
from engagecut.jobs.queue import submit
from engagecut.records import Side, Word
from engagecut.store import scrub
from engagecut.store.database import schema
from engagecut.store.history import assign_call, list_calls, set_total
from engagecut.store.markers import add_marker, remove_marker
from engagecut.store.people import list_people
from engagecut.store.tables.jobs import jobs
from engagecut.store.transcripts import append_words, read_words
from engagecut.store.uploaded_calls import UploadedCall, add_uploaded_call, recording_of, unchecked_folder
from tests.clinic.simulated import seconds_of, store_call, traces


def store_everything(connection, settings, owner, mark):
    """A call with `mark` in every place that can hold something of a person's."""
    seconds = [one.model_copy(update={"cues": {f"{mark}-cue": 1.0}}) for one in seconds_of(30)]
    session = store_call(connection, settings, owner, f"{mark}-name", seconds, title=f"{mark}-title")
    add_marker(connection, session.id, 3, f"{mark}-note")
    set_total(connection, session.id, f"{mark}-scale", 40)
    append_words(settings, session.id, [Word(start_s=0, end_s=1, text=f"{mark}-word", side=Side.PARTICIPANT)])
    job = settings.folder("jobs", submit(connection, owner, "idle", {"about": mark}, session.id))
    job.mkdir(parents=True)
    (job / "face.jpg").write_text(mark)
    return session


def test_erasing_a_person_leaves_none_of_their_bytes_and_all_of_the_others(db, settings, owner):
    marks = [f"<mark-{number}>" for number in range(5)]
    with db.begin() as connection:
        stored = {mark: store_everything(connection, settings, owner, mark) for mark in marks}
        # Rebalancing now and then leaves a stale copy that `secure_delete` misses. This leaves one for sure.
        connection.exec_driver_sql("PRAGMA secure_delete=OFF")
        made = [(one.id, add_marker(connection, one.id, 1, mark * 200).id) for mark, one in stored.items()]
        for session_id, marker_id in made:
            remove_marker(connection, session_id, marker_id)
        connection.exec_driver_sql("PRAGMA secure_delete=ON")
    for mark in marks:
        assert traces(settings.data_dir, mark)
        assert erase(db, settings, "people", stored[mark].person_id, by=owner)
        assert not traces(settings.data_dir, mark)
    with db.connect() as connection:
        actions = {entry.action for entry in read_audit(connection) if entry.user_id == owner}
    assert actions == {"erase_session", "erase_person"}


def test_a_name_goes_with_its_last_session(db, settings, owner):
    with db.begin() as connection:
        first, second, mistyped = (
            store_call(connection, settings, owner, name, seconds_of(5))
            for name in ("name-mark",) * 2 + ("typo",)
        )
        assign_call(connection, mistyped, "Name-Mark", "")
    for session in (first, second, mistyped):
        with db.connect() as connection:
            assert [person.name for person in list_people(connection, owner)] == ["name-mark"]
        erase(db, settings, "sessions", session.id, owner)
    assert not traces(settings.data_dir, "name-mark")


def test_erasing_a_user_empties_every_table_of_theirs(db, settings, owner):
    with db.begin() as connection:
        leaver = create_user(connection, "leaver-mark").id
        store_everything(connection, settings, leaver, "leaver-mark")
    erase(db, settings, "users", leaver, by=owner)
    assert not traces(settings.data_dir, "leaver-mark")
    with db.connect() as connection:
        filled = {
            t.name for t in schema().sorted_tables if connection.scalar(select(func.count()).select_from(t))
        }
    assert filled == {"users", "signing_keys", "audit_log"}


def test_a_large_database_is_rewritten_once_nobody_is_working(db, settings, owner, monkeypatch):
    monkeypatch.setattr(scrub, "AT_ONCE_BYTES", 0)
    with db.begin() as connection:
        session = store_everything(connection, settings, owner, "large-mark")
    assert not erase(db, settings, "people", session.person_id, by=owner)
    assert not apply_retention(db, settings, time.time())
    assert apply_retention(db, settings, time.time() + QUIET_S + 1).rewrite
    assert not scrub.scrub_owed(settings)
    assert not traces(settings.data_dir, "large-mark")


def test_an_erasure_cut_short_by_a_crash_is_finished(db, settings, owner):
    with db.begin() as connection:
        session = store_everything(connection, settings, owner, "crash-mark")
    (settings.data_dir / FILE).write_text('\n{"version":1,"kind":"sess')
    append_erased(settings.data_dir / FILE, [Erased(kind="people", id=session.person_id)])
    apply_retention(db, settings, time.time())
    assert not traces(settings.data_dir, "crash-mark")
    assert {entry.id for entry in read_erased(settings.data_dir / FILE)} == {session.id, session.person_id}


@pytest.mark.parametrize(("at_consent", "later"), [(365, 365), (365, 1000), (1000, 365)])
def test_each_thing_goes_at_its_time_and_never_later_than_promised(db, settings, owner, at_consent, later):
    now = time.time()
    with db.begin() as connection:
        then = settings.model_copy(update={"keep_sessions_days": at_consent})
        session = store_everything(connection, then, owner, "kept-mark")
        add_uploaded_call(connection, UploadedCall(session_id=session.id, check_by=now + 7 * DAY_S))
    unchecked_folder(settings, session.id).mkdir()
    (unchecked_folder(settings, session.id) / "recording.mp4").write_text("copy")
    settings = settings.model_copy(update={"keep_sessions_days": later})

    def left_after(days):
        apply_retention(db, settings, now + days * DAY_S)
        with db.connect() as connection:
            assert not find_overdue(connection, settings, now + days * DAY_S).erasures
            rows = [list_calls(connection, owner), list_people(connection, owner), read_audit(connection)]
        return [
            bool(one) for one in (recording_of(settings, session.id), read_words(settings, session.id), *rows)
        ]

    assert left_after(6) == [True, True, True, True, True]
    assert left_after(8) == [False, True, True, True, True]
    with (
        db.connect() as connection
    ):  # Its copy has gone, and nobody has said that the face was the right one.
        assert not find_overdue(connection, settings, now + 9 * DAY_S).copies
        assert list_calls(connection, owner)[0].unchecked
    assert left_after(31) == left_after(364) == [False, False, True, True, True]
    assert left_after(366) == [False, False, False, False, True]
    assert not traces(settings.data_dir, "kept-mark")
    assert left_after(2200) == [False] * 5


def test_the_server_queues_retention_only_when_something_is_overdue(db, settings, owner):
    with db.begin() as connection:
        store_call(connection, settings, owner, "P-1", seconds_of(1), created_at=time.time() - 2 * DAY_S)
        for days, queued in ((3, []), (1, ["retention"])):
            retention.due(connection, settings.model_copy(update={"keep_sessions_days": days}))
            assert list(connection.scalars(select(jobs.c.kind))) == queued
