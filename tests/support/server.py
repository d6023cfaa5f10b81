"""The real program, as a process on loopback."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from engagecut.settings import Settings
from engagecut.store.database import open_database

ENGAGECUT = str(Path(sys.executable).with_name("engagecut"))
PASSWORD = "a long test password"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, timeout_s=60, what=None):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what or condition}"
        time.sleep(0.1)
    return value


def engagecut(*arguments, env=None):
    command = [ENGAGECUT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, **(env or {})})


class Server:
    """Keyword arguments are settings. `prefix` goes before the command, as `ip netns exec` does."""

    def __init__(self, data_dir, command=("serve",), prefix=(), env=None, **settings):
        values = {"data_dir": data_dir, "port": free_port(), "media_addresses": "127.0.0.1", **settings}
        self.settings = Settings(**values)
        self.env = {f"ENGAGECUT_{name.upper()}": str(value) for name, value in values.items()} | (env or {})
        self.command = [*prefix, ENGAGECUT, *command]
        self.url = self.settings.base_url
        self.log_path = Path(f"{data_dir}-{command[-1]}-{self.settings.port}.log")
        self.process = None

    @property
    def db(self):
        return open_database(self.settings)

    @property
    def log(self):
        return self.log_path.read_text()

    def launch(self):
        """Does not wait, so that several can start at once."""
        with self.log_path.open("w") as log:
            env = {**os.environ, **self.env}
            self.process = subprocess.Popen(self.command, env=env, stdout=log, stderr=subprocess.STDOUT)
        return self

    def start(self):
        return self.launch().ready()

    def ready(self):
        wait_for(lambda: "is running" in self.log or self.process.poll() is not None, 180, "the server")
        assert self.process.poll() is None, self.log
        return self

    def stop(self, kill=False):
        self.process.kill() if kill else self.process.terminate()
        self.process.wait(60)

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def user(self, name="tester", admin=True):
        """The id of this user, who is created on first use."""
        from sqlalchemy import select

        from engagecut.accounts.users import create_user
        from engagecut.store.tables.accounts import users

        with self.db.begin() as connection:
            known = connection.scalar(select(users.c.id).where(users.c.name == name))
            return known or create_user(connection, name, PASSWORD, admin).id

    def cookies(self, name="tester"):
        from engagecut.accounts.signin import COOKIE, cookie_for

        user_id = self.user(name)
        with self.db.begin() as connection:
            return {COOKIE: cookie_for(connection, self.settings, user_id)}

    def client(self, name="tester"):
        return httpx.Client(
            base_url=self.url, cookies=self.cookies(name), headers={"Origin": self.url}, timeout=60
        )

    def sign_in(self, page, name="tester"):
        """Returns the user's id."""
        page.context.add_cookies(
            [{"name": k, "value": v, "url": self.url} for k, v in self.cookies(name).items()]
        )
        return self.user(name)
