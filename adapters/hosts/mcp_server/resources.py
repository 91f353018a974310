"""Runs, as resources. The docstrings are their descriptions."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from mcp.server.mcpserver.exceptions import ResourceError

from epistemics import AsyncClient, EpistemicsError, diagram


@dataclass(frozen=True)
class Resources:
    connect: Callable[..., AsyncClient]

    async def runs(self) -> str:
        """The steps of the runs that wait."""
        async with self._client() as client:
            return f"[{','.join(step.model_dump_json() for step in await client.runs(waiting=True))}]"

    async def step(self, run: str) -> str:
        """Where a run stands."""
        async with self._client() as client:
            return (await client.step(run)).model_dump_json()

    async def log(self, run: str) -> str:
        """A run's log."""
        async with self._client() as client:
            return "\n".join(await client.log(run))

    async def path(self, run: str) -> str:
        """A run's machine in Mermaid, with its path marked."""
        async with self._client() as client:
            return diagram((await client.step(run)).protocol, log=await client.log(run))

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[AsyncClient]:
        try:
            async with self.connect() as client:
                yield client
        except EpistemicsError as error:
            raise ResourceError(str(error)) from None
