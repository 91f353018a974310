"""Each store's commit beside a bare one-row commit, and its pages in a large store beside those in a small one."""

import sqlite3
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from statistics import median

import psycopg

from epistemics.adapters.stores import open_shared
from epistemics.fsm.memory import Change, Note
from tests.adapters.stores.filling import fill
from tests.adapters.stores.helpers import player
from tests.player import MEDIUM, gap
from tests.postgres import Postgres

ROUNDS = 200
PAGES = {
    "waiting": {"waiting": True},
    "all": {},
    "a busy agent": {"prefix": "busy/"},
    "a rare one": {"prefix": "rare/"},
}


def race(*works):
    """Median seconds of each, taking turns."""
    times = [[] for _ in works]
    for round in range(ROUNDS):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work(round)
            taken.append(time.perf_counter() - start)
    return [*map(median, times)]


def commits(store, bare):
    """What a real answer writes: the run, its records and one note."""
    play = player(store).decide(MEDIUM, gap("a"), gap("b"), gap("c"))
    before = len(play.log)
    records, run = play.answer("covered").settle().log[before:], store.load(play.step.run)

    def ours(round):
        moved = replace(run, version=run.version + len(records) * (round + 1), body=run.body + " " * round)
        store.commit(moved, records, [Change("keep", Note(f"settled:{round}"))])

    bare.execute("CREATE TABLE bare (value text)")
    return race(ours, lambda _: bare.execute("INSERT INTO bare VALUES ('covered')"))


def filled(url, size):
    store = open_shared(url)
    player(store).decide(MEDIUM, session="rare/first")
    for number in range(50):
        player(store).decide(MEDIUM, gap("a"), session=f"rare/{number}")
    fill(store, size, "busy/")
    return closing(store)


def report(name, new_url, bare):
    with closing(open_shared(new_url())) as store, closing(bare):
        ours, floor = commits(store, bare)
    print(f"{name}: commit {ours * 1e3:.2f} ms, bare {floor * 1e3:.2f} ms: {ours / floor:.2f}x")
    with filled(new_url(), 1_000) as small, filled(new_url(), 100_000) as large:
        for what, options in PAGES.items():
            few, many = race(*(lambda _, s=store, o=options: s.page(limit=50, **o) for store in (small, large)))
            print(f"  50 of {what}: {many * 1e3:.2f} ms among 100,000, {few * 1e3:.2f} among 1,000: {many / few:.2f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Postgres() as server:
        db = sqlite3.connect(f"{folder}/bare.db", isolation_level=None)
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        report("SQLite", (f"sqlite:///{folder}/{number}.db" for number in range(3)).__next__, db)
        report("Postgres", server.database, psycopg.connect(server.database(), autocommit=True))
