"""A store in one SQLite file, shared safely by threads and processes. Reading never creates the file."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from epistemics.fsm.errors import BadInput, Conflict, EpistemicsError, Fault
from epistemics.fsm.memory import Change, Note
from epistemics.fsm.ports import Snapshot

APPLICATION_ID = 0x45504953  # "EPIS", which tells our file from another program's
BUSY_SECONDS = 15.0

# Entry n takes the schema from version n to n + 1. Add entries, and never edit one.
MIGRATIONS = (
    (
        "CREATE TABLE secret (value BLOB NOT NULL)",
        "INSERT INTO secret VALUES (randomblob(32))",
        """CREATE TABLE runs (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version INTEGER NOT NULL, protocol TEXT NOT NULL,
            session TEXT NOT NULL, waiting INTEGER NOT NULL, key TEXT, body TEXT NOT NULL)""",
        "CREATE UNIQUE INDEX runs_by_key ON runs (key) WHERE waiting",
        "CREATE INDEX runs_waiting ON runs (number) WHERE waiting",
        "CREATE INDEX runs_by_session ON runs (session)",
        # One row for each commit, holding its records as JSON Lines.
        "CREATE TABLE logs (run TEXT NOT NULL, version INTEGER NOT NULL, lines TEXT NOT NULL, UNIQUE (run, version))",
        "CREATE TABLE notes (topic TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (topic, key)) WITHOUT ROWID",
    ),
)

_RUNS = "SELECT id, version, protocol, session, waiting, key, body FROM runs"
_CHANGES = {
    "keep": "INSERT OR REPLACE INTO notes VALUES (:topic, :key, :value)",
    "forget": "DELETE FROM notes WHERE topic = :topic AND key = :key",
    "claim": "DELETE FROM notes WHERE topic = :topic AND key = :key AND value = :value",
}
_UNUSABLE = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM", "SQLITE_NOTADB")


class SQLiteStore:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._secret: bytes | None = None

    def commit(self, run: Snapshot | None, records: Sequence[str], changes: Sequence[Change]) -> None:
        with self._connection() as db, _transaction(db):
            if run:
                _save(db, run, run.version - len(records))
                db.execute("INSERT INTO logs VALUES (?, ?, ?)", (run.id, run.version, "\n".join(records)))
            for change in changes:
                if db.execute(_CHANGES[change.verb], vars(change.note)).rowcount == 0 and change.verb == "claim":
                    raise Conflict("a note was claimed by someone else")

    def load(self, run: str) -> Snapshot | None:
        return next(self._snapshots("id = ?", run), None)

    def waiting(self, key: str) -> Snapshot | None:
        return next(self._snapshots("key = ? AND waiting", key), None)

    def runs(self, *, session: str | None, waiting: bool, limit: int) -> Sequence[Snapshot]:
        where = ("waiting" if waiting else "1") + ("" if session is None else " AND session = ?")
        values = [] if session is None else [session]
        return list(self._snapshots(f"{where} ORDER BY number DESC LIMIT ?", *values, limit))

    def log(self, run: str) -> Sequence[str]:
        rows = self._select("SELECT lines FROM logs WHERE run = ? ORDER BY version", run)
        return [line for (lines,) in rows for line in lines.split("\n")]

    def recall(self, topics: Sequence[str]) -> Sequence[Note]:
        marks = ", ".join("?" * len(topics))
        return [Note(*row) for row in self._select(f"SELECT * FROM notes WHERE topic IN ({marks})", *topics)]

    def secret(self) -> bytes:
        if self._secret is None:
            with self._connection() as db:
                self._secret = bytes(db.execute("SELECT value FROM secret").fetchone()[0])
        return self._secret

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    def _snapshots(self, where: str, *values: object) -> Iterator[Snapshot]:
        for id, version, protocol, session, waiting, key, body in self._select(f"{_RUNS} WHERE {where}", *values):
            yield Snapshot(id, version, protocol, session, bool(waiting), key, body)

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            if self._db is None and not self.path.exists():
                return []
        with self._connection() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            self._db = self._db or self._connect()
            yield self._db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> EpistemicsError:
        if isinstance(error, OSError) or getattr(error, "sqlite_errorname", "").startswith(_UNUSABLE):
            reason = getattr(error, "strerror", None) or error
            return BadInput(f"cannot use the store {self.path}: {reason}; fix that, or choose another with --store")
        return Fault(f"the store {self.path} failed: {error}; nothing was saved, so try again once that is fixed")

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(mode=0o600)  # It holds what people said.
        db = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            if self._version(db) < len(MIGRATIONS):
                _use_wal(db)
                with _transaction(db):
                    # Read again under the write lock: another process may have got here first.
                    for statement in (statement for step in MIGRATIONS[self._version(db) :] for statement in step):
                        db.execute(statement)
                    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
            db.execute("PRAGMA synchronous = FULL")  # An acknowledged answer survives a power cut.
        except BaseException:
            db.close()
            raise
        return db

    def _version(self, db: sqlite3.Connection) -> int:
        owner, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if version > len(MIGRATIONS) and owner == APPLICATION_ID:
            raise BadInput(f"the store {self.path} is from a newer epistemics (schema {version}); upgrade to open it")
        if owner != APPLICATION_ID and (owner or version or tables):
            raise BadInput(f"{self.path} is another program's database; choose a new file with --store")
        return int(version)


def _save(db: sqlite3.Connection, run: Snapshot, expected: int) -> None:
    if expected == 0:
        query = "INSERT INTO runs VALUES (NULL, :id, :version, :protocol, :session, :waiting, :key, :body)"
    else:
        # Naming `waiting` rewrites its two indexes, so it is named only when the run ends.
        ending = "" if run.waiting else ", waiting = 0"
        query = f"UPDATE runs SET version = :version, body = :body{ending} WHERE id = :id AND version = {expected}"
    try:
        saved = db.execute(query, vars(run)).rowcount
    except sqlite3.IntegrityError:
        saved = 0
    if not saved:
        raise Conflict(f"run {run.id} has moved on, or another waits on the same thing")


def _use_wal(db: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock that this needs, so processes that start together must take turns."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@contextmanager
def _transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:  # commits, or rolls back
        yield
