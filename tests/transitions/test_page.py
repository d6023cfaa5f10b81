import re

import pytest

from tests.support.media import write_video
from tests.transitions.corpus import moving
from tests.transitions.footage import photo


def select(page, label, text):
    page.get_by_role("combobox", name=label).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)
    page.get_by_role("option", name=text).click()


@pytest.mark.browser
def test_an_editor_previews_changes_and_exports(server, page, tmp_path):
    clips = [
        write_video(tmp_path / name, moving(photo(n), "left", frames=50, size=(320, 180), rate=25))
        for n, name in enumerate(["*one*.mp4", "two.mp4", "three.mp4"])
    ]
    server.sign_in(page, "joiner")
    page.goto(f"{server.url}/transitions")
    page.get_by_label("Clips and photos").set_input_files(clips)
    page.get_by_text("three.mp4").wait_for()
    page.get_by_text("Put them in order of file name").wait_for()
    page.get_by_text("Slideshow").click()
    page.wait_for_timeout(1500)
    page.get_by_role("button", name="Recommend transitions").click()
    page.get_by_text("*one*.mp4 → two.mp4").wait_for()
    page.wait_for_function("[...document.querySelectorAll('video')].filter(v => v.duration > 1).length == 6")
    page.wait_for_function("document.querySelector('video').currentTime > 0")
    page.wait_for_timeout(700)

    select(page, "Transition at join 2", "Windmill")
    page.get_by_role("button", name="Preview it").click()
    page.get_by_text("You chose it").wait_for()
    select(page, "Format", "Premiere")
    page.get_by_label("Folder of the clips").and_(page.locator("input")).fill("D:\\Rushes")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=re.compile(r"Download transitions\W+xml$")).click()
    text = download.value.path().read_text()
    assert "Windmill" in text and "D:/Rushes/two.mp4" in text
