import json
import re

import pytest
from playwright.sync_api import expect

from engagecut.editors.grading.context.library import Library
from engagecut.editors.grading.recipe import Recipe, parse_recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.design import psnr_db
from engagecut.media.images import load_image, save_image
from tests.support.media import portrait, shipped

pytestmark = pytest.mark.browser
PATIENT = {"timeout": 180_000}


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def test_recover_a_look_adjust_it_and_download(server, page, tmp_path):
    save_image(tmp_path / "before.png", portrait())
    save_image(tmp_path / "after.png", render(Recipe.of({"exposure": 0.5, "vignette": 0.4}), portrait()))
    server.sign_in(page, "colourist")
    page.goto(f"{server.url}/grade")
    page.get_by_label("Picture or video").set_input_files(tmp_path / "before.png")
    expect(page.get_by_text("Recipe: no change")).to_be_visible(**PATIENT)
    page.get_by_label("Edited picture").set_input_files(tmp_path / "after.png")
    page.get_by_role("button", name="Find the recipe").click()
    expect(page.get_by_text("Recipe: exposure +0.50 stops, vignette +0.40")).to_be_visible(**PATIENT)
    expect(page.get_by_text("A LUT or a CDL cannot hold: vignette")).to_be_visible(**PATIENT)
    page.get_by_role("slider", name="Contrast").press("ArrowRight")
    expect(page.get_by_text(re.compile(r"Recipe: .*contrast \+0.01"))).to_be_visible(**PATIENT)
    page.get_by_role("button", name="Grade it at full size").click()
    link = page.get_by_role("link", name="Download before-graded.png")
    expect(link).to_be_visible(**PATIENT)
    recipe = parse_recipe(json.loads(downloaded(page, page.get_by_role("button", name=".json")).read_text()))
    assert [step.op for step in recipe.steps] == ["exposure", "contrast", "vignette"]
    (tmp_path / "got.png").write_bytes(page.request.get(link.get_attribute("href")).body())
    assert psnr_db(load_image(tmp_path / "got.png").rgb, render(recipe, portrait())) == 99


def test_choices_by_keyboard_train_a_taste_in_the_background(server, page):
    library = Library(server.settings, server.db, server.sign_in(page, "stylist"))
    page.goto(f"{server.url}/preferences")
    names = ("coffee.png", "chelsea.png", "rocket.jpg")
    page.get_by_label("Add pictures or videos").set_input_files([shipped("scikit-image", n) for n in names])
    expect(page.get_by_text("Choices so far: 0.")).to_be_visible(**PATIENT)
    expect(page.get_by_alt_text("Left version")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Choices so far: 1.")).to_be_visible(**PATIENT)
    assert library.choices()[0][1] == 1
    page.keyboard.press("u")
    expect(page.get_by_text("Choices so far: 0.")).to_be_visible(**PATIENT)
    for _ in range(19):
        library.choose(library.question(), 0)
    page.get_by_text("Between shots").click()
    expect(page.get_by_alt_text("A neighbouring shot")).to_have_count(4, **PATIENT)
    page.get_by_role("button", name="Left suits it better").click()
    expect(page.get_by_text("From 20 choices")).to_be_visible(**PATIENT)
    assert library.question().picture in library.names()
    assert Library(server.settings, server.db, server.user("colourist")).choices() == []
    library.forget()
    assert not library.choices() and not library.folder.exists()
