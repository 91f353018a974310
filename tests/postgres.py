"""A real Postgres of the tests' own, on a free loopback port. No other server is ever touched.

Import the fixtures at the end into a test module. A test may stop `postgres`, if it starts it again.
"""

import atexit
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import psycopg
import pytest

from epistemics.adapters.stores import open_shared
from tests.support import require

SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "shared_buffers": "32MB",
    "dynamic_shared_memory_type": "mmap",  # inside its own folder, so that a crash leaves nothing behind
    "max_connections": 200,
}


@cache
def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    folders = [Path(found).resolve().parent] if (found := shutil.which("initdb")) else []
    if shutil.which("pg_config"):
        folders.append(Path(subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True).stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
    for folder in folders:
        if (folder / "initdb").exists() and (folder / "postgres").exists():
            return folder
    return require("initdb")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, **settings):
        self.programs, self.password, self.port = programs(), secrets.token_hex(12), free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="epistemics-postgres-"))
        self._settings, self._process = SETTINGS | settings | {"port": self.port}, None
        self._as = {"cwd": self.folder, "env": {"LC_ALL": "C"}}
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            user = pwd.getpwnam("nobody")
            self._as |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in self.folder, self.folder / "password":
                os.chown(path, user.pw_uid, user.pw_gid)
        options = "-D data -U tester -A scram-sha-256 --pwfile password -E UTF8 --no-sync".split()
        done = subprocess.run([self.programs / "initdb", *options], capture_output=True, text=True, **self._as)
        assert done.returncode == 0, done.stderr

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(crash=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def url(self, database="postgres"):
        return f"postgresql://tester:{self.password}@127.0.0.1:{self.port}/{database}"

    def database(self, options=""):
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        sql(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def start(self):
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        with (self.folder / "log").open("a") as log:
            command = [self.programs / "postgres", "-D", "data", *options]
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return psycopg.connect(self.url(), connect_timeout=5).close()
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise AssertionError((self.folder / "log").read_text()[-2000:])

    def stop(self, *, crash=False):
        """After a `crash` it has to recover from its write-ahead log."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._process.wait()
        self._process = None

    def restart(self, *, crash=False):
        self.stop(crash=crash)
        self.start()


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as db:
        cursor = db.execute(statement)
        return cursor.fetchall() if cursor.description else []


@cache
def _server():
    """One for each process, however many modules import the fixtures."""
    server = Postgres(fsync="off")  # which only a power cut would notice
    atexit.register(server.__exit__)
    return server.__enter__()


@pytest.fixture
def postgres():
    return _server()


@pytest.fixture
def database():
    """The URL of a new, empty database."""
    return _server().database()


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    """The URL of a new store, of each kind in turn."""
    return f"sqlite:///{tmp_path}/runs.db" if request.param == "sqlite" else _server().database()


@pytest.fixture
def store(url):
    with closing(open_shared(url)) as opened:
        yield opened
