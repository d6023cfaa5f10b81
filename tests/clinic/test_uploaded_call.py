import time

import numpy as np
import pytest
from playwright.sync_api import expect

from engagecut.accounts.consent import withdraw
from engagecut.accounts.retention import apply_retention
from engagecut.errors import EngagecutError
from engagecut.jobs import uploaded_call as steps
from engagecut.jobs.kinds import call_analysis, call_faces
from engagecut.jobs.queue import JobContext
from engagecut.progress import silent
from engagecut.records import Options
from engagecut.store.history import list_calls
from engagecut.store.people import change_person, owned_person
from engagecut.store.seconds import read_seconds
from engagecut.store.uploaded_calls import UploadedCall, add_uploaded_call, change_uploaded_call, recording_of
from engagecut.store.uploads import begin_upload
from tests.clinic.simulated import seconds_of, store_call, traces
from tests.support.browser import face_frames
from tests.support.media import portrait, write_video


@pytest.fixture
def upload(db, settings, owner):
    with db.begin() as connection:
        made = begin_upload(connection, settings, owner, "private-name.mp4")
    made.path.parent.mkdir(parents=True)
    return made


def begin(db, settings, owner, upload, **options):
    with db.begin() as connection:
        return steps.begin(connection, settings, owner, upload, "P-1", time.time(), Options(**options))


@pytest.mark.parametrize("keep", [False, True])
def test_confirming_deletes_the_copy_unless_it_is_kept(db, settings, owner, upload, keep):
    write_video(upload.path, face_frames()[:5], 15)
    session = begin(db, settings, owner, upload, keep_recording=keep)
    assert not list(settings.data_dir.rglob("private-name*"))
    with db.begin() as connection:
        with pytest.raises(EngagecutError, match="own track"):
            steps.analyse(connection, session, None, None)
        steps.confirm(connection, settings, session)
    assert bool(recording_of(settings, session.id)) == keep
    assert bool(traces(settings.data_dir, "ftypisom")) == keep


def test_a_kept_recording_can_be_analysed_after_the_time_for_confirming(db, settings, owner, upload):
    write_video(upload.path, face_frames()[:5], 15)
    session = begin(db, settings, owner, upload, keep_recording=True)
    with db.begin() as connection:
        change_uploaded_call(connection, session.id, check_by=time.time())
    assert apply_retention(db, settings, time.time() + 1).copies == [session.id]
    with db.begin() as connection:
        steps.find_faces(connection, session)
    assert apply_retention(db, settings, time.time() + 1).copies == []
    assert recording_of(settings, session.id)


def test_picking_again_replaces_the_results_and_a_withdrawal_stores_none(
    db, settings, owner, upload, tmp_path
):
    still = portrait()[:288, 100:388]
    write_video(upload.path, [np.hstack([frame, still]) for frame in face_frames()], 15)
    session = begin(db, settings, owner, upload)

    def run(kind, **params):
        return kind.run(JobContext(settings, db, params, owner, tmp_path, silent, session.id))

    def scored_s(face):
        run(call_analysis, pick=face["pick"], voice=None)
        with db.connect() as connection:
            assert list_calls(connection, owner)[0].duration_s == 4
            return sum(second.score is not None for second in read_seconds(connection, session.id))

    talking, *_, picture = sorted(run(call_faces)["faces"], key=lambda face: face["pick"]["box"]["left"])
    assert scored_s(picture) <= 1
    assert scored_s(talking) >= 3  # The lite pack is unsure of him for one second, which stays unknown.
    with db.begin() as connection:
        withdraw(connection, session.id, owner)
    with pytest.raises(EngagecutError, match="withdrawn"):
        scored_s(picture)


def test_a_file_that_is_no_recording_starts_no_session(db, settings, owner, upload):
    upload.path.write_text("minutes of a meeting")
    with pytest.raises(EngagecutError, match=r"private-name\.mp4") as refusal:
        begin(db, settings, owner, upload)
    assert str(settings.data_dir) not in str(refusal.value)
    with db.connect() as connection:
        assert list_calls(connection, owner) == []


@pytest.mark.browser
def test_results_that_have_outlasted_their_copy_can_still_be_confirmed(server, page):
    owner_id = server.sign_in(page, "late-checker")
    with server.db.begin() as connection:
        session = store_call(connection, server.settings, owner_id, "Zoë Late", seconds_of(60))
        add_uploaded_call(connection, UploadedCall(session_id=session.id, check_by=0))
        change_person(connection, owned_person(connection, owner_id, session.person_id), "Zoë Late", False)
    page.goto(f"{server.url}/upload_call?session={session.id}")
    expect(confirm := page.get_by_role("button", name="Confirm the results")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("button", name="Choose the participant again")).to_have_count(0)
    confirm.click()
    page.wait_for_url("**/report?*")
    with server.db.connect() as connection:
        assert list_calls(connection, owner_id)[0].unchecked is False

    page.goto(f"{server.url}/upload_call")  # Her name, typed another way, still has gaze off.
    page.get_by_role("combobox", name="Who is it with?").fill("zoë  LATE")
    page.get_by_role("option", name="Add:").click()
    expect(page.get_by_text("how it moves, whether your eyes are open")).to_be_visible(timeout=60_000)
