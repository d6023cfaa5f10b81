"""Every route and page of the real server, filled in with one user's ids and asked for by everybody else."""

import itertools
import pkgutil
import re
from importlib import import_module
from types import SimpleNamespace

import httpx
import pytest

import engagecut.dashboard.views
import engagecut.server
from engagecut.accounts.links import make_link
from engagecut.accounts.signin import COOKIE
from engagecut.jobs.queue import cancel, submit
from engagecut.records import Way
from engagecut.store.screenings import create_screening
from engagecut.store.sessions import create_session, owned_session
from engagecut.store.uploads import begin_upload, finish_upload
from tests.clinic.page_socket import open_socket, run_page
from tests.clinic.simulated import seconds_of, store_call

SECRET = "Confidential"
OPEN_TO_ALL = {"/login", "/login/password", "/login/out", "/whip", "/whip/{connection_id}"}
STREAMLITS = [
    ("GET", "/_stcore/health"),
    ("GET", "/_stcore/host-config"),
    ("GET", "/_stcore/metrics"),
    ("GET", "/_stcore/bidi-components/a/b.js"),
    ("PUT", "/_stcore/upload_file/a/b"),
    ("GET", f"/media/{'a' * 32}.png"),
    ("GET", "/component/a/b.js"),
    ("GET", "/static/js/a.js"),
    ("GET", "/metrics"),
]
VIEWS = [module.name for module in pkgutil.iter_modules(engagecut.dashboard.views.__path__)]


@pytest.fixture(scope="module")
def theirs(server):
    """The owner's things, each with the secret in it, and a participant who has a link to another session."""
    owner, settings = server.user("walk owner", admin=False), server.settings
    with server.db.begin() as connection:
        call = store_call(connection, settings, owner, SECRET, seconds_of(10), title=SECRET)
        screening = create_screening(connection, owner, SECRET, "file.png")
        job = submit(connection, owner, "idle", {}, call.id)
        cancel(connection, owner, job)
        upload = begin_upload(connection, settings, owner, "file.png")
        finish_upload(connection, upload.id, 1)
        invited = create_session(connection, owner, Way.LINK, person_id=call.person_id, title=SECRET)
        token = make_link(connection, settings, "join", invited.id)
    things = {
        "sessions": call.id,
        "screenings": screening.id,
        "jobs": job,
        "uploads": upload.id,
        "users": owner,
    }
    for kind, name in things.items():
        settings.folder(kind, name).mkdir(parents=True, exist_ok=True)
        (settings.folder(kind, name) / "file.png").write_text(SECRET)
    return SimpleNamespace(owner=owner, call=call, things=things, token=token)


def requests(theirs, token=None):
    """A route with a parameter that is not listed here fails the walk, so a new one cannot be missed."""
    values = {
        "session_id": [theirs.call.id],
        "person_id": [theirs.call.person_id],
        "screening_id": [theirs.things["screenings"]],
        "upload_id": [theirs.things["uploads"]],
        "kind/thing_id": [f"{kind}/{name}" for kind, name in theirs.things.items()],
        "name:path": ["file.png"],
        "form": ["html", "csv", "json"],
        "token": [token or theirs.call.id],
        "connection_id": [theirs.call.id],
    }
    modules = (
        one.name for one in pkgutil.iter_modules(engagecut.server.__path__) if one.name.endswith("_routes")
    )
    for route in (one for name in modules for one in import_module(f"engagecut.server.{name}").router.routes):
        parts = re.split(r"[{}]", route.path.replace("{kind}/{thing_id}", "{kind/thing_id}"))
        choices = [values[part] if place % 2 else [part] for place, part in enumerate(parts)]
        for method, path in itertools.product(route.methods, itertools.product(*choices)):
            yield route.path, method, "".join(path)


def test_the_walk_reaches_the_owners_data(server, theirs):
    owner = server.client("walk owner")
    for template, method, path in requests(theirs):
        if method == "GET" and template.startswith(("/files", "/api/sessions", "/api/people")):
            assert owner.get(path).status_code == 200, path
    assert owner.get("/api/audit.csv").status_code == 403


@pytest.mark.parametrize("who", ["stranger", "forged cookie", "participant"])
def test_without_a_sign_in_no_route_gives_anything(server, theirs, who):
    token = theirs.token if who == "participant" else None
    cookie = {"stranger": None, "forged cookie": theirs.owner, "participant": token}[who]
    client = httpx.Client(base_url=server.url, cookies=cookie and {COOKIE: cookie}, timeout=60)
    client.headers.update({"authorization": f"Bearer {token}"} if token else {})
    for template, method, path in requests(theirs, token):
        response = client.request(method, path)
        assert SECRET not in response.text, path
        if template in OPEN_TO_ALL or (token and template.startswith("/join/")):
            assert response.status_code < 500, path
        elif template.startswith(("/join/", "/watch/", "/login/")):
            assert 400 <= response.status_code < 500, path
        else:
            assert response.status_code == 401, path
    for method, path in STREAMLITS:
        assert client.request(method, path).status_code == 401, path
    for view in ("", *VIEWS):
        assert client.get(f"/{view}").headers["location"].startswith("/login")
    assert client.get("/healthz").text == "ok"
    with server.db.connect() as connection:
        assert owned_session(connection, theirs.owner, theirs.call.id) == theirs.call


def test_another_user_is_refused_every_id_even_as_an_administrator(server, theirs):
    other = server.client("walk other")
    for template, method, path in requests(theirs):
        if "{" in template and template not in OPEN_TO_ALL:
            response = other.request(method, path)
            assert response.status_code in (404, 422), path
            assert SECRET not in response.text, path
    assert SECRET not in other.get("/api/audit.csv").text
    assert other.put("/_stcore/upload_file/a/b").status_code == 404
    assert other.get("/api/sessions/%00/report.html").status_code == 404
    assert (server.settings.folder("uploads", theirs.things["uploads"]) / "file.png").exists()


def test_another_site_is_refused_with_the_owners_own_cookie(server, theirs):
    owner = server.client("walk owner")
    for _, method, path in requests(theirs):
        assert owner.request(method, path, headers={"origin": "https://other.invalid"}).status_code == 403, (
            path
        )


def test_no_page_shows_another_user_anything(server, theirs):
    ids = {
        "session": theirs.call.id,
        "person": theirs.call.person_id,
        "screening": theirs.things["screenings"],
    }
    with open_socket(server.url, server.cookies("walk owner")) as socket:
        for view in ("sessions", "report", "people", "live"):
            assert SECRET in run_page(socket, view, **ids), view
        assert "Add user" not in run_page(socket, "admin")
    with open_socket(server.url, server.cookies("walk other")) as socket:
        for view, query in itertools.product(VIEWS, ({}, {**ids, "job": theirs.things["jobs"]})):
            assert SECRET not in run_page(socket, view, **query), view
    assert SECRET not in server.log
    assert theirs.token not in server.log
