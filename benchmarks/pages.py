"""Times the server's start, every dashboard page and every route, on a store of simulated data.

    python -m benchmarks.pages small|large FOLDER [--prepare]

FOLDER is filled on first use. A page is timed over its websocket, until the server has sent all of it.
"""

import argparse
import pkgutil
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from statistics import median

import httpx

import engagecut.dashboard.views
import engagecut.server
from benchmarks.clinic import USER
from benchmarks.pages_store import SIZES, fill
from engagecut.accounts.consent import consent_text
from engagecut.accounts.links import make_link
from engagecut.accounts.signin import invite_link
from engagecut.records import Way
from engagecut.store.history import list_calls
from engagecut.store.screenings import VIEWER_OPTIONS, list_screenings
from tests.clinic.page_socket import open_socket, page_messages
from tests.live.calls import Call, make_offer
from tests.support.server import PASSWORD, Server

REPEATS = 4
taken = defaultdict(list)


@contextmanager
def timed(name):
    began = time.perf_counter()
    yield
    taken[name].append(time.perf_counter() - began)


def modules_of(package):
    return [module.name for module in pkgutil.iter_modules(package.__path__)]


ROUTES = [
    route
    for name in modules_of(engagecut.server)
    if name.endswith("_routes")
    for route in import_module(f"engagecut.server.{name}").router.routes
]


def route_name(method, path):
    fitting = (r.path for r in ROUTES if method in r.methods and r.path_regex.match(path))
    return f"{method} {next(fitting, path)}".replace("{form}", path.rpartition(".")[2])


def open_pages(server, call, first, second):
    pages = [(view, "", {}) for view in modules_of(engagecut.dashboard.views)]
    pages = [page for page in pages if page[0] not in ("live_call", "report", "review")] + [
        ("live", ", one call", {"session": Call(server, started_at=time.time()).id}),
        ("report", "", {"session": call.id}),
        ("people", ", one person", {"person": call.person_id}),
        ("review", "", {"screening": first.id}),
        ("review", ", second screening", {"screening": second.id}),
    ]
    for view, detail, query in sorted(pages, key=lambda page: page[0] != "live"):
        with open_socket(server.url, server.cookies(USER)) as socket, timed(f"page {view}{detail}"):
            shown = [message.delta.new_element for message in page_messages(socket, view, **query)]
        faults = [e for e in shown if e.HasField("exception") or e.alert.format == e.alert.ERROR]
        assert not faults, (view, faults, server.log)


def ask_routes(server, call, screening, offer):
    owner, stranger = server.client(USER), httpx.Client(base_url=server.url, timeout=60)

    def ask(client, method, address, status=None, **options):
        with timed(route_name(method, httpx.URL(address).path)):
            answer = client.request(method, address, **options)
        assert answer.status_code == status if status else answer.status_code < 400, (address, answer.text)
        return answer

    for path in (
        *(f"/api/sessions/{call.id}/report.{form}" for form in ("html", "csv", "json")),
        f"/api/people/{call.person_id}/export.zip",
        f"/api/screenings/{screening.id}/audience.csv",
        f"/files/sessions/{call.id}/recording.mp4",
        *("/api/audit.csv", "/", "/healthz", "/assets/join.js"),
    ):
        ask(owner, "GET", path)
    ask(stranger, "GET", "/metrics", headers={"Authorization": "Bearer timing"})
    ask(owner, "DELETE", f"/uploads/{ask(owner, 'POST', '/uploads', content=bytes(10**7)).json()['id']}")

    guest = Call(server)
    ask(stranger, "GET", guest.link)
    ask(stranger, "POST", f"{guest.link}/consent", json=ask(stranger, "GET", f"{guest.link}/consent").json())
    ask(stranger, "OPTIONS", "/whip", headers=guest.headers)
    place = ask(stranger, "POST", "/whip", content=offer, headers=guest.headers).headers["location"]
    for method, path, status in (("GET", "/whip", 204), ("GET", place, 204), ("PATCH", place, 405)):
        ask(stranger, method, path, status)
    ask(stranger, "DELETE", place, headers=guest.headers)
    ask(stranger, "POST", f"{guest.link}/withdraw")

    newcomer = server.user("newcomer")
    with server.db.begin() as connection:
        watch = f"/watch/{make_link(connection, server.settings, 'watch', screening.id)}"
        invite = invite_link(connection, server.settings, newcomer)
    form = {"name": "newcomer", **dict.fromkeys(("password", "again", "current"), PASSWORD)}
    ask(stranger, "GET", "/login/first", 401)
    for address in (invite, "/login/password", "/login/out", "/login"):
        ask(stranger, "GET", address)
        ask(stranger, "POST", address, data=form)

    ask(stranger, "GET", watch)
    terms = {"version": consent_text(VIEWER_OPTIONS, Way.SCREENING, server.settings).version}
    viewer = f"/watch/viewers/{ask(stranger, 'POST', f'{watch}/viewers', json=terms).json()['token']}"
    ask(stranger, "GET", f"{viewer}/video")
    ask(stranger, "DELETE", viewer)


def run(folder):
    server, offer = Server(folder, metrics_token="timing"), make_offer()
    for again in (True, False):
        with timed("the server is ready"):
            server.start()
        if again:
            server.stop()
    try:
        owner = server.user(USER)
        with server.db.connect() as connection:
            (call,) = list_calls(connection, owner, limit=1)
            second, first, *_ = list_screenings(connection, owner)
        for _ in range(REPEATS):
            open_pages(server, call, first, second)
        for _ in range(REPEATS):
            ask_routes(server, call, first, offer)
    finally:
        server.stop()
    for name, times_s in taken.items():
        print(f"{name:55} first {times_s[0]:5.2f} s, then {median(times_s[1:]):5.2f} s")
    every = {
        f"{method} {route.path}".replace("{form}", "csv") for route in ROUTES for method in route.methods
    }
    assert every <= set(taken), f"not timed: {every - set(taken)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--prepare", action="store_true", help="Fill the folder, and time nothing.")
    flags = parser.parse_args()
    if not flags.folder.exists():
        fill(flags.folder, SIZES[flags.size])
    if not flags.prepare:
        with tempfile.TemporaryDirectory() as scratch:
            run(shutil.copytree(flags.folder, Path(scratch, "data")))
