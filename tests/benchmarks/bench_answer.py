"""The cost of an answer with its re-scan, beside one bare SQLite commit, in a small store and in a large one."""

import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from epistemics import Client
from tests.adapters.stores.filling import fill
from tests.benchmarks.bench_dialogue import Instant
from tests.player import ACTION

ROUNDS = 200
SIZES = (100, 100_000)


def dialogue(client):
    step = client.gap(ACTION)
    while step.question:
        start = time.perf_counter()
        step = client.answer(step.run, step.question.id, "covered")
        yield time.perf_counter() - start


def measure(folder, size):
    with Client(f"sqlite:///{folder}/{size}.db", evaluator=Instant()) as client:
        list(dialogue(client))
        fill(client._store, size - 1)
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
