"""The one module that knows `transitions`. It picks the edge for a trigger, and changes nothing.

One flat machine serves all the runs of a protocol, on any thread, because no model is ever added to it: each
trigger is fired on a throwaway cursor.
"""

from dataclasses import dataclass
from typing import Any

import transitions

from epistemics.fsm.errors import BadInput
from epistemics.fsm.table import Edge, Table


@dataclass(slots=True)
class Cursor:
    state: str
    case: object
    guards: dict[str, bool]  # those that were tried, in order
    taken: Edge | None = None


class Guarded(transitions.Transition):
    """An edge of the table. It notes what its guard said, and has no callbacks: actions are the engine's."""

    def __init__(self, edge: Edge) -> None:
        super().__init__(edge.source, edge.row.dest)
        self._edge, self._guard = edge, edge.row.guard

    def execute(self, event_data: Any) -> bool:
        cursor: Cursor = event_data.model
        if self._guard:
            cursor.guards[self._guard.__name__] = holds = bool(self._guard(cursor.case))
            if not holds:
                return False
        cursor.taken = self._edge
        return True


class Machine:
    def __init__(self, table: Table[Any]) -> None:
        self._choices = table.choices
        self._machine = transitions.Machine(
            model=None, states=list(table.state), initial=table.states[0].name, auto_transitions=False
        )
        for edge in table.edges:
            event = self._machine.events.setdefault(edge.trigger, transitions.Event(edge.trigger, self._machine))
            event.add_transition(Guarded(edge))

    def fire(self, state: str, trigger: str, case: object) -> tuple[Edge, dict[str, bool]]:
        """The edge to take, and what each guard said. Raises `BadInput` when there is none."""
        cursor = Cursor(state, case, {})
        if (state, trigger) in self._choices:
            self._machine.events[trigger].trigger(cursor)
        if cursor.taken is None:
            others = ", ".join(other for source, other in self._choices if source == state and other != trigger)
            raise BadInput(f"the state {state} cannot take {trigger!r} now; it takes {others or 'nothing'}")
        return cursor.taken, cursor.guards
