"""A real PostgreSQL on loopback, in a folder of its own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import program
from tests.support.server import free_port


@contextmanager
def running_postgres():
    """Yields its URL. PostgreSQL refuses to run as root."""
    path = os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]])
    initdb, pg_ctl = program("initdb", path), program("pg_ctl", path)
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run(
                [*command, "-D", "data"], user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL
            )

        run(initdb, "--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8", "--no-locale")
        run(pg_ctl, "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -c fsync=off")
        try:
            yield f"postgresql://tester@127.0.0.1:{port}/postgres"
        finally:
            run(pg_ctl, "stop", "-m", "immediate")
