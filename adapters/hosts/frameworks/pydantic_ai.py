"""pydantic-ai: a call that waits ends the run with `DeferredToolRequests`."""

from dataclasses import dataclass
from typing import Any

from epistemics.adapters.hosts.frameworks import _needs
from epistemics.gate import scope
from epistemics.gate.held import Held

with _needs("pydantic-ai"):
    from pydantic_ai import ApprovalRequired, RunContext, ToolCallPart, ToolDefinition
    from pydantic_ai.capabilities import AbstractCapability, ValidatedToolArgs, WrapToolExecuteHandler

__all__ = ["Gated"]


@dataclass
class Gated(AbstractCapability[Any]):
    """The capability of an agent with gated tools. A deferred call's metadata is its step, as JSON data."""

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: ValidatedToolArgs,
        handler: WrapToolExecuteHandler,
    ) -> Any:
        agent = ctx.agent.name if ctx.agent else None
        try:
            with scope.serving(call.tool_call_id, ctx.conversation_id, agent=agent, injected=(RunContext,)):
                return await handler(args)
        except Held as held:
            if held.step and held.reason == "waiting":
                raise ApprovalRequired(metadata=held.step.model_dump(mode="json")) from None
            return held.reply
