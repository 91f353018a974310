"""Wakes those who wait for a run to change. It holds only open connections' futures, never state."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.types import Receive

from epistemics.adapters.hosts.http import limits


class Bell:
    """Used from the event loop alone."""

    def __init__(self) -> None:
        self.closed = False
        self.waiters = 0
        self._listening: dict[str | None, set[asyncio.Future[None]]] = {}

    @property
    def is_full(self) -> bool:
        return self.waiters >= limits.WAITERS

    @contextmanager
    def listening(self, run: str | None) -> Iterator[asyncio.Future[None]]:
        """Done once the run changes; with None, any run. Listen first and look second, or a change may be missed."""
        rung: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        if self.closed:
            rung.set_result(None)
        self._listening.setdefault(run, set()).add(rung)
        self.waiters += 1
        try:
            yield rung
        finally:
            self.waiters -= 1
            self._listening[run].remove(rung)
            if not self._listening[run]:
                del self._listening[run]

    def ring(self, run: str | None) -> None:
        for key in self._listening if run is None else (run, None):
            for rung in self._listening.get(key, ()):
                if not rung.done():
                    rung.set_result(None)

    def close(self) -> None:
        """Let everyone go, so that a shutdown waits for no long poll."""
        self.closed = True
        self.ring(None)


async def stays_for(rung: asyncio.Future[None], receive: Receive, seconds: float) -> bool:
    """Wait for the bell, or that long. False as soon as the caller hangs up."""

    async def departure() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    gone = asyncio.ensure_future(departure())
    await asyncio.wait([rung, gone], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    return gone.cancel()
