import time

import pytest
from sqlalchemy import select, update
from typer.testing import CliRunner

from engagecut.accounts import attempts
from engagecut.accounts.signin import COOKIE, first_link, invite_link
from engagecut.accounts.users import create_user, list_users, set_access
from engagecut.cli import admin
from engagecut.errors import EngagecutError
from engagecut.server.tls import check_exposure
from engagecut.settings import Settings
from engagecut.store.tables import accounts as tables
from tests.clinic.simulated import traces

PASSWORD = "correct horse staple"
RIGHT = {"name": "front desk", "password": PASSWORD}


@pytest.fixture
def user(db, owner):
    with db.begin() as connection:
        return create_user(connection, "Front Desk", PASSWORD)


def is_in(client):
    return client.get("/api/me").status_code == 200


def test_the_first_link_lets_a_new_user_in_once_and_ends_with_a_password(db, settings, visit):
    with db.begin() as connection:
        stale, link = first_link(connection, settings), first_link(connection, settings)
    first, second = visit(settings), visit(settings)
    assert second.get(stale).status_code == 401
    assert first.get(link).headers["location"] == "/"
    assert is_in(first)
    assert second.get(link).status_code == 401
    assert not is_in(second)

    chosen = {"name": "Clinic lead", "password": PASSWORD, "again": PASSWORD}
    assert first.post("/login/password", data=chosen).status_code == 303
    assert is_in(first)
    with db.begin() as connection:
        assert first_link(connection, settings) == f"{settings.base_url}/login"
        assert [(one.name, one.admin) for one in list_users(connection)] == [("Clinic lead", True)]


def test_only_hashes_are_stored_and_signing_out_ends_the_cookie(db, settings, visit, user):
    client = visit(settings)
    client.post("/login", data={"name": "typed my password here", "password": "x"})
    response = client.post("/login", data=RIGHT)
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    cookie = client.cookies[COOKIE]
    assert not traces(settings.data_dir, PASSWORD, cookie, "typed my password here")
    with db.connect() as connection:
        assert connection.scalar(select(tables.users.c.password_hash).filter_by(id=user.id)).startswith(
            "$argon2id$"
        )
    assert is_in(visit(settings, cookies={COOKIE: cookie}))
    client.post("/login/out")
    assert not is_in(visit(settings, cookies={COOKIE: cookie}))


def test_a_sign_in_ends_when_it_expires_or_its_user_is_disabled(db, settings, visit, user):
    client = visit(settings)
    client.post("/login", data=RIGHT)
    with db.begin() as connection:
        expires_at = connection.scalar(select(tables.tokens.c.expires_at))
        assert expires_at == pytest.approx(time.time() + settings.sign_in_hours * 3600, abs=600)
        connection.execute(update(tables.tokens).values(expires_at=time.time() - 1))
    assert not is_in(client)
    client.post("/login", data=RIGHT)
    assert is_in(client)
    with db.begin() as connection:
        set_access(connection, user.id, admin=False, disabled=True)
    assert not is_in(client)
    assert client.post("/login", data=RIGHT).status_code == 401


def test_attempts_are_limited_for_a_name_and_for_an_address(db, settings, visit, user, monkeypatch):
    client = visit(settings)
    for _ in range(attempts.PER_NAME):
        assert client.post("/login", data={**RIGHT, "password": "wrong"}).status_code == 401
    assert client.post("/login", data=RIGHT).status_code == 429
    assert client.post("/login", data={"name": "another", "password": "wrong"}).status_code == 401
    monkeypatch.setattr(attempts, "PER_ADDRESS", attempts.PER_NAME + 1)
    assert client.post("/login", data={"name": "a third", "password": "wrong"}).status_code == 429
    with db.begin() as connection:
        connection.execute(update(tables.attempts).values(at=time.time() - attempts.WINDOW_S - 1))
    assert client.post("/login", data=RIGHT).status_code == 303


