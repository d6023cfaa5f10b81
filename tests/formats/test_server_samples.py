"""What a server of version 1 stored opens, and means what it meant. The inputs are in `make_server`."""

import zipfile
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from sqlalchemy import select

from engagecut.accounts.attempts import check_password
from engagecut.accounts.audit import read_audit
from engagecut.accounts.erasure_list import read_erased
from engagecut.accounts.restore import restore
from engagecut.accounts.users import user_named
from engagecut.editors.grading.context.library import library_of
from engagecut.editors.screening.decisions import read_review
from engagecut.editors.screening.measurements import load_footage
from engagecut.editors.screening.refresh import refresh
from engagecut.jobs.queue import latest_job
from engagecut.reports.export import export_person
from engagecut.reports.session import load_report
from engagecut.store.database import open_database, schema
from engagecut.store.history import list_calls
from engagecut.store.labels import read_ratings
from engagecut.store.people import list_people
from engagecut.store.screenings import list_screenings
from engagecut.store.seconds import read_moments
from engagecut.store.sessions import owned_session
from engagecut.streaming.audience.fold import load_audience
from engagecut.streaming.audience.retention import Retention
from engagecut.streaming.kafka.intake import take_in
from engagecut.streaming.kafka.spool import Spool
from engagecut.streaming.kafka.topics import AudienceGrew, MomentEnded
from tests.formats.inputs import AT, ENDED_CALL, ERASED_CALL, OPEN_CALL, PASSWORD, V1


def drops(moments):
    return [(m.kind, m.start_second, m.end_second, round(m.mean_score, 3), m.reasons) for m in moments]


DROP = [("drop", 20, 30, 0.3, ("head_down",))]


@pytest.fixture(params=["in place", "restored"])
def opened(request, settings):
    if request.param == "restored":
        assert restore(settings, V1 / "backup.zip").ended == [OPEN_CALL]
        return settings
    return request.getfixturevalue("stored")


def test_accounts_and_calls(opened, tmp_path):
    db = open_database(opened)
    user = check_password(db, opened, "sample", PASSWORD, "127.0.0.1")
    with db.connect() as connection:
        for table in schema().sorted_tables:
            connection.execute(select(table)).all()
        people = list_people(connection, user.id)
        assert {person.name for person in people} == {"Person Ä", "Person B", "Person C"}
        (call,) = (each for each in list_calls(connection, user.id) if each.id == ENDED_CALL)
        report = load_report(connection, opened, owned_session(connection, user.id, ENDED_CALL))
        assert read_ratings(connection, ENDED_CALL) == {0: 5, 6: 4, 12: 5, 21: 1}
        assert drops(read_moments(connection, ENDED_CALL)) == DROP
        assert "erase_person" in {entry.action for entry in read_audit(connection)}
    person = next(each for each in people if each.id == call.person_id)
    (tmp_path / "person.zip").write_bytes(b"".join(export_person(db, opened, person)))
    assert user.admin
    assert (call.person, call.title, call.at, call.duration_s, call.drop_s) == (
        "Person Ä",
        "First",
        AT,
        45,
        10,
    )
    assert call.score == pytest.approx((35 * 0.85 + 10 * 0.3) / 45, abs=1e-3)
    assert [second.score for second in report.seconds] == [0.85] * 20 + [0.3] * 10 + [0.85] * 15
    assert report.seconds[22].cues == {"tilt_deg": -30, "smile": 0.2}
    assert [(marker.second, marker.note) for marker in report.markers] == [(18, "A new topic")]
    assert (report.questionnaires, report.notes) == ({"Sample scale": 7}, ["A note."])
    assert report.consent.attested_by == user.id
    assert report.consent.paragraphs[0].startswith("A recording of this call is analysed")
    words = [(word.start_s, word.end_s, word.text, word.side) for word in report.words]
    assert words == [(1.0, 1.4, "Grüße", "participant"), (2.0, 2.5, "hello", "other")]
    assert any(
        name.endswith("transcript.jsonl") for name in zipfile.ZipFile(tmp_path / "person.zip").namelist()
    )


def test_a_screening_with_its_measurements_and_decisions(stored):
    db = open_database(stored)
    with db.connect() as connection:
        owner_id = user_named(connection, "sample").id
        (screening,) = list_screenings(connection, owner_id)
        audience = load_audience(connection, screening.id, screening.duration_s)
        before = read_review(connection, screening.id)
        assert latest_job(connection, owner_id, "screening_refresh").state == "waiting"
    assert (screening.title, screening.protected) == ("Balloons", [(12, 36)])
    assert Retention(**screening.retention).watching[:3] == (100, 99.5, 99)
    assert audience.scores.shape == (8, 72)
    assert audience.scores[0, :3] == pytest.approx([0.56, 0.58, 0.61], abs=1e-3)
    assert [(r.suggestion.id, r.suggestion.end_frame) for r in before if r.decision == "accepted"] == [
        ("trim-192", 312)
    ]

    footage = load_footage(stored, screening)
    assert [shot.stop for shot in footage.shots] == [96, 192, 312, 408, 492, 576, 672, 768, 864]
    assert footage.colour[600, 0] < 20 < 50 < footage.colour[500, 0]  # The dark shot.
    assert footage.motion[250] < footage.motion[450] / 10  # The still, silent one.
    assert footage.loudness_db[200:300].max() < footage.loudness_db[100:190].max() - 30
    assert footage.speech.shape == footage.contrast.shape == (864,)

    refresh(db, stored, screening.id)  # It reads the editors' kept looks.
    with db.connect() as connection:
        after = {each.suggestion.id: each.decision for each in read_review(connection, screening.id)}
    assert after.items() >= {"trim-192": "accepted", "camera-192": "open", "grade-576": "open"}.items()


def test_the_choices_of_a_taste(stored):
    library = library_of(stored, "sample")
    choices = library.choices()
    assert len(choices) == 40 and len(library.names()) == 3
    assert all(chosen == np.argmax(np.array(question.settings)[:, 0]) for question, chosen in choices)
    assert [version.shape for version in library.versions(choices[0][0])] == [(80, 107, 3)] * 2


def test_spooled_events_finish_a_drop_that_was_stored_half_way(stored, samples):
    with closing(Spool(samples / "spool.db", 100)) as spool:
        *seconds, moment, audience = spool.oldest(100).values()
    assert {(message.topic, message.key) for message in seconds} == {("seconds", OPEN_CALL.encode())}
    assert drops([MomentEnded.model_validate_json(moment.value).moment]) == DROP
    assert AudienceGrew.model_validate_json(audience.value).screening_id == audience.key.decode()

    db, sent = open_database(stored), []
    take_in(db, SimpleNamespace(send=sent.extend), [message.value for message in seconds])
    assert {message.topic for message in sent} == {"moments"}
    with db.connect() as connection:
        assert drops(read_moments(connection, OPEN_CALL)) == DROP
        assert owned_session(connection, user_named(connection, "sample").id, OPEN_CALL).ended_at == AT + 36


def test_the_erasure_list():
    ids = {entry.kind: entry.id for entry in read_erased(V1 / "erasures.jsonl")}
    assert set(ids) == {"sessions", "people"} and ids["sessions"] == ERASED_CALL
