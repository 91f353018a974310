"""A gated refund in OpenAI Agents, with a scripted model. Needs the `openai-agents` extra, and no key."""

import asyncio

from agents import Agent, Runner, RunResult, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call
from shop import REQUEST, ask, fitted, gate, refund

from epistemics.adapters.hosts.frameworks.openai_agents import gated_agent, review

set_tracing_disabled(True)
script = [
    [function_call("refund", {"order": 1042, "amount": 250}, call_id="call-1")],
    [assistant_message("We have refunded 250 dollars.")],
    [assistant_message("We have refunded 250 euros.")],
]
agent = gated_agent(Agent(name="support", model=ScriptedModel(script), tools=[function_tool(refund)]))


async def run(given: str | list) -> RunResult:
    with gate.scope(session="ticket-7"):
        result = await Runner.run(agent, given)
        while result.interruptions:
            state = result.to_state()
            while waiting := await review(state):  # It approves each call that no longer waits for an answer.
                ask(waiting[0], "covered")
            result = await Runner.run(agent, state)
    return result


def rewrite(direction: str) -> str:
    return asyncio.run(run([*result.to_input_list(), {"role": "user", "content": direction}])).final_output


result = asyncio.run(run(REQUEST))
print("Reply:", fitted(result.final_output, rewrite))
