"""Times the report, lists, trends, erasure and backup on a real server that holds simulated sessions.

python -m benchmarks.clinic fill FOLDER --sessions 5000     # about 1.2 MB for each 60-minute session
python -m benchmarks.clinic pages FOLDER
python -m benchmarks.clinic care FOLDER                     # erases one person
"""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import typer
from playwright.sync_api import Locator, sync_playwright
from sqlalchemy import insert, literal, select

from engagecut.accounts.erasure import erase
from engagecut.accounts.users import create_user, user_named
from engagecut.records import Way
from engagecut.settings import Settings
from engagecut.store.database import SQLITE_FILE, open_database
from engagecut.store.history import count_calls, list_calls, set_total
from engagecut.store.people import person_named
from engagecut.store.sessions import create_session
from engagecut.store.tables.clinic import consents, summaries
from engagecut.store.tables.sessions import moments, seconds
from tests.clinic.simulated import MODEL, seconds_of, store_call
from tests.support.browser import QUIET
from tests.support.needs import program
from tests.support.server import Server, engagecut

USER, SESSIONS_EACH, REPEATS = "tester", 25, 5

app = typer.Typer()


@app.command()
def fill(folder: Path, sessions: int = 5000, whole: int = 5000) -> None:
    """One user's sessions, 25 to a person. Each is a copy of the same simulated hour, with its own total.

    Only the newest `whole` of them get their seconds, which no list reads.
    """
    settings, noise = Settings(data_dir=folder), random.Random(0)
    db = open_database(settings)
    hour = seconds_of(3600, drops=[(start, start + 40, "gaze_away") for start in range(200, 3400, 300)])
    with db.begin() as connection:
        owner = create_user(connection, USER, admin=True).id
        first = store_call(connection, settings, owner, "P-0", hour, time.time())
    for number in range(1, sessions):
        with db.begin() as connection:
            person = person_named(connection, owner, f"P-{number // SESSIONS_EACH}")
            at = time.time() - number * 3600
            fields = {"person_id": person.id, "model": MODEL, "started_at": at, "ended_at": at + 3600}
            session = create_session(connection, owner, Way.LINK, id=f"{number:032x}", **fields)
            for table in (moments, summaries, consents, *[seconds] * (number < whole)):
                changed = {"session_id": session.id} | (
                    {"score": noise.random()} if table is summaries else {}
                )
                columns = [literal(changed[c.name]) if c.name in changed else c for c in table.c]
                copy = select(*columns).where(table.c.session_id == first.id)
                connection.execute(insert(table).from_select(list(table.c), copy))
            set_total(connection, session.id, "Working Alliance Inventory", noise.randrange(12, 60))


@app.command()
def pages(folder: Path) -> None:
    """In the browser, from a click until the content is drawn."""
    with Server(folder) as server, sync_playwright() as playwright:
        with server.db.connect() as connection:
            owner = user_named(connection, USER).id
            print(f"{count_calls(connection, owner):,} sessions, {_megabytes(folder):,} MB")
            (call,) = list_calls(connection, owner, limit=1)
        client = server.client(USER)
        for form in ("html", "csv", "json"):
            path = f"/api/sessions/{call.id}/report.{form}"
            _show(
                f"GET report.{form}",
                [_timed(lambda p=path: client.get(p).raise_for_status()) for _ in range(REPEATS)],
            )

        page = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET).new_page()
        server.sign_in(page, USER)
        page.goto(f"{server.url}/live")
        page.get_by_text("Start a session").wait_for()
        chart = page.locator("[data-testid=stVegaLiteChart] .marks")
        row = page.get_by_test_id("stMain").locator("a", has_text="P-0").first
        menu = page.get_by_test_id("stSidebarNav").locator("a")
        steps = {
            "list of sessions": (menu.filter(has_text="Sessions"), page.get_by_text("11 drops").first),
            "report": (row, page.frame_locator("iframe").get_by_text("Main moments")),
            "a person's trend": (page.locator("a", has_text="This person over time"), chart.nth(1)),
            "list of people": (
                page.locator("a", has_text="All people"),
                page.get_by_text("Compare engagement"),
            ),
            "correlation across people": (
                page.get_by_text("Compare engagement"),
                page.get_by_text("95% interval"),
            ),
        }
        times: dict[str, list[float]] = {name: [] for name in steps}
        for _ in range(REPEATS):
            for name, (control, content) in steps.items():
                page.wait_for_timeout(500)
                times[name].append(_timed(lambda a=control, b=content: _click_until(a, b)))
        for name, taken in times.items():
            _show(f"page: {name}", taken)


@app.command()
def care(folder: Path) -> None:
    settings = Settings(data_dir=folder)
    db = open_database(settings)
    with db.connect() as connection:
        owner = user_named(connection, USER).id
        person_id = str(list_calls(connection, owner)[-1].person_id)
        count = count_calls(connection, owner, person_id)
    print(f"{_megabytes(folder):,} MB")
    with tempfile.TemporaryDirectory() as scratch:
        commands = {"backup": ("--data-dir", folder), "restore": ("--data-dir", Path(scratch, "data"))}
        for name, options in commands.items():
            took_s = _timed(
                lambda n=name, o=options: engagecut(n, Path(scratch, "b.zip"), *o).check_returncode()
            )
            print(f"engagecut {name}: {took_s:.1f} s")
    took_s = _timed(lambda: erase(db, settings, "people", person_id, owner))
    print(f"erase a person with {count} sessions: {took_s:.1f} s")


def _click_until(control: Locator, content: Locator) -> None:
    control.click(force=True)
    deadline = time.monotonic() + 30
    while not content.is_visible():  # Playwright's own wait backs off to half a second.
        assert time.monotonic() < deadline, f"{content} did not show"
        time.sleep(0.02)


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _show(name: str, taken: list[float]) -> None:
    print(f"{name}: first {taken[0]:.2f} s, then {median(taken[1:]):.2f} s")


def _megabytes(folder: Path) -> int:
    return (folder / SQLITE_FILE).stat().st_size // 2**20


if __name__ == "__main__":
    app()
