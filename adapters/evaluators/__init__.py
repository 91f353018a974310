"""Evaluators. `embedded` needs no model; `host` is no adapter at all, and leaves the requests to the caller."""

from collections.abc import Sequence

from epistemics.adapters.evaluators.embedded import EmbeddedEvaluator
from epistemics.fsm.errors import BadInput
from epistemics.fsm.ports import Evaluator

EMBEDDED, HOST = "embedded", "host"


def choose_evaluators(
    choice: Evaluator | str | Sequence[Evaluator | str], embedded: EmbeddedEvaluator
) -> tuple[tuple[str, ...], dict[str, Evaluator]]:
    """The names that new runs will remember, and every evaluator that is here to serve a run, by name."""
    items = choice.split(",") if isinstance(choice, str) else choice if isinstance(choice, Sequence) else [choice]
    served: dict[str, Evaluator] = {EMBEDDED: embedded}
    names = []
    for item in items:
        if isinstance(item, str):
            name = item.strip().lower()
            if name not in (EMBEDDED, HOST):
                raise BadInput(f"there is no evaluator {item!r}; choose {EMBEDDED}, {HOST}, or {EMBEDDED},{HOST}")
        else:
            name = getattr(item, "name", "")
            if not name or name in (HOST, *served):
                raise BadInput(f"the evaluator {type(item).__name__} needs a `name` that no other evaluator has")
            served[name] = item
        names.append(name)
    if not names:
        raise BadInput(f"no evaluator was given; choose {EMBEDDED}, {HOST}, or one of your own")
    return tuple(dict.fromkeys(names)), served
