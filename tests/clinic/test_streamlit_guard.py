import re
import sys
import time
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from engagecut.accounts.signin import COOKIE, spend
from engagecut.server.guard import RECHECK_S
from tests.clinic.page_socket import open_socket, page_messages, run_page
from tests.support.server import Server


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("guarded") / "data")
    server.command = [sys.executable, str(Path(__file__).with_name("media_server.py"))]
    with server:
        yield server


def test_a_socket_needs_a_sign_in_and_this_origin(guarded):
    own = guarded.cookies()
    for cookies, origin in (({}, None), ({COOKIE: "forged"}, None), (own, "https://other.invalid")):
        with pytest.raises(InvalidStatus, match="403"), open_socket(guarded.url, cookies, origin):
            pass


def test_media_and_page_state_stay_with_the_user_whose_page_made_them(guarded):
    def opened(name, resume=None, **query):
        with open_socket(guarded.url, guarded.cookies(name), resume=resume) as socket:
            return run_page(socket, **query)

    with open_socket(guarded.url, guarded.cookies("first")) as socket:
        messages = page_messages(socket)
        page, state = str(messages), "".join(one.new_session.initialize.session_id for one in messages)
        secret, media = re.search(r"secret\w{16}", page)[0], re.search(r"/media/\w+\.txt", page)[0]
        assert guarded.client("first").get(media).text == secret
        assert media in opened("second", typed=media)
        assert guarded.client("second").get(media).status_code == 404
    assert secret in opened("first", state)
    assert secret not in opened("second", state)


def test_an_open_page_loses_its_socket_when_its_user_signs_out(guarded):
    cookies = guarded.cookies("first")
    with open_socket(guarded.url, cookies) as socket:
        run_page(socket)
        with guarded.db.begin() as connection:
            spend(connection, "cookie", cookies[COOKIE])
        time.sleep(RECHECK_S)
        with pytest.raises(ConnectionClosed):
            run_page(socket)
