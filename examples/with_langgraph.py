"""A gated refund in LangGraph, with a scripted model. Needs the `langgraph` extra, and no key."""

from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command, Send
from shop import REQUEST, ask, fitted, refund

from epistemics import Step
from epistemics.adapters.hosts.frameworks.langgraph import gated_node

script = [
    AIMessage("", tool_calls=[{"id": "call-1", "name": "refund", "args": {"order": 1042, "amount": 250}}]),
    AIMessage("We have refunded 250 dollars."),
    AIMessage("We have refunded 250 euros."),
]


def one_task_for_each_call(state: MessagesState) -> list[Send] | str:
    return [Send("tools", [call]) for call in state["messages"][-1].tool_calls] or END


graph = StateGraph(MessagesState)
graph.add_node("model", lambda state: {"messages": [script.pop(0)]}).add_node("tools", gated_node([refund]))
graph.add_edge(START, "model").add_conditional_edges("model", one_task_for_each_call).add_edge("tools", "model")
app, config = graph.compile(InMemorySaver()), {"configurable": {"thread_id": "ticket-7"}}

result = app.invoke({"messages": [REQUEST]}, config)
while interrupts := result.get("__interrupt__"):
    for interrupt in interrupts:
        ask(Step.model_validate(interrupt.value), "covered")
    # The gate looks again, and only the answer counts.
    result = app.invoke(Command(resume={interrupt.id: True for interrupt in interrupts}), config)


def rewrite(direction: str) -> str:
    return app.invoke({"messages": [direction]}, config)["messages"][-1].content


print("Reply:", fitted(result["messages"][-1].content, rewrite))
