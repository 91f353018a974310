"""A durable dialogue of three questions, resumed from SQLite at each answer: ours, LangGraph's, Burr's, and the floor.

Every store is in WAL mode with full syncs. The contenders take turns, so that they share the machine's noise.
"""

import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from statistics import median
from typing import TypedDict

from burr.core import ApplicationBuilder, action, default, expr
from burr.core.graph import GraphBuilder
from burr.core.persistence import SQLitePersister
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from epistemics import Client
from tests.player import ACTION, gap

ROUNDS = 300
GAPS = [gap(subject) for subject in "abc"]
DURABLE = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
ids = map(str, count())


class Instant:
    """An evaluator that costs nothing, so that what is measured is ours."""

    name = "instant"

    def scan(self, request):
        return {} if request.tasks else {"irreversible": True, "gaps": GAPS}


def ours(file, stack):
    client = stack.enter_context(Client(f"sqlite:///{file}", evaluator=Instant()))

    def dialogue():
        step = client.gap(ACTION)
        while step.question:
            step = client.answer(step.run, step.question.id, "covered")
        return len(step.trace)

    return dialogue


def langgraph(file, stack):
    class Audit(TypedDict):
        action: str
        gaps: list
        answers: list

    def ask(audit):
        return {"answers": [*audit["answers"], interrupt(audit["gaps"][len(audit["answers"])])]}

    builder = StateGraph(Audit).add_node("scan", lambda _: {"gaps": GAPS, "answers": []}).add_node("ask", ask)
    builder.add_edge(START, "scan").add_edge("scan", "ask")
    builder.add_conditional_edges("ask", lambda audit: "ask" if len(audit["answers"]) < len(audit["gaps"]) else END)
    graph = builder.compile(checkpointer=SqliteSaver(connect(file, stack)))

    def dialogue():
        thread = {"configurable": {"thread_id": next(ids)}}
        audit = graph.invoke({"action": ACTION}, thread, durability="sync")
        while "__interrupt__" in audit:
            audit = graph.invoke(Command(resume="covered"), thread, durability="sync")
        return len(audit["answers"])

    return dialogue


def burr(file, stack):
    @action(reads=["action"], writes=["gaps", "answers"])
    def scan(state):
        return state.update(gaps=GAPS, answers=[])

    @action(reads=["answers"], writes=["answers"])
    def ask(state, answer):
        return state.append(answers=answer)

    @action(reads=[], writes=[])
    def done(state):
        return state

    transitions = ("scan", "ask"), ("ask", "ask", expr("len(answers) < len(gaps)")), ("ask", "done", default)
    graph = GraphBuilder().with_actions(scan, ask, done).with_transitions(*transitions).build()
    persister = SQLitePersister(str(file), connection=connect(file, stack))
    persister.initialize()

    def resumed(id):
        builder = ApplicationBuilder().with_graph(graph).with_identifiers(app_id=id).with_state_persister(persister)
        return builder.initialize_from(persister, True, {"action": ACTION}, "scan").build()

    def dialogue():
        id = next(ids)
        waits, _, state = resumed(id).run(halt_before=["ask"])
        while waits.name == "ask":
            waits, _, state = resumed(id).run(halt_before=["ask", "done"], inputs={"answer": "covered"})
        return len(state["answers"])

    return dialogue


def floor(file, stack):
    db = connect(file, stack)
    db.execute("CREATE TABLE answers (value)")

    def dialogue():
        for _ in range(4):
            with db:
                db.execute("INSERT INTO answers VALUES ('covered')")
        return 3

    return dialogue


def connect(file, stack):
    db = stack.enter_context(closing(sqlite3.connect(file, check_same_thread=False)))
    db.executescript(DURABLE)
    return db


def measure(contenders):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        dialogues = {name: make(Path(folder, f"{name}.db"), stack) for name, make in contenders.items()}
        times = {name: [] for name in dialogues}
        for _ in range(ROUNDS // 10):
            for name, dialogue in dialogues.items():
                for _ in range(10):
                    start = time.perf_counter()
                    assert dialogue() == 3
                    times[name].append(time.perf_counter() - start)
    return {name: median(seconds) for name, seconds in times.items()}


if __name__ == "__main__":
    took = measure({"epistemics": ours, "LangGraph": langgraph, "Burr": burr, "four commits": floor})
    for name, seconds in took.items():
        print(f"{name:<13} {seconds * 1e3:6.2f} ms  {seconds / took['epistemics']:5.2f}x our time")
