"""Two probes at once. `concurrent.futures` would do, but takes longer to import than a probe takes to run."""

import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def both(first: Callable[[], list[T]], second: Callable[[], list[T]]) -> list[T]:
    found: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            found.extend(second())
        except Exception as error:
            errors.append(error)

    (worker := threading.Thread(target=attempt, daemon=True)).start()
    try:
        leading = first()
    finally:
        worker.join()
    if errors:
        raise errors[0]
    return leading + found