def test_an_invitation_survives_being_opened_and_signs_out_elsewhere_when_used(db, settings, visit, user):
    elsewhere, client = visit(settings), visit(settings)
    elsewhere.post("/login", data=RIGHT)
    with db.begin() as connection:
        link = invite_link(connection, settings, user.id)
    assert client.get(link).status_code == 200
    assert not is_in(visit(settings, cookies={COOKIE: link.partition("=")[2]}))
    new = {"name": user.name, "password": "a new long one", "again": "a new long one"}
    assert "differ" in client.post(link, data={**new, "again": "other"}).text
    assert "characters" in client.post(link, data={**new, "password": "short", "again": "short"}).text
    assert "already signs in" in client.post(link, data={**new, "name": "OWNER"}).text
    assert client.post(link, data=new).status_code == 303
    assert is_in(client)
    assert not is_in(elsewhere)
    assert elsewhere.post(link, data=new).status_code == 401
    refused = client.post("/login/password", data={**new, "current": "not it"})
    assert (refused.status_code, "current password is wrong" in refused.text) == (400, True)


def test_the_form_keeps_text_as_text_and_leads_only_to_this_server(settings, visit, user):
    client = visit(settings)
    assert "<b>" not in client.post("/login", data={"name": '"><b>', "password": "x", "next": '"><b>'}).text
    assert client.post("/login", content=b"x" * 100_000).status_code == 413
    assert client.get("/report?session=1").headers["location"] == "/login?next=/report%3Fsession%3D1"
    assert (
        client.post("/login", data={**RIGHT, "next": "/report?session=1"}).headers["location"]
        == "/report?session=1"
    )
    for target in ("//other.invalid", "/\\other.invalid", "https://other.invalid", "/\t/other.invalid"):
        assert client.get("/login", params={"next": target}).headers["location"] == "/"


def test_other_sites_and_other_host_names_are_refused(settings, visit, user):
    client = visit(settings)
    client.post("/login", data=RIGHT)
    assert client.post("/api/me", headers={"origin": settings.base_url}).status_code == 200
    for origin in ("https://other.invalid", "null", "http://127.0.0.1:1"):
        assert client.post("/api/me", headers={"origin": origin}).status_code == 403
    embedded = {"sec-fetch-site": "same-site", "sec-fetch-dest": "video"}
    assert client.get("/api/me", headers=embedded).status_code == 403
    assert client.get("/api/me", headers={**embedded, "sec-fetch-dest": "document"}).status_code == 200
    assert client.get("/api/me", headers={"host": "other.invalid"}).status_code == 400


def test_behind_a_public_address_the_cookie_is_for_tls_only(settings, visit, user):
    client = visit(Settings(data_dir=settings.data_dir, public_url="https://clinic.invalid", tls_proxy=True))
    response = client.post("/login", data=RIGHT, headers={"origin": "https://clinic.invalid"})
    assert "Secure" in response.headers["set-cookie"]
    assert "strict-transport-security" in response.headers
    assert is_in(client)


def test_the_last_administrator_stays_one(db, owner):
    with db.begin() as connection, pytest.raises(EngagecutError, match="only administrator"):
        set_access(connection, owner, admin=False, disabled=False)


@pytest.mark.parametrize(
    ("given", "refusal"),
    [
        ({"host": "0.0.0.0"}, "only over TLS"),
        ({"public_url": "https://clinic.invalid"}, "only over TLS"),
        ({"host": "::", "tls_proxy": True}, "--public-url"),
        ({"tls_cert": __file__}, "needs its key"),
        ({"tls_cert": __file__, "tls_key": __file__}, "not a certificate"),
    ],
)
def test_exposure_needs_tls_and_an_address(given, refusal):
    check_exposure(Settings(host="0.0.0.0", tls_proxy=True, public_url="https://clinic.invalid"))
    with pytest.raises(EngagecutError, match=refusal):
        check_exposure(Settings(**given))


def test_the_command_line_adds_a_user_and_recovers_an_account(settings, visit, owner, monkeypatch):
    monkeypatch.setattr("os.umask", lambda mask: None)  # Later tests' programs would inherit it.

    def users(*arguments):
        return (
            CliRunner().invoke(admin.app, ["users", *arguments, "--data-dir", str(settings.data_dir)]).stdout
        )

    first, second = users("add", "Locum").strip(), users("link", "locum").strip()
    assert [visit(settings).get(link).status_code for link in (first, second)] == [401, 200]
    assert users("list") == "owner\tadministrator\nLocum\tuser\n"
