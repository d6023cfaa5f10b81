"""The process that runs one job. Its runner writes the order to its stdin, and holds that pipe open."""

import errno
import os
import pickle
import re
import select
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from engagecut.errors import EngagecutError
from engagecut.jobs import claims
from engagecut.jobs.queue import Job, JobContext
from engagecut.settings import Settings
from engagecut.store.database import open_database

_REPORT_EVERY_S = 0.4
_LOADED_AHEAD = ("numpy", "av", "cv2", "engagecut.editors.screening.refresh")
"""What most jobs need, and the job that comes most often."""


class _Reporter:
    """Stores progress from a thread, so that reporting is free, and safe inside the job's own transaction."""

    def __init__(self, db: Engine, claim: str) -> None:
        self._latest = (0.0, "Starting")
        threading.Thread(target=self._store, args=(db, claim), daemon=True).start()

    def __call__(self, done: float, step: str) -> None:
        self._latest = (min(1.0, max(0.0, float(done))), step)

    def _store(self, db: Engine, claim: str) -> None:
        stored = self._latest
        while True:
            time.sleep(_REPORT_EVERY_S)
            if (latest := self._latest) != stored:
                with suppress(DBAPIError), db.begin() as connection:
                    claims.report(connection, claim, *latest)
                    stored = latest


def log_fault(what: str, error: BaseException) -> None:
    """Logs where it happened and not its text, which may hold a person's name."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    print(f"{what} raised {type(error).__name__}:\n{frames}", file=sys.stderr)


def _is_a_full_disk(error: BaseException | None) -> bool:
    """Also behind a message about a folder, which a page's user did not choose."""
    return error is not None and (
        getattr(error, "errno", 0) == errno.ENOSPC or _is_a_full_disk(error.__cause__)
    )


def _explain(error: Exception, settings: Settings) -> str:
    if _is_a_full_disk(error):
        text = "The server's disk is full. Free some space, then start again."
    elif isinstance(error, EngagecutError):
        text = str(error)
    elif isinstance(error, MemoryError):
        text = "The server ran out of memory. Try a smaller file."
    else:
        log_fault("A job", error)
        text = f"This is a fault in engagecut ({type(error).__name__}: {error}). See the server's log."
    # Users know their file by its name, not by where the server keeps it.
    return re.sub(re.escape(str(settings.data_dir)) + r"/\w+/[0-9a-f]{32}/", "", text)


def _run(settings: Settings, claim: str, job: Job) -> None:
    db = open_database(settings, migrate=False)
    folder = settings.folder("jobs", job.id)
    context = JobContext(
        settings,
        db,
        job.params,
        job.owner_id or "",
        folder,
        _Reporter(db, claim),
        job.session_id,
        job.screening_id,
    )
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        result = import_module(f"engagecut.jobs.kinds.{job.kind}").run(context)
        with db.begin() as connection:
            claims.finish(connection, claim, result or {})
    except Exception as error:
        with db.begin() as connection:
            claims.fail(connection, claim, _explain(error, settings))


def _die_with_runner() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    os.umask(0o077)
    for name in _LOADED_AHEAD:
        if not select.select([sys.stdin], [], [], 0)[0]:
            import_module(name)
    if not sys.stdin.buffer.peek():  # type: ignore[union-attr]  # The runner has gone without an order.
        return
    order = pickle.load(sys.stdin.buffer)
    # Unwinding lets a cancelled job remove its partial files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_die_with_runner, daemon=True).start()
    _run(*order)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Nothing is left to unwind.


if __name__ == "__main__":
    main()
