import subprocess
import sys

import psutil
import pytest
from sqlalchemy import delete

from engagecut.jobs import claims, runner
from engagecut.jobs.queue import cancel, owned_job, submit
from engagecut.jobs.runner import Runner
from engagecut.store.tables.accounts import users
from tests.support.server import wait_for


class Desk:
    def __init__(self, settings, db, owner):
        self.settings, self.db, self.owner = settings, db, owner
        self.gate = settings.data_dir / "gate"

    def submit(self, quick=False, **params):
        with self.db.begin() as connection:
            return submit(connection, self.owner, "scripted", params, quick=quick)

    def read(self, job_id):
        with self.db.connect() as connection:
            return owned_job(connection, self.owner, job_id)

    def ended(self, job_id):
        wait_for(lambda: not self.read(job_id).active)
        return self.read(job_id)

    def process(self, job_id):
        wait_for(lambda: self.read(job_id).step == "Halfway")
        return psutil.Process(int((self.settings.folder("jobs", job_id) / "pid").read_text()))


@pytest.fixture
def desk(settings, db, owner):
    return Desk(settings, db, owner)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_quick_job_passes_long_ones_which_can_be_cancelled_or_erased(desk, monkeypatch):
    monkeypatch.setattr(runner, "PLACES", 1)
    first, second = desk.submit(until=str(desk.gate)), desk.submit(until=str(desk.gate))
    with Runner(desk.settings):
        assert desk.ended(desk.submit(quick=True)).result["nice"] == 19
        process = desk.process(first)
        assert (desk.read(first).done, desk.read(second).state) == (0.5, "waiting")

        with desk.db.begin() as connection:
            cancel(connection, desk.owner, first)
        wait_for(lambda: is_gone(process) and not desk.settings.folder("jobs", first).exists())
        assert desk.read(first).state == "cancelled"

        process = desk.process(second)
        with desk.db.begin() as connection:
            connection.execute(delete(users))
        wait_for(lambda: is_gone(process) and not desk.settings.folder("jobs", second).exists())


def test_failures_are_explained_and_crashes_are_bounded(desk, capfd, monkeypatch):
    monkeypatch.setattr(claims, "MAX_ATTEMPTS", 2)
    ids = [desk.submit(then=then, private="a private word") for then in ("refuse", "fill", "fault", "die")]
    with Runner(desk.settings):
        refused, full, faulty, killed = map(desk.ended, ids)
    assert (refused.error, refused.attempts) == ("talk.mov has no video.", 1)
    assert full.error.startswith("The server's disk is full.")
    assert "KeyError" in faulty.error
    assert "2 times" in killed.error and "memory" in killed.error
    log = capfd.readouterr().err
    assert "KeyError" in log and "a private word" not in log


def test_a_job_dies_with_its_runner_and_survives_both_kinds_of_restart(desk, monkeypatch):
    job_id = desk.submit(until=str(desk.gate))
    script = (
        "import sys, time; from engagecut.jobs.runner import Runner\n"
        "from engagecut.settings import Settings\n"
        "with Runner(Settings(data_dir=sys.argv[1])): time.sleep(300)"
    )
    with subprocess.Popen([sys.executable, "-c", script, desk.settings.data_dir]) as server:
        try:
            process = desk.process(job_id)
        finally:
            server.kill()
    wait_for(lambda: is_gone(process))

    monkeypatch.setattr(claims, "LEASE_S", 0)
    with desk.db.begin() as connection:
        claims.retry_abandoned(connection)
    monkeypatch.setattr(claims, "LEASE_S", 120)
    with Runner(desk.settings):
        wait_for(lambda: desk.read(job_id).attempts == 2)
    assert (desk.read(job_id).state, desk.read(job_id).attempts) == ("waiting", 1)

    desk.gate.touch()
    with Runner(desk.settings):
        assert desk.ended(job_id).result["leftovers"] == []


def test_a_job_takes_the_process_that_was_started_ahead_and_none_outlives_the_runner(desk, monkeypatch):
    def children():
        return set(psutil.Process().children()) - others

    monkeypatch.setattr(runner, "_SPARE_AFTER_S", 0)
    others = set(psutil.Process().children())
    with Runner(desk.settings):
        (spare,) = wait_for(children)
        assert desk.process(desk.submit(until=str(desk.gate))) == spare
        wait_for(lambda: len(children()) == 2)
    assert not children()
