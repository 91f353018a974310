"""A store in Postgres, for replicas that keep no state of their own. It connects when it is first used."""

import json
import re
import selectors
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from epistemics.adapters.stores.postgres_schema import CHANNEL, migrate
from epistemics.adapters.stores.tables import Tables, cells, note_cells
from epistemics.fsm.errors import BadInput, Conflict, EpistemicsError, Fault
from epistemics.fsm.memory import Change, digest
from epistemics.fsm.ports import Snapshot

Connection = psycopg.Connection[Any]

CONNECTIONS = 10
BUSY_SECONDS = 15.0  # for a statement, and for a turn at a connection
RETRY_SECONDS = 0.25

# So that a network that has gone silent is noticed in seconds. The URL may say otherwise.
_DEFAULTS = {
    "application_name": "epistemics",
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
_SETTINGS = """
    SET search_path = epistemics; SET default_transaction_isolation = 'read committed'; SET statement_timeout = {};
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"""
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class PostgresStore(Tables):
    """Its pool is a plain stack: a library's reconnects in the background, which hides the cause and delays it."""

    def __init__(self, url: str) -> None:
        self._options: dict[str, Any] = _DEFAULTS | _parse(url) | {"client_encoding": "utf8"}
        host, port, database = (self._options.get(part, "") for part in ("host", "port", "dbname"))
        self.name = f"postgresql://{host}{f':{port}' if port else ''}/{database}"
        self._turns = threading.BoundedSemaphore(CONNECTIONS)
        self._idle: list[Connection] = []
        self._secret: bytes | None = None

    def commit(self, run: Snapshot | None, records: Sequence[str], changes: Sequence[Change]) -> None:
        notes = [{"verb": change.verb, "slot": digest(change.note.key)} | note_cells(change.note) for change in changes]
        given: dict[str, Any] = cells(run, records) if run else {"touched": time.time()}
        given["changes"] = json.dumps(notes, ensure_ascii=False)
        with self._connection() as db:
            try:
                db.execute(f"SELECT save({', '.join(f'_{name} => %({name})s' for name in given)})", given)
            except (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
                raise Conflict("another commit got to the run or to a note first") from None

    def watch(self, stop: threading.Event) -> Iterator[str | None]:
        while not stop.is_set():
            try:
                with self._connect() as db:
                    db.execute(f"LISTEN {CHANNEL}")
                    yield None
                    while not stop.is_set():
                        yield from (notice.payload for notice in db.notifies(timeout=RETRY_SECONDS))
            except (psycopg.Error, EpistemicsError):
                stop.wait(RETRY_SECONDS)

    def secret(self) -> bytes:
        if self._secret is None:
            self._secret = bytes(self._execute("SELECT secret FROM store", ())[0][0])
        return self._secret

    def close(self) -> None:
        while db := self._take():
            db.close()

    def _execute(self, query: str, values: Sequence[object]) -> list[Any]:
        with self._connection() as db:
            # A list is planned for its own owner: one with few runs and one with most of them need different indexes.
            cursor = db.execute(query.replace("?", "%s"), values, prepare=False if "DESC" in query else None)
            return cursor.fetchall() if cursor.pgresult and cursor.pgresult.ntuples else []

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if not self._turns.acquire(timeout=BUSY_SECONDS):
            raise Fault(f"the store {self.name} is too busy; nothing was saved, so try again")
        db = None
        try:
            db = self._take() or self._connect()
            yield db
        except psycopg.Error as error:
            # A commit that lost its connection may have been saved, and a reply that is sent twice counts once.
            reason = error.diag.message_primary or str(error).partition("\n")[0]
            raise Fault(f"the store {self.name} failed: {reason}; it is safe to try again once that is fixed") from None
        finally:
            if db and db.pgconn.transaction_status == psycopg.pq.TransactionStatus.IDLE:
                self._idle.append(db)
            elif db:
                db.close()
            self._turns.release()

    def _take(self) -> Connection | None:
        """An idle connection that is still good. A server has nothing to say on one, except that it is going."""
        while True:
            try:
                db = self._idle.pop()
            except IndexError:
                return None
            with _Selector() as selector:
                selector.register(db, selectors.EVENT_READ)
                if not selector.select(0):
                    return db
            db.close()

    def _connect(self) -> Connection:
        db = psycopg.connect(autocommit=True, **self._options)
        try:
            db.execute(_SETTINGS.format(int(BUSY_SECONDS * 1000)))
            migrate(db, self.name)
        except BaseException:
            db.close()
            raise
        return db


def _parse(url: str) -> dict[str, Any]:
    """A password with a stray "@" or "/" spills into the parts that errors name, so such a URL is never shown."""
    try:
        options = conninfo_to_dict(url)
        spilled = "@" in f"{options.get('host')}{options.get('dbname')}"
        if not spilled and re.fullmatch(r"[\d,]*", str(options.get("port", ""))):
            return options
    except (psycopg.Error, ValueError):
        pass
    raise BadInput("the store's URL is malformed; give postgresql://USER:PASSWORD@HOST/DATABASE, percent-encoded")
