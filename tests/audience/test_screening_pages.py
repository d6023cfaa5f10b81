import re

import httpx
import pytest
from playwright.sync_api import expect

from engagecut.editors.screening.decisions import read_review
from engagecut.media.probe import probe
from engagecut.store.screenings import turnout
from engagecut.streaming.audience.fold import load_audience
from tests.audience.faces import camera_script
from tests.audience.made import RATE, write_film
from tests.support.server import Server, engagecut, free_port, wait_for

pytestmark = pytest.mark.browser

SECONDS, AWAY_S = 20, (9.4, 14.3)
TITLE = "*Harbour* <b>cut</b>"
# What each viewer does with the player once it has reached a time.
HABITS = (
    {3: "film.pause(); setTimeout(() => film.play(), 2300)"},
    {6: "film.currentTime = 3"},
    {1: "film.playbackRate = 2", 5: "film.playbackRate = 1", 17: "film.currentTime = 18.5"},
)
PATIENT = {"timeout": 120_000}


def join(browser, link, habits):
    page = browser.new_context(viewport={"width": 390, "height": 760}).new_page()
    page.set_default_timeout(PATIENT["timeout"])
    page.add_init_script(camera_script(*AWAY_S))
    page.goto(link)
    expect(page.get_by_role("heading")).to_contain_text(TITLE)
    page.get_by_role("button", name="I agree, start").click()
    expect(page.get_by_text("You are well framed.")).to_be_visible(**PATIENT)
    for time_s, action in habits.items():
        check = f"if (film.currentTime >= {time_s}) {{ clearInterval(timer); {action} }}"
        page.evaluate(f"() => {{ const timer = setInterval(() => {{ {check} }}, 100) }}")
    return page


def test_from_viewers_looking_away_to_a_downloaded_cut(server, browser, page, tmp_path):
    server.sign_in(page, "editor")
    page.goto(f"{server.url}/screenings")
    page.get_by_label("Title that viewers see").fill(TITLE)  # Before the upload, which must not empty it.
    page.keyboard.press("Tab")
    page.get_by_label("The cut", exact=True).set_input_files(
        write_film(tmp_path / "harbour.mp4", SECONDS, (4,), (0, 0))
    )
    expect(page.get_by_role("button", name="Create screening")).to_be_enabled(**PATIENT)
    page.get_by_role("button", name="Create screening").click()
    link = page.get_by_text(re.compile("/watch/")).inner_text(**PATIENT)
    screening_id, review_url = page.url.partition("screening=")[2], page.url
    page.goto("about:blank")

    viewers = [join(browser, link, habits) for habits in HABITS]
    for viewer in viewers:
        viewer.get_by_role("button", name="Play the video").click()
    for viewer in viewers:
        expect(viewer.get_by_text("Thank you for watching.")).to_be_visible(**PATIENT)

    def stored(query, *arguments):
        with server.db.connect() as connection:
            return query(connection, screening_id, *arguments)

    def trims():
        return [each.suggestion for each in stored(read_review) if each.suggestion.kind == "trim"]

    wait_for(lambda: not stored(turnout).watching)
    audience = stored(load_audience, SECONDS)
    assert audience.replayed[:, 4].tolist() == [False, True, False]
    (trim,) = wait_for(lambda: [each for each in trims() if each.evidence["end_s"] > AWAY_S[1] - 1], 120)
    assert (trim.evidence["start_s"], trim.evidence["end_s"]) == pytest.approx(AWAY_S, abs=0.5)

    page.goto(review_url)
    page.get_by_role("button", name=re.compile(r"Go to \d+ trim")).click()
    at_s = page.get_by_label("The cut", exact=True).evaluate("video => video.currentTime")
    assert at_s == pytest.approx(trim.start_frame / RATE, abs=0.3)
    card = page.locator(f".st-key-card-{trim.id}")
    card.get_by_role("button", name="Accept").click()
    expect(card.get_by_text("Accepted")).to_be_visible(**PATIENT)
    page.get_by_role("tab", name="Export").click()
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download(**PATIENT) as download:
        page.get_by_role("link", name="Download harbour-recut.mp4").click(**PATIENT)
    (trim,) = trims()
    assert probe(download.value.path()).video.frames == SECONDS * RATE - (trim.end_frame - trim.start_frame)

    viewers[0].get_by_role("button", name="Erase what was measured").click()
    expect(viewers[0].get_by_text("has been erased")).to_be_visible(**PATIENT)
    assert stored(turnout).viewers == 2
    for viewer in viewers:
        viewer.context.close()

    page.get_by_role("button", name="Start a second screening").click()
    expect(page.get_by_text("Too few viewers to compare the cuts")).to_be_visible(**PATIENT)


def test_the_demo_shows_marked_samples_and_leaves_nothing(page, tmp_path):
    with Server(tmp_path / "unused", command=("demo",), kafka=f"127.0.0.1:{free_port()}") as demo:
        page.goto(re.search(r"http://\S+", demo.log)[0])
        page.get_by_role("link", name="Screenings").click()
        page.get_by_role("link", name="simulated audience").click()
        expect(page.get_by_text("Simulated audience.")).to_be_visible(**PATIENT)
        expect(page.get_by_text("the sound falls silent").first).to_be_visible(**PATIENT)
        expect(page.get_by_text(re.compile(r"\d suggestions, \d to decide"))).to_be_visible()
        expect(page.get_by_text("so it jumps")).to_have_count(0)
        page.locator("[class*=st-key-card-grade]").get_by_role("button", name="Preview").click()
        for side in (0, 1):  # 3 s of lead-in, and half of the shot's 8 s.
            expect(page.get_by_test_id("stVideo").nth(side)).to_have_js_property("currentTime", 7, **PATIENT)
        page.get_by_role("link", name="Sessions").click()
        expect(page.get_by_text("Sample call 4").first).to_be_attached(**PATIENT)
        assert httpx.get(f"{demo.url}/watch/wrong").status_code == 404
    assert not (tmp_path / "unused").exists()
    assert "kafka" not in demo.log.lower()


def test_the_demo_refuses_a_folder_that_holds_anything(tmp_path):
    (mine := tmp_path / "uploads" / "mine").mkdir(parents=True)
    assert "is not empty" in engagecut("demo", "--data-dir", tmp_path).stderr
    assert list(tmp_path.rglob("*")) == [mine.parent, mine]
