"""A clinician and a participant in real Chromium, with real face footage as the camera."""

import re
import time

import pytest
from playwright.sync_api import expect

import engagecut
from engagecut.accounts.consent import read_consent
from engagecut.store.markers import read_markers
from engagecut.store.sessions import open_calls
from tests.live.calls import Call
from tests.support.server import Server, wait_for

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)


def join(page, link):
    page.goto(link)
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_role("status")).to_have_text("Measuring")


def test_a_call_from_consent_to_withdrawal(server, page, browser, camera):
    user_id = server.sign_in(page, "watcher")
    elsewhere = []
    page.on("request", lambda request: request.url.startswith(server.url) or elsewhere.append(request.url))
    page.goto(server.url)
    page.get_by_role("button", name="Start session").click()
    link = page.locator("code").inner_text()
    expect(page.get_by_text("works only on this computer")).to_be_visible()
    with server.db.connect() as connection:
        call = Call.existing(server, open_calls(connection, user_id)[0].id)

    participant = browser.new_page(viewport={"width": 390, "height": 800})
    participant.goto(link)
    expect(participant.get_by_text("No picture and no sound is stored")).to_be_visible()
    assert call.session().started_at is None
    join(participant, link)
    expect(participant.get_by_text("You are well framed.")).to_be_visible()
    expect(page.get_by_test_id("stMetricValue")).to_have_text(re.compile(r"^[01]\.\d\d$"))
    expect(page.get_by_text("Face in view")).to_be_visible()

    # The camera loops its four seconds, from wherever the connection happened to begin.
    live = [second.score for second in call.wait(count=8)[:8]]
    assert sum(live) / 8 == pytest.approx(engagecut.analyze(camera).score.mean(), abs=0.05)
    assert call.seconds()[-1].speech is not None

    page.keyboard.press("m")
    note = page.get_by_label(re.compile("Note at"))
    note.fill("**<b>=1+1")
    note.press("Enter")

    def notes():
        with server.db.connect() as connection:
            return [marker.note for marker in read_markers(connection, call.id)]

    wait_for(lambda: notes() == ["**<b>=1+1"])

    page.get_by_role("button", name="Pause").click()
    expect(participant.get_by_role("status")).to_contain_text("Paused")
    (paused, *_) = call.wait("paused")
    assert (paused.score, paused.speech, paused.cues) == (None, None, {})
    page.get_by_role("button", name="Resume").click()
    call.wait(start=paused.second)

    participant.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("This session has ended.")).to_be_visible()
    session = call.session()
    with server.db.connect() as connection:
        assert read_consent(connection, call.id).withdrawn_at
    assert call.seconds()[-1].second <= session.ended_at - session.started_at
    assert [second.second for second in call.seconds()] == list(range(len(call.seconds())))
    assert [url for url in elsewhere if url.startswith("http")] == []
    participant.close()


def test_a_killed_server_loses_two_seconds_at_most_and_the_page_comes_back(tmp_path, page):
    server = Server(tmp_path / "data", ("role", "ingest")).start()
    try:
        call = Call(server)
        join(page, call.link)
        call.wait(count=2)
        server.stop(kill=True)
        killed_s = time.time() - call.session().started_at
        kept = len(call.seconds())
        assert killed_s - kept <= 2
        expect(page.get_by_role("status")).to_contain_text("Reconnecting")
        server.start()
        resumed = call.wait(start=kept)[0].second
        expect(page.get_by_role("status")).to_have_text("Measuring")
        seconds = call.seconds()
        assert [second.second for second in seconds] == list(range(len(seconds)))
        assert {(second.status, second.score) for second in seconds[kept : resumed - 1]} == {("frozen", None)}
    finally:
        server.stop()


def test_a_camera_that_the_call_holds_is_named_with_the_next_way(server, page):
    page.add_init_script(
        "navigator.mediaDevices.getUserMedia = async () => { throw new DOMException('', 'NotReadableError') }"
    )
    call = Call(server)
    page.goto(call.link)
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("holds the camera.*share the call’s window"))

    with page.expect_response("**/withdraw"):  # They had agreed, and now think better of it.
        page.get_by_role("button", name="No, thank you").click()
    with server.db.connect() as connection:
        assert read_consent(connection, call.id).withdrawn_at


def test_a_blocked_media_path_is_named(server, page):
    def without_a_path(route):
        response = route.fetch()
        route.fulfill(response=response, body=re.sub(r"a=candidate.*\n", "", response.text()))

    page.route("**/whip", without_a_path)
    page.clock.install()
    page.goto(Call(server).link)
    with page.expect_response(lambda response: response.status == 201):
        page.get_by_role("button", name="I agree").click()
    wait_for(lambda: page.clock.run_for(4000) or page.get_by_role("alert").is_visible())
    expect(page.get_by_role("alert")).to_contain_text("blocking WebRTC")
    page.unroute_all(behavior="ignoreErrors")  # The page is trying again, and would outlive this test.


def test_a_link_opened_twice_measures_in_the_later_place(server, page):
    call = Call(server)
    join(page, call.link)
    later = page.context.new_page()
    join(later, call.link)
    expect(page.get_by_text("opened somewhere else")).to_be_visible()
    call.wait(start=len(call.seconds()) + 1)


def test_the_button_waits_for_its_script(server, page):
    held = []
    page.route("**/join.js", lambda route: held.append(route))
    page.goto(Call(server).link, wait_until="commit")
    expect(page.get_by_role("button", name="I agree")).to_be_disabled()
    wait_for(lambda: page.wait_for_timeout(10) or held)[0].continue_()
    expect(page.get_by_role("button", name="I agree")).to_be_enabled()
