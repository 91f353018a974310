"""The gate in agent frameworks. An adapter names the call, and turns `Held` into its framework's pause or result.

Resuming a framework only makes the gate look again. The judgment is the answer in the store, however it got there.
"""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _needs(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(f"there is no module {error.name}; install epistemics with its `{extra}` extra") from None
