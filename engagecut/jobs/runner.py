"""Takes jobs from the queue and runs each in a low-priority process, so that live sessions come first."""

import os
import pkgutil
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Self

from sqlalchemy import Connection, select

from engagecut.jobs import claims, kinds
from engagecut.jobs.child import log_fault
from engagecut.jobs.process import JobProcess
from engagecut.jobs.sweep import sweep
from engagecut.settings import Settings
from engagecut.store.database import StoreAway, open_database
from engagecut.store.tables.jobs import jobs

PLACES = max(2, (os.cpu_count() or 1) // 2)
"""Jobs at a time. One more is kept for quick jobs."""
_POLL_S = 0.1
_RENEW_S = 3.0
_DUE_S = 2.0
_SWEEP_S = 60.0
_SPARE_AFTER_S = 3.0
"""The next job's process starts ahead of time, though not while the server or a job is starting."""


class Runner:
    """Works while its `with` block lasts. Unfinished jobs go back to the queue when it ends."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._db = open_database(settings)
        self._children: dict[str, JobProcess] = {}
        self._spare: JobProcess | None = None
        self._spare_at = time.monotonic() + _SPARE_AFTER_S
        self._stopping = threading.Event()
        self._dues: list[Callable[[Connection, Settings], object]] | None = None
        chores = {
            self._turn: _POLL_S,
            self._keep_leases: _RENEW_S,
            self._call_dues: _DUE_S,
            self._sweep: _SWEEP_S,
        }
        self._threads = [
            threading.Thread(target=self._repeat, args=chore, daemon=True) for chore in chores.items()
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        if self._spare:
            self._spare.stop()
        for claim, child in self._children.items():
            child.stop()
            with _logged("Handing a job back"), self._db.begin() as connection:
                claims.release(connection, claim)

    def _repeat(self, chore: Callable[[], None], every_s: float) -> None:
        while not self._stopping.is_set():
            with _logged("The job runner"):
                chore()
            self._stopping.wait(every_s)

    def _turn(self) -> None:
        if self._spare is None and time.monotonic() > self._spare_at:
            self._spare = JobProcess()
        if self._children:
            with self._db.connect() as connection:
                held = claims.held(connection, list(self._children))
            for claim, child in list(self._children.items()):
                if claim not in held or child.process.poll() is not None:
                    self._retire(claim, child)
        while len(self._children) <= PLACES:
            long_jobs = sum(not child.job.quick for child in self._children.values())
            with self._db.begin() as connection:
                taken = claims.claim_next(connection, any_length=long_jobs < PLACES)
            if taken is None:
                return
            claim, job = taken
            shutil.rmtree(self._settings.folder("jobs", job.id), ignore_errors=True)
            self._children[claim] = self._take_spare()
            self._children[claim].run(self._settings, claim, job)

    def _take_spare(self) -> JobProcess:
        spare, self._spare, self._spare_at = self._spare, None, time.monotonic() + _SPARE_AFTER_S
        return spare if spare and spare.process.poll() is None else JobProcess()

    def _retire(self, claim: str, child: JobProcess) -> None:
        child.stop()
        cause = (
            "the system stopped it, which usually means too little memory. Try a smaller file."
            if child.process.returncode == -signal.SIGKILL
            else f"its process crashed (status {child.process.returncode}). Export the file again."
        )
        with self._db.begin() as connection:
            claims.retry(connection, claim, cause)
            state = connection.scalar(select(jobs.c.state).where(jobs.c.id == child.job.id))
        del self._children[claim]
        if state in (None, "failed", "cancelled"):
            shutil.rmtree(self._settings.folder("jobs", child.job.id), ignore_errors=True)

    def _keep_leases(self) -> None:
        with self._db.begin() as connection:
            if running := list(self._children):
                claims.renew(connection, running)
            claims.retry_abandoned(connection)

    def _call_dues(self) -> None:
        if self._dues is None:
            self._dues = []
            for kind in pkgutil.iter_modules(kinds.__path__):
                with _logged(f"Loading the job kind {kind.name}"):
                    module = import_module(f"{kinds.__name__}.{kind.name}")
                    self._dues += [module.due] if hasattr(module, "due") else []
        for due in self._dues:
            with _logged(due.__module__), self._db.begin() as connection:
                due(connection, self._settings)

    def _sweep(self) -> None:
        sweep(self._db, self._settings)


@contextmanager
def _logged(what: str) -> Iterator[None]:
    """The runner outlives a database that is away, and a faulty kind."""
    try:
        yield
    except StoreAway:
        time.sleep(1)  # The bus and the pages say so, and a line at each try could fill the log.
    except Exception as error:
        log_fault(what, error)
