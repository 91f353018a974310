"""The one module that knows `transitions`. It picks the edge for a trigger, and changes nothing.

One flat machine serves all the runs of a protocol, on any thread, because no model is ever added to it: each
trigger is fired on a throwaway cursor.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import transitions

from epistemics.fsm.errors import BadInput
from epistemics.fsm.table import Edge, Table


@dataclass
class Cursor:
    state: str
    case: object
    guards: dict[str, bool] = field(default_factory=dict)  # those that were tried, in order
    taken: Edge | None = None


class Machine:
    def __init__(self, table: Table[Any]) -> None:
        self._choices = table.choices
        self._machine = transitions.Machine(
            model=None,
            states=list(table.state),
            initial=table.states[0].name,
            auto_transitions=False,
            send_event=True,
        )
        for edge in table.edges:
            condition = _tried(edge.row.guard) if edge.row.guard else None
            self._machine.add_transition(edge.trigger, edge.source, edge.row.dest, condition, after=_taken(edge))

    def fire(self, state: str, trigger: str, case: object) -> tuple[Edge, dict[str, bool]]:
        """The edge to take, and what each guard said. Raises `BadInput` when there is none."""
        cursor = Cursor(state, case)
        if (state, trigger) in self._choices:
            self._machine.events[trigger].trigger(cursor)
        if cursor.taken is None:
            others = ", ".join(other for source, other in self._choices if source == state and other != trigger)
            raise BadInput(f"the state {state} cannot take {trigger!r} now; it takes {others or 'nothing'}")
        return cursor.taken, cursor.guards


def _tried(guard: Callable[[Any], bool]) -> Callable[[Any], bool]:
    def condition(event: Any) -> bool:
        cursor: Cursor = event.model
        # `transitions` compares with ==, so a value that is merely truthy would fail.
        cursor.guards[guard.__name__] = holds = bool(guard(cursor.case))
        return holds

    return condition


def _taken(edge: Edge) -> Callable[[Any], None]:
    def after(event: Any) -> None:
        event.model.taken = edge

    return after
