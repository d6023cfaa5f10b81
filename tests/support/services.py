"""Real Kafka and PostgreSQL, which a test can kill and start again."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from tests.support.needs import program
from tests.support.server import free_port, wait_for

ROOT = Path(__file__).parents[2]


class Service:
    """A program that is ready once its log says so."""

    def __init__(self, command, log_path, ready_text, **options):
        self.command, self.log_path, self.ready_text, self.options = command, log_path, ready_text, options

    def launch(self):
        with self.log_path.open("w") as log:
            command = [str(part) for part in self.command]
            self.process = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT, **self.options)
        return self

    def ready(self):
        wait_for(lambda: self.ready_text in self.log_path.read_text() or self.process.poll() is not None, 180)
        assert self.process.poll() is None, self.log_path.read_text()[-2000:]
        return self

    def start(self):
        return self.launch().ready()

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            family = [
                psutil.Process(self.process.pid),
                *psutil.Process(self.process.pid).children(recursive=True),
            ]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            psutil.wait_procs(family, 10)
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


class Kafka(Service):
    """`properties` may name its ports as {port} and {controller}."""

    def __init__(self, folder, *properties, prefix=()):
        program("java"), program("mvn")
        port = free_port()
        self.address = f"127.0.0.1:{port}"
        flags = ["--port", port, "--controller-port", free_port(), "--dir", folder]
        flags += [
            part for line in properties for part in ("--set", line.format(port=port, controller=flags[3]))
        ]
        command = [*prefix, sys.executable, ROOT / "scripts/kafka.py", *flags]
        super().__init__(command, folder / "kafka.log", "Kafka Server started")


class Postgres(Service):
    """Its socket is a file, so it answers from any network namespace."""

    def __init__(self, *flags, prefix=()):
        programs = os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]])
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        as_owner = []
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self.folder, "postgres")
            as_owner = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]
        data = self.folder / "data"
        create = [
            *as_owner,
            program("initdb", programs),
            "-U",
            "engagecut",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
            data,
        ]
        subprocess.run(create, check=True, capture_output=True, cwd=self.folder)
        with (data / "pg_hba.conf").open("a") as rules:
            rules.write("host all all 10.0.0.0/8 scram-sha-256\n")
        run = [
            program("postgres", programs),
            "-D",
            data,
            "-k",
            self.folder,
            "-h",
            "127.0.0.1",
            "-p",
            self.port,
            *flags,
        ]
        self.port = flags[flags.index("-p") + 1] if "-p" in flags else self.port
        super().__init__(
            [*prefix, *as_owner, *run], self.folder / "log", "ready to accept connections", cwd=self.folder
        )

    def url(self, name):
        return f"postgresql://engagecut@/{name}?host={self.folder}&port={self.port}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, name=None):
        name = name or f"test_{secrets.token_hex(4)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def __exit__(self, *_):
        self.process.send_signal(3)  # Its quickest way out that frees its shared memory.
        self.process.wait()
        shutil.rmtree(self.folder)


def self_signed(folder, name):
    """A certificate and its key, for a name such as DNS:example.test or IP:127.0.0.1."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName={name}".split()
    subprocess.run(
        [program("openssl"), *request, "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    return certificate, key
