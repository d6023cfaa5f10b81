import re

import httpx
import pytest

from engagecut.accounts.consent import has_consent
from engagecut.accounts.links import make_link
from engagecut.editors.screening.imports import add_viewer
from engagecut.store.screenings import change_screening, count_consents, create_screening, read_screening
from engagecut.streaming.audience.simulate import straight_through


@pytest.fixture
def screening(server):
    owner_id = server.user("link-owner")
    with server.db.begin() as connection:
        made = create_screening(
            connection, owner_id, "<i>Cut</i>", "cut.mp4", playable="cut.mp4", duration_s=9
        )
        token = make_link(connection, server.settings, "watch", made.id)
    folder = server.settings.folder("screenings", made.id)
    folder.mkdir(parents=True)
    (folder / "cut.mp4").write_bytes(b"0123456789")
    return made.id, token


@pytest.fixture
def visitor(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        yield client


def admit(visitor, token):
    version = re.search(r'data-version="(.+?)"', visitor.get(f"/watch/{token}").text)[1]
    return visitor.post(f"/watch/{token}/viewers", json={"version": version}).json()["token"]


def test_the_video_is_given_only_while_a_viewer_consents(server, visitor, screening):
    screening_id, token = screening
    page = visitor.get(f"/watch/{token}").text
    assert "&lt;i&gt;Cut" in page and "Sound is not analysed" in page and "aroused" in page
    assert visitor.get(f"/watch/viewers/{token}/video").status_code == 404
    assert visitor.post(f"/watch/{token}/viewers", json={"version": "older"}).status_code == 409
    viewer = admit(visitor, token)
    with server.db.connect() as connection:
        assert count_consents(connection, screening_id) == 1 and has_consent(connection, viewer[:32])
    assert visitor.get(f"/watch/viewers/{viewer}/video", headers={"Range": "bytes=2-4"}).text == "234"
    visitor.post(f"/join/{viewer}/withdraw").raise_for_status()
    assert visitor.get(f"/watch/viewers/{viewer}/video").is_client_error


def test_closing_admits_nobody_new_and_cuts_nobody_off(server, visitor, screening):
    screening_id, token = screening
    viewer = admit(visitor, token)
    with server.db.begin() as connection:
        change_screening(connection, screening_id, closed=True)
    assert "not open to viewers" in visitor.get(f"/watch/{token}").text
    assert visitor.post(f"/watch/{token}/viewers", json={"version": ""}).status_code == 404
    assert visitor.get(f"/watch/viewers/{viewer}/video").status_code == 200


def test_a_wrong_link_says_so(visitor, screening):
    answer = visitor.get(f"/watch/{screening[1][:-3]}")
    assert answer.status_code == 404 and "wrong or has expired" in answer.text
    assert visitor.delete(f"/watch/viewers/{screening[1]}").status_code == 404


def test_only_its_owner_gets_a_screenings_numbers(server, visitor, screening):
    screening_id, _ = screening
    with server.db.begin() as connection:
        stored = read_screening(connection, screening_id)
        add_viewer(connection, server.settings, stored, "", straight_through([0.25, 0.75]))
    address = f"/api/screenings/{screening_id}/audience.csv"
    assert server.client("link-owner").get(address).text.splitlines()[:4] == [
        "second,mean,margin,viewers,replays,absent,left,viewer_1,format_version",
        "0,-0.25,,1,0,0,0,0.25,1",
        "1,0.25,,1,0,0,0,0.75,1",
        "2,,,0,0,0,1,,1",
    ]
    assert [client.get(address).status_code for client in (server.client("stranger"), visitor)] == [404, 401]
