"""Thumbnails, and a shot's restyle from the request to the rendered frames."""

import json
import re
from dataclasses import replace

import cv2
import numpy as np
import PyOpenColorIO
import pytest
import torch
from playwright.sync_api import expect

import engagecut
from engagecut.editors.restyle import judging
from engagecut.editors.restyle.attributes import Attribute
from engagecut.editors.restyle.effect import build
from engagecut.editors.screening.decisions import read_review
from engagecut.editors.screening.refresh import refresh
from engagecut.editors.thumbnails import best_frame
from engagecut.errors import EngagecutError
from engagecut.media.images import load_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from engagecut.streaming.audience.simulate import simulate_scores
from tests.audience.made import footage, write_viewers
from tests.restyle.shallow import shallow_siglip
from tests.support.media import portrait, write_video

RATE, SECONDS, SHOT = 5, 40, range(50, 75)
PATIENT = {"timeout": 240_000}


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    """A slow pan between two other shots, and viewers who lean in from 20 to 26 s."""
    folder, picture = tmp_path_factory.mktemp("cut"), cv2.resize(portrait()[260:], (320, 160))
    frames = [
        picture[:90, n - SHOT.start :][:, :160] if n in SHOT else 255 - picture[70:, 160:]
        for n in range(RATE * SECONDS)
    ]
    viewers = simulate_scores(12, SECONDS, [(20, 26, 0.25)], noise=0.03, seed=1)
    return write_video(folder / "cut.mp4", frames, RATE), write_viewers(folder / "viewers", viewers)


def pixels(path):
    return np.array([each.rgb() for each in read_frames(probe(path))], np.float32)


def test_a_thumbnail_is_a_still_and_well_lit_frame():
    measured = footage()
    motion, colour = measured.motion.copy(), measured.colour.copy()
    motion[[120, 121, 140, 141]] = 0.001
    colour[120, 0] = 4
    assert best_frame(replace(measured, motion=motion, colour=colour), range(100, 200)) == 140


def test_a_restyled_shot_renders_exactly_and_steadily(cut, tmp_path, monkeypatch):
    change = Attribute("the judge", "points", lambda pictures: pictures.mean((1, 2, 3)))
    monkeypatch.setattr(judging, "_attribute", lambda *_: (change, []))
    (keep,) = [each for each in engagecut.suggest(*cut, tmp_path / "edit") if each.kind == "keep"]
    before, frame = pixels(cut[0]), keep.edit["thumbnail_frame"]
    assert 20 <= frame / RATE < 26
    assert np.abs(load_image(tmp_path / f"edit/thumbnails/frame-{frame}.jpg").rgb - before[frame]).mean() < 3

    for _ in range(2):  # Asking again replaces the earlier ones.
        result, added = engagecut.restyle_shot(
            tmp_path / "edit", 11, "light", tmp_path / "d", evaluations=128, count=1, sampler="metropolis"
        )
    stored = json.loads((tmp_path / "edit/suggestions.json").read_text())
    assert [each["id"] for each in stored if each["kind"] == "restyle"] == [added[0].id] == ["restyle-50-1"]
    after = pixels(engagecut.export(tmp_path / "edit", added[0].id, tmp_path / "new.mp4").path)
    assert np.flatnonzero(np.abs(after - before).mean((1, 2, 3)) > 6).tolist() == list(SHOT)
    assert np.abs(after[62] - load_image(tmp_path / "d" / result.variants[0].file).rgb).mean() < 4
    assert np.abs(np.diff(after[SHOT].mean((1, 2, 3)), 2)).max() < 1

    (cube,) = [
        each
        for each in engagecut.export(tmp_path / "edit", "all", tmp_path / "new.xml").side_files
        if each.suffix == ".cube"
    ]
    looked_up, transform = before[62] / 255, PyOpenColorIO.FileTransform(str(cube))
    PyOpenColorIO.Config.CreateRaw().getProcessor(transform).getDefaultCPUProcessor().applyRGB(looked_up)
    assert np.abs(looked_up * 255 - after[62]).mean() < 0.5 * np.abs(before[62] - after[62]).mean()
    with pytest.raises(EngagecutError, match=r"from 0 to 40\.00 s"):
        engagecut.restyle_shot(tmp_path / "edit", 40, "light", tmp_path / "d")


def test_a_newer_edit_is_refused():
    with pytest.raises(EngagecutError, match="newer engagecut"):
        build({"version": 2, "field": torch.zeros(3).tolist()}, 16, 16, 1)


@pytest.mark.browser
def test_from_the_review_page_to_an_accepted_restyle(cut, server, page):
    shallow_siglip(server.settings.siglip)
    server.sign_in(page, "restyler")
    page.goto(f"{server.url}/screenings")
    page.get_by_label("The cut", exact=True).set_input_files(cut[0])
    expect(page.get_by_role("button", name="Create screening")).to_be_enabled(**PATIENT)
    page.get_by_role("button", name="Create screening").click()
    page.get_by_role("tab", name="Restyle").click(**PATIENT)
    screening_id = page.url.partition("screening=")[2]
    page.get_by_label("Another moment").fill("11")
    page.get_by_role("button", name="Restyle its whole shot").click()
    page.get_by_role("button", name="Find styles").click()
    expect(page.get_by_text("Say how the picture should look")).to_be_visible()
    page.get_by_label("Make it look more").fill("*warm*")
    page.get_by_text("Search settings").click()
    page.get_by_label("Variants").fill("2")
    page.get_by_role("button", name="Find styles").click()
    expect(page.get_by_role("heading", name="More “*warm*”")).to_be_visible(**PATIENT)
    expect(page.get_by_role("button", name="Use for the shot")).to_have_count(2)
    page.get_by_role("button", name="Use for the shot").nth(1).click()
    card = page.locator(".st-key-card-restyle-50-2")
    expect(card.get_by_text(re.compile("Accepted"))).to_be_visible(**PATIENT)

    refresh(server.db, server.settings, screening_id)
    with server.db.connect() as connection:
        (kept,) = read_review(connection, screening_id)
    assert (kept.decision, kept.suggestion.end_frame) == ("accepted", SHOT.stop)
    assert "outdated" not in kept.suggestion.evidence
