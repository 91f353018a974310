"""The tools, each a call to the Python API. The docstrings are what the model reads."""

import os
import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import InputRequiredResult
from pydantic import Field

from epistemics import AsyncClient, EpistemicsError, Step
from epistemics.adapters.hosts.mcp_server.elicitation import Elicitation

Result = Step | InputRequiredResult
Said = Annotated[str, Field(description="What the user asked for, in their words.")]
Session = Annotated[str, Field(description="Runs in one session remember answers. By default, this connection.")]
Folder = Annotated[str, Field(description="The directory that the work is in.")]
Evaluators = Annotated[
    Literal["embedded", "host", "embedded,host"] | None, Field(description="With host, scans are yours to reply to.")
]


class Tools:
    def __init__(self, connect: Callable[..., AsyncClient], may_ask: bool) -> None:
        self._connect, self._may_ask = connect, may_ask
        self._session = os.environ.get("CLAUDE_CODE_SESSION_ID") or f"mcp-{secrets.token_hex(6)}"

    async def gap(
        self,
        call: Context[Any, Any],
        action: Annotated[str, Field(description="Shell text, exactly as it would run.")] = "",
        said: Said = "",
        plan: Annotated[str, Field(description="The text of a plan, in place of an action.")] = "",
        boundary: Literal["implementation", "phase", "commit"] | None = None,
        session: Session = "",
        cwd: Folder = ".",
        evaluator: Evaluators = None,
    ) -> Result:
        """Check a command or a plan before acting on it. Act only if the step says proceed."""
        if action and plan:
            raise ToolError("both an action and a plan were given; check one at a time")
        given: dict[str, Any] = {"said": said, "relayed": True, "session": session or self._session, "cwd": cwd}
        at = boundary or ("implementation" if plan else None)
        return await self._drive(call, lambda client: client.gap(plan or action, boundary=at, **given), evaluator)

    async def contextualize(
        self,
        call: Context[Any, Any],
        paths: Annotated[tuple[str, ...], Field(description="Judge only this part of the change.")] = (),
        base: Annotated[str | None, Field(description="The commit that the change starts from.")] = None,
        result: Annotated[str | None, Field(description="Text to judge, in place of a change.")] = None,
        context: Annotated[str, Field(description="Text that the result has to fit.")] = "",
        said: Said = "",
        session: Session = "",
        cwd: Folder = ".",
        evaluator: Evaluators = None,
    ) -> Result:
        """Check that finished work fits its context: the repository's uncommitted change, or any text."""
        work: dict[str, Any] = {"base": base, "result": result, "context": context, "said": said}
        work |= {"session": session or self._session, "cwd": cwd}
        return await self._drive(call, lambda client: client.contextualize(*paths, **work), evaluator)

    async def reply(self, call: Context[Any, Any], run: str, request: str, data: dict[str, Any]) -> Result:
        """Reply to a scan, assess or adapt request."""
        return await self._drive(call, lambda client: client.reply(run, request, data))

    async def answer(self, call: Context[Any, Any], run: str, request: str, option: str = "", text: str = "") -> Result:
        """Pass on the user's answer. On anything irreversible the question stays open, for `epistemics inbox`."""
        return await self._drive(call, lambda client: client.answer(run, request, option, text=text, relayed=True))

    async def show(self, run: str) -> Step:
        """Where a run stands."""
        return await self._use(lambda client: client.step(run))

    async def _drive(
        self, call: Context[Any, Any], operation: Callable[[AsyncClient], Awaitable[Step]], evaluator: str | None = None
    ) -> Result:
        if not self._may_ask:
            return await self._use(operation, evaluator=evaluator)
        channel = Elicitation(call)
        work = (lambda client: client.resume(channel.run)) if channel.run else operation
        return channel.result(await self._use(work, evaluator=evaluator, channel=channel))

    async def _use(self, operation: Callable[[AsyncClient], Awaitable[Step]], **adapters: object) -> Step:
        try:
            async with self._connect(**adapters) as client:
                return await operation(client)
        except EpistemicsError as error:
            raise ToolError(str(error)) from None
