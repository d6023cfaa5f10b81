import socket
from urllib.parse import quote

import pytest

from engagecut.accounts.audit import read_audit
from tests.support.server import Server, wait_for

PAGE = b"<script>alert(1)</script>"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("uploads") / "data", max_upload_gb=0.005) as running:
        yield running


def send(client, name, content):
    return client.post("/uploads", content=content, headers={"X-File-Name": quote(name)})


def stored(server):
    return set((server.settings.data_dir / "uploads").glob("*"))


def test_an_upload_comes_back_in_ranges_and_only_to_its_owner(small):
    content = bytes(range(256)) * 12_000
    upload = send(small.client(), "../Émile's take 1.mp4", content).json()
    (path,) = small.settings.folder("uploads", upload["id"]).iterdir()
    assert path.read_bytes() == content and path.stat().st_mode & 0o077 == 0

    url = f"/files/uploads/{upload['id']}/{quote(upload['name'])}"
    part = small.client().get(url, headers={"Range": "bytes=256-259"})
    assert (part.status_code, part.content, part.headers["content-type"]) == (206, content[:4], "video/mp4")
    assert small.client("other").get(url).status_code == 404
    assert small.client("other").delete(f"/uploads/{upload['id']}").status_code == 404
    for name in ("..%2F..%2Fengagecut.db", "%2Fetc%2Fhostname", "a%00b", "x" * 400, ""):
        assert small.client().get(f"/files/uploads/{upload['id']}/{name}").status_code == 404
    assert small.client().delete(f"/uploads/{upload['id']}").status_code == 204
    assert not path.parent.exists()


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", "no suffix"])
def test_what_a_browser_could_run_is_an_audited_download(small, name):
    upload = send(small.client(), name, PAGE).json()
    answer = small.client().get(f"/files/uploads/{upload['id']}/{quote(name)}")
    assert answer.headers["content-type"] == "application/octet-stream"
    assert answer.headers["content-disposition"].startswith("attachment")
    with small.db.connect() as connection:
        assert [entry.action for entry in read_audit(connection, upload["id"])] == ["download"]


def test_a_download_is_saved_under_the_words_of_its_label(small):
    upload = send(small.client(), "01.png", PAGE).json()
    asked = {"download": 1, "label": '../warm"\r\n; sunny.exe'}
    answer = small.client().get(f"/files/uploads/{upload['id']}/01.png", params=asked)
    assert answer.headers["content-disposition"].endswith("''" + quote("warm sunny exe 01.png"))


def test_a_file_over_the_limit_or_cut_off_leaves_nothing(small):
    before = stored(small)
    for content in (bytes(5_000_001), iter([bytes(1_000_000)] * 6)):
        answer = send(small.client(), "long.mp4", content)
        assert answer.status_code == 413 and "0.005 GB" in answer.json()["detail"]
    assert send(small.client(), "empty.mp4", b"").status_code == 400

    ((cookie, value),) = small.cookies().items()
    with socket.create_connection(("127.0.0.1", small.settings.port)) as link:
        link.sendall(
            f"POST /uploads HTTP/1.1\r\nHost: 127.0.0.1:{small.settings.port}\r\nOrigin: {small.url}\r\n"
            f"Cookie: {cookie}={value}\r\nContent-Length: 1000\r\n\r\nthe first bytes".encode()
        )
        wait_for(lambda: stored(small) != before)
    wait_for(lambda: stored(small) == before)
