import pytest
from playwright.sync_api import expect

from engagecut.media.probe import probe


@pytest.mark.browser
def test_an_editor_uploads_a_reference_and_a_photo_and_downloads_the_result(
    server, page, reference, still, tmp_path
):
    server.sign_in(page, "camera editor")
    page.goto(f"{server.url}/camera")
    expect.set_options(timeout=90_000)
    chooser = page.get_by_label("Reference video, or a saved move")
    with page.expect_file_chooser() as opened:
        chooser.press("Enter")
    opened.value.set_files(reference)
    expect(page.get_by_text("pans right by")).to_be_visible()

    photo = page.get_by_label("Photo or static shot")
    photo.set_input_files({"name": "<b>empty.png", "mimeType": "image/png", "buffer": b""})
    expect(page.get_by_text("<b>empty.png is empty")).to_be_visible()
    photo.set_input_files(still)
    page.get_by_text("Keep faces in view").click()
    page.get_by_role("button", name="Make the move").click()
    expect(page.get_by_text("The reference is on the left")).to_be_visible()
    page.wait_for_function("document.querySelector('video').videoWidth > 2 * 640")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the video").click()
    download.value.save_as(tmp_path / "result.mp4")
    assert download.value.suggested_filename == "coffee moved.mp4"
    assert probe(tmp_path / "result.mp4").video.frames == 30

    page.get_by_role("button", name="Remove coffee.png").press("Enter")
    expect(page.get_by_role("button", name="Make the move")).to_be_disabled()
