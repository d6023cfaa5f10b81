"""A clinic's first day in a real browser: from the printed link to an erasure."""

import re

import pytest
from playwright.sync_api import expect

from engagecut.accounts.users import user_named
from engagecut.store.history import list_calls
from engagecut.store.seconds import read_seconds
from tests.clinic.simulated import traces
from tests.support.browser import face_frames
from tests.support.media import write_video
from tests.support.server import Server, wait_for

PERSON, NOTE, PASSWORD = "Zq-17 <b>*Ünï*</b>", "=Mentioned-the-lighthouse", "four plain words here"

pytestmark = [pytest.mark.browser, pytest.mark.timeout(600)]


def press(page, name, role="button"):
    """By keyboard, as everything here must work."""
    control = page.get_by_role(role, name=name).first
    expect(control).to_be_enabled(timeout=60_000)
    control.press("Enter")


def tick(page, name, role="checkbox"):
    page.get_by_role(role, name=name).press("Space")


def choose_password(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_text(f"Signed in as {name}").wait_for()


def name_the_person(page):
    page.get_by_label("Who is it with?").fill(PERSON)
    page.get_by_role("option").first.wait_for()
    page.keyboard.press("Enter")


def report_on(page):
    page.get_by_role("link", name="Print or save as PDF").wait_for()
    return page.frame_locator("iframe").locator("body")


def measure_and_end(page, server, sender):
    session_id = wait_for(lambda: re.search(r"session=(\w+)", page.url))[1]

    def scored():
        page.wait_for_timeout(200)
        with server.db.connect() as connection:
            return sum(second.score is not None for second in read_seconds(connection, session_id)) >= 3

    wait_for(scored, what="three scored seconds")
    page.get_by_role("button", name="Mark this moment").wait_for()
    page.keyboard.press("m")
    page.get_by_label("Note at").fill(NOTE)
    page.keyboard.press("Enter")
    wait_for(lambda: traces(server.settings.data_dir, NOTE), what="the note")
    press(page, "End…")
    press(page, "End the session")
    sender.get_by_text("Nothing is being measured").wait_for()
    sender.close()
    return session_id


def test_a_first_day(browser, tmp_path):
    expect.set_options(timeout=60_000)
    with Server(tmp_path / "data") as server:
        admin, clinician, participant = (browser.new_context().new_page() for _ in range(3))
        for page in (admin, clinician, participant):
            page.context.set_default_timeout(60_000)

        admin.goto(re.search(r"http\S+", server.log)[0])
        press(admin, "Choose your name and password", "link")
        choose_password(admin, "Practice manager")
        press(admin, "Administration", "link")
        admin.get_by_label("New user’s name").fill("Therapist")
        press(admin, "Add user")
        page = clinician
        page.goto(admin.locator("code", has_text="/login/invite").inner_text())
        choose_password(page, "Therapist")

        name_the_person(page)
        press(page, "Start session")
        page.get_by_text("This link works only on this computer").wait_for()
        participant.goto(page.locator("code", has_text="/join/").inner_text())
        press(participant, "I agree, start")
        by_link = measure_and_end(page, server, participant)
        expect(report_on(page)).to_contain_text(NOTE)
        expect(report_on(page)).to_contain_text(PERSON)
        expect(report_on(page)).to_contain_text("agreed by the participant")
        page.get_by_role("spinbutton", name="Total").fill("48")
        press(page, "Save total")
        expect(report_on(page)).to_contain_text("Working Alliance Inventory")

        press(page, "Live", "link")
        name_the_person(page)
        tick(page, "Share the tab", "radio")
        tick(page, "I attest")
        expect(page.get_by_role("button", name="Start session")).to_be_enabled()
        press(page, "Start session")
        recording = write_video(tmp_path / "Zq-17.mp4", face_frames(), 15)
        (tmp_path / "call.html").write_text(
            f'<title>The call</title><video src="{recording.name}" autoplay loop width=700>'
        )
        call_elsewhere = page.context.new_page()
        call_elsewhere.goto((tmp_path / "call.html").as_uri())
        with page.context.expect_page() as opened:
            press(page, "Open the sharing page", "link")
        press(opened.value, "Choose what to share")
        expect(opened.value.get_by_role("status")).to_have_text("Not measuring yet")
        press(opened.value, "Follow face 1")
        expect(opened.value.get_by_role("status")).to_have_text("Measuring")
        measure_and_end(page, server, opened.value)
        call_elsewhere.close()
        expect(report_on(page)).to_contain_text("Shared tab")
        expect(report_on(page)).to_contain_text("attested by the clinician")

        press(page, "Upload a call", "link")
        page.get_by_label("Recording of the call").set_input_files(recording)
        page.get_by_role("button", name=re.compile("Remove")).wait_for()
        name_the_person(page)
        tick(page, "I attest")
        press(page, "Continue")
        tick(page, "Face 1", "radio")
        press(page, "Analyse")
        page.get_by_text("Check the results").wait_for()
        assert traces(server.settings.data_dir, "ftypisom")
        press(page, "Confirm, and delete the copy")
        expect(report_on(page)).to_contain_text("Visible engagement averaged")
        assert not traces(server.settings.data_dir, "ftypisom")

        admin.goto(f"{server.url}/report?session={by_link}")
        admin.get_by_text("There is no such session").wait_for()

        press(page, "This person over time", "link")
        page.get_by_text("Latest score:").wait_for()
        page.get_by_text("A correlation needs at least 4").wait_for()
        with server.db.connect() as connection:
            calls = list_calls(connection, user_named(connection, "Therapist").id)
        assert sorted((call.way, call.person) for call in calls) == [
            (way, PERSON) for way in ("link", "tab", "upload")
        ]
        assert traces(server.settings.data_dir, "Zq-17")
        press(page, "Erase this person")
        press(page, "Erase for good")
        page.get_by_text("Erased.", exact=True).wait_for()
        assert not traces(server.settings.data_dir, "Zq-17", NOTE, "Working Alliance")
        assert not any(server.settings.folder("sessions", call.id).exists() for call in calls)

        press(admin, "Administration", "link")
        press(admin, "Audit log", "tab")
        admin.get_by_role("cell", name="erase person").wait_for()
        assert [path for path in server.settings.data_dir.rglob("*") if path.stat().st_mode & 0o077] == []
    assert not re.search(f"Zq-17|Therapist|{NOTE}|/join/|Traceback", server.log)
