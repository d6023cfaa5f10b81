import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from engagecut.accounts.consent import record_consent, withdraw
from engagecut.accounts.users import create_user
from engagecut.models.learned.labels import read_examples
from engagecut.records import Options, Scored, Second, Status, Way
from engagecut.reports.labelling import clip_queue, labels_csv
from engagecut.store.labels import rate_clip, read_ratings, recorded_calls
from engagecut.store.people import person_named
from engagecut.store.seconds import write_seconds
from engagecut.store.sessions import create_session, owned_session
from engagecut.store.uploaded_calls import UploadedCall, add_uploaded_call
from tests.support.media import portrait, write_video
from tests.support.server import wait_for


def kept_call(connection, owner_id, name):
    """A simulated call of 21 s, with nobody in view from 6 to 9."""
    fields = {"person_id": person_named(connection, owner_id, name).id, "title": name, "ended_at": 1.0}
    call = create_session(connection, owner_id, Way.UPLOAD, options=Options(keep_recording=True), **fields)
    seconds = [
        Second(second=n, status=Status.NO_FACE)
        if 6 <= n < 9
        else Second(second=n, status=Status.OK, score=0.8, attention=0.8, cues={"smile": n / 100})
        for n in range(21)
    ]
    write_seconds(connection, [Scored(session_id=call.id, ended_at=0, second=second) for second in seconds])
    return call.id


def test_ratings_become_a_table_that_the_trainer_reads_without_names_or_other_users(db, settings, tmp_path):
    with db.begin() as connection:
        ours, theirs = (create_user(connection, name, "a long test password", False).id for name in "ab")
        for owner_id, name in (
            (ours, "Patient 1"),
            (ours, "Patient 2"),
            (ours, "Patient 3"),
            (theirs, "Patient 4"),
        ):
            call_id = kept_call(connection, owner_id, name)
            for _ in range(4):
                start_s = clip_queue(connection, call_id).start_s
                rate_clip(connection, call_id, start_s, 1 + start_s // 4)
        for name in ("Withdrew", "Unconfirmed"):
            session = owned_session(connection, ours, kept_call(connection, ours, name))
            rate_clip(connection, session.id, 0, 5)
            if name == "Withdrew":
                record_consent(connection, settings, session, ours)
                withdraw(connection, session.id, ours)
            else:
                add_uploaded_call(connection, UploadedCall(session_id=session.id, check_by=0))
        assert len(recorded_calls(connection, ours)) == 3
    text = labels_csv(db, ours)
    assert "Patient" not in text
    (tmp_path / "labels.csv").write_text(text)
    examples = read_examples(tmp_path / "labels.csv", settings, Options())
    rated = ~np.isnan(examples.labels)
    assert (examples.names, len(rated), rated.sum(), len(examples.labelled_people)) == (("smile",), 18, 12, 3)
    starts_s = np.round(examples.values[rated, 0] * 100 - 1)
    assert examples.labels[rated].tolist() == (1 + starts_s // 4).tolist()


@pytest.mark.browser
def test_rating_by_keyboard(server, page):
    owner_id = server.sign_in(page, "rater")
    with server.db.begin() as connection:
        call_id = kept_call(connection, owner_id, "<b>Patient</b> *1*")
    folder = server.settings.folder("sessions", call_id)
    folder.mkdir(parents=True)
    write_video(folder / "recording.mp4", [portrait()[:256:2, 128:384:2]] * 42, rate=2)
    page.goto(f"{server.url}/label")

    def playing():
        with server.db.connect() as connection:
            start_s = clip_queue(connection, call_id).start_s
        check = f"v => !v.paused && v.currentTime > {start_s} && v.currentTime < {start_s + 3}"
        wait_for(lambda: page.locator("video").evaluate(check), 20, f"the clip at {start_s} s")
        return start_s

    expect(page.get_by_text("0 of 6 clips done")).to_be_visible(timeout=60_000)
    page.get_by_role("heading", name="Rate clips").click()
    page.locator("video").evaluate("v => v.play()")
    starts_s = []
    for done, key in enumerate("405", start=1):
        starts_s.append(playing())
        page.keyboard.press(key)
        expect(page.get_by_text(f"{done} of 6 clips done")).to_be_visible(timeout=30_000)
    page.keyboard.press("u")
    expect(page.get_by_text("2 of 6 clips done")).to_be_visible(timeout=30_000)
    assert playing() == starts_s[2]
    with server.db.connect() as connection:
        assert read_ratings(connection, call_id) == {starts_s[0]: 4, starts_s[1]: None}
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels.csv").click()
    table = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert table.set_index("start_s").label.dropna().to_dict() == {starts_s[0]: 4}
