"""Dialogues on a real store, and threads that end with their test."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from epistemics import Client
from tests.player import Player


def player(store):
    play = Player()
    play.store, play.client = store, Client(store, evaluator="host")
    return play


@contextmanager
def running(work, *args):
    """Run `work(*args, stop)` beside the block. What it raises fails the test."""
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(work, *args, stop)
        try:
            yield
        finally:
            stop.set()
        done.result()


def until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found
