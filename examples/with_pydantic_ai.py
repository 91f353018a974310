"""A gated refund in pydantic-ai, with a scripted model. Needs the `pydantic-ai` extra, and no key."""

import asyncio

from pydantic_ai import Agent, DeferredToolRequests, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from shop import REQUEST, ask, fitted, refund

from epistemics import Step
from epistemics.adapters.hosts.frameworks.pydantic_ai import Gated

script = [
    ToolCallPart("refund", {"order": 1042, "amount": 250}),
    TextPart("We have refunded 250 dollars."),
    TextPart("We have refunded 250 euros."),
]
model = FunctionModel(lambda messages, info: ModelResponse([script.pop(0)]))
agent = Agent(model, tools=[refund], capabilities=[Gated()], output_type=[str, DeferredToolRequests])

result = asyncio.run(agent.run(REQUEST))
while isinstance(paused := result.output, DeferredToolRequests):
    for step in paused.metadata.values():
        ask(Step.model_validate(step), "covered")
    results = paused.build_results(approve_all=True)  # The gate looks again, and only the answer counts.
    result = asyncio.run(agent.run(message_history=result.all_messages(), deferred_tool_results=results))


def rewrite(direction: str) -> str:
    return asyncio.run(agent.run(direction, message_history=result.all_messages())).output


print("Reply:", fitted(result.output, rewrite))
