"""The MCP server. It is advisory: nothing makes a model call it, and the model's own answers count only as relayed."""

import os
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from pydantic import Field

import epistemics
from epistemics import Answer, AsyncClient, EpistemicsError, Question, Step, Store
from epistemics.adapters.channels.person import user_name
from epistemics.adapters.hosts.prompts import PURPOSES, prompt

ROUND_TRIP_PROTOCOL = "2026-07-28"  # from this version on, a tool asks by returning, and is then called again
MOST_ROUNDS = 8  # clients give up at 10

Result = Step | InputRequiredResult
Evaluators = Annotated[
    Literal["embedded", "host", "embedded,host"] | None, Field(description="With host, scans are yours to reply to.")
]
_MEANS = (
    'Start with the {name} tool, with evaluator "embedded,host". Send each reply with the reply tool. If a step comes '
    "back waiting on an `ask`, show the user its context, question and options, and pass on their choice with answer."
)


@dataclass
class Elicitation:
    """The question channel of one tool call. A refusal or a cancel leaves the question open."""

    context: Context[Any, Any]
    declined: bool = False

    @property
    def is_possible(self) -> bool:
        ability = self.context.client_capabilities and self.context.client_capabilities.elicitation
        return ability is not None and (ability.form is not None or ability.url is None)

    @property
    def by_return(self) -> bool:
        return (self.context.protocol_version or "") >= ROUND_TRIP_PROTOCOL

    async def ask(self, question: Question) -> Answer | None:
        result: object = (self.context.input_responses or {}).get(_key(question))
        if self.is_possible and not self.by_return:
            form = _form(question)
            result = await self.context.session.elicit_form(
                form.message, form.requested_schema, self.context.request_id
            )
        if not isinstance(result, ElicitResult):
            return None
        content = result.content or {} if result.action == "accept" else {}
        option, text = str(content.get("option") or ""), str(content.get("text") or "").strip()
        self.declined = not (option or text)
        return None if self.declined else Answer(option=option, text=text, by=user_name(), channel="elicitation")


def build(store: Store) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer("epistemics", version=epistemics.__version__, log_level="WARNING")
    own_session = os.environ.get("CLAUDE_CODE_SESSION_ID") or f"mcp-{secrets.token_hex(6)}"

    async def drive(
        context: Context[Any, Any], operation: Callable[[AsyncClient], Awaitable[Step]], evaluator: str | None = None
    ) -> Result:
        channel = Elicitation(context)
        run, _, rounds = (context.request_state or "").partition(" ")
        try:
            client = AsyncClient(store, evaluator=evaluator, channel=channel)
            step = await (client.resume(run) if run else operation(client))
        except EpistemicsError as error:
            raise ToolError(str(error)) from None
        question, asked = step.question, int(rounds or 0)
        if question and channel.is_possible and channel.by_return and not channel.declined and asked < MOST_ROUNDS:
            requests = {_key(question): ElicitRequest(params=_form(question))}
            return InputRequiredResult(input_requests=requests, request_state=f"{step.run} {asked + 1}")
        return step

    @server.tool()
    async def gap(
        context: Context[Any, Any],
        action: str = "",
        said: str = "",
        plan: str = "",
        boundary: Literal["implementation", "phase", "commit"] | None = None,
        session: str = "",
        cwd: str = ".",
        evaluator: Evaluators = None,
    ) -> Result:
        """Check a command, or the text of a plan, before acting on it. Act only if the step says proceed."""
        place: dict[str, Any] = {"said": said, "relayed": True, "session": session or own_session, "cwd": cwd}
        at = boundary or ("implementation" if plan else None)
        return await drive(context, lambda client: client.gap(plan or action, boundary=at, **place), evaluator)

    @server.tool()
    async def contextualize(
        ctx: Context[Any, Any],
        paths: tuple[str, ...] = (),
        base: str | None = None,
        result: str | None = None,
        context: str = "",
        session: str = "",
        cwd: str = ".",
        evaluator: Evaluators = None,
    ) -> Result:
        """Check that finished work fits: the repository's change, or the text `result` against the text `context`."""
        given: dict[str, Any] = {"base": base, "result": result, "context": context, "session": session or own_session}
        return await drive(ctx, lambda client: client.contextualize(*paths, cwd=cwd, **given), evaluator)

    @server.tool()
    async def reply(context: Context[Any, Any], run: str, request: str, data: dict[str, Any]) -> Result:
        """Reply to a scan, assess or adapt request."""
        return await drive(context, lambda client: client.reply(run, request, data))

    @server.tool()
    async def answer(context: Context[Any, Any], run: str, request: str, option: str = "", text: str = "") -> Result:
        """Pass on the user's answer. On anything irreversible the question stays open, for `epistemics inbox`."""
        return await drive(context, lambda client: client.answer(run, request, option, text=text, relayed=True))

    @server.tool()
    async def show(run: str) -> Step:
        """Where a run stands."""
        try:
            return await AsyncClient(store).step(run)
        except EpistemicsError as error:
            raise ToolError(str(error)) from None

    async def read(get: Callable[[AsyncClient], Awaitable[Any]]) -> Any:
        try:
            return await get(AsyncClient(store))
        except EpistemicsError as error:
            raise ResourceError(str(error)) from None

    @server.resource("epistemics://runs", mime_type="application/json")
    async def runs() -> str:
        """The runs that wait."""
        return f"[{','.join(step.model_dump_json() for step in await read(lambda client: client.runs(waiting=True)))}]"

    @server.resource("epistemics://runs/{run}", mime_type="application/json")
    async def step(run: str) -> str:
        """A run's step."""
        return str((await read(lambda client: client.step(run))).model_dump_json())

    @server.resource("epistemics://runs/{run}/log", mime_type="application/jsonl")
    async def log(run: str) -> str:
        """A run's log."""
        return "\n".join(await read(lambda client: client.log(run)))

    for name, protocol in ("gap", "syneidesis"), ("contextualize", "epharmoge"):
        server.prompt(name, description=PURPOSES[name])(_constant(prompt(name, _MEANS.format(name=name))))
        server.resource(
            f"epistemics://diagrams/{protocol}", name=protocol, description=f"The {name} machine, in Mermaid."
        )(_constant(epistemics.diagram(protocol)))
    return server


def _constant(text: str) -> Callable[[], str]:
    def give() -> str:
        return text

    return give


def _key(question: Question) -> str:
    return f"{question.run}/{question.id}"


def _form(question: Question) -> ElicitRequestFormParams:
    options = (*question.options, *question.shortcuts)
    listed = "\n".join(f"{option.id}: {option.label}" for option in options)
    choice = {"enum": [option.id for option in options], "enumNames": [option.label for option in options]}
    fields = {
        "option": {"type": "string", "title": "Answer", **choice},
        "text": {"type": "string", "title": "Your words"},
    }
    return ElicitRequestFormParams(
        message=f"{question.context}\n\n{question.question}\n\n{listed}",
        requested_schema={"type": "object", "properties": fields},
    )
