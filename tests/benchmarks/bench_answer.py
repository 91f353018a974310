"""The cost of an answer with its re-scan, beside one bare SQLite commit, in a small store and in a large one."""

import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from epistemics import Client
from tests.player import ACTION, gap

ROUNDS = 200
SIZES = (100, 100_000)


class Instant:
    """An evaluator that costs nothing, so that what is measured is ours."""

    name = "instant"

    def scan(self, request):
        return {} if request.tasks else {"irreversible": True, "gaps": [gap(subject) for subject in "abc"]}


def fill(file, size):
    """Copy the one finished run that is there, with its log and its notes."""
    with closing(sqlite3.connect(file)) as db, db:
        each = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {size - 1}) INSERT INTO"
        fresh = "lower(hex(randomblob(6)))"
        db.execute(f"{each} runs SELECT NULL, {fresh}, version, protocol, {fresh}, 0, {fresh}, body FROM n, runs")
        db.execute(f"{each} logs SELECT {fresh}, version, lines FROM n, logs")
        db.execute(f"{each} notes SELECT substr(topic, 1, 8) || {fresh}, key, value FROM n, notes")


def dialogue(client):
    step = client.gap(ACTION)
    while step.question:
        start = time.perf_counter()
        step = client.answer(step.run, step.question.id, "covered")
        yield time.perf_counter() - start


def measure(folder, size):
    with Client(f"sqlite:///{folder}/{size}.db", evaluator=Instant()) as client:
        list(dialogue(client))
        fill(folder / f"{size}.db", size)
        with closing(sqlite3.connect(folder / f"bare{size}.db")) as bare:
            bare.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (value)")
            answers, commits = [], []
            for _ in range(ROUNDS):
                for seconds in dialogue(client):
                    answers.append(seconds)
                    start = time.perf_counter()
                    with bare:
                        bare.execute("INSERT INTO t VALUES ('covered')")
                    commits.append(time.perf_counter() - start)
    return median(answers), median(commits)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            answer, commit = measure(Path(folder), size)
            print(
                f"{size:>7,} runs: answer {answer * 1e3:.2f} ms, commit {commit * 1e3:.2f} ms: {answer / commit:.1f}x"
            )
