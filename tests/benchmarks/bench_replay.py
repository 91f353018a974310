"""Replay of the recorded logs, over and over, beside only parsing their JSON. Memory must not grow with the log."""

import json
import time
import tracemalloc
from collections import deque
from itertools import chain, repeat

import epistemics
from tests.support import ROOT

LINES = [line for file in sorted(ROOT.glob("tests/logs/*.jsonl")) for line in file.read_text("utf-8").splitlines()]


def log(times):
    return chain.from_iterable(repeat(LINES, times))


def rate(read, times=10):
    start = time.perf_counter()
    read(log(times))
    return times * len(LINES) / (time.perf_counter() - start)


def peak(times):
    tracemalloc.start()
    assert epistemics.replay(log(times)).records == times * len(LINES)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most / 1e3


if __name__ == "__main__":
    epistemics.replay(LINES)  # which builds the validators
    turns = [(rate(epistemics.replay), rate(lambda lines: deque(map(json.loads, lines), 0))) for _ in range(7)]
    ours, parsing = (sorted(side)[3] for side in zip(*turns, strict=True))
    print(f"replay: {ours:,.0f} transitions a second, {parsing / ours:.1f}x the time of parsing their JSON")
    for times in 5, 50:
        print(f"{times * len(LINES):>7,} transitions: {peak(times):,.0f} kB at the peak")
