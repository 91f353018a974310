"""Evaluators. `embedded` needs no model; `host` is no adapter at all, and leaves the requests to the caller.

The hook passes through here on its way to the checks, and chooses nothing. So the choices are imported when made.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from epistemics.fsm.errors import BadInput
from epistemics.fsm.ports import Evaluator

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from epistemics.adapters.evaluators.embedded import EmbeddedEvaluator
    from epistemics.adapters.models.choice import Choice

EMBEDDED, HOST = "embedded", "host"

EvaluatorChoice: TypeAlias = "Evaluator | Model | str | Sequence[Evaluator | Model | str]"


def choose_evaluators(
    choice: EvaluatorChoice, embedded: "EmbeddedEvaluator"
) -> tuple[tuple[str, ...], Mapping[str, Evaluator]]:
    """The names that new runs will remember, and every evaluator that is here to serve a run, by name."""
    from epistemics.adapters.evaluators.embedded import EmbeddedEvaluator
    from epistemics.adapters.models.choice import Choice, is_model, is_model_name

    served: dict[str, Evaluator | Choice] = {EMBEDDED: embedded}
    names = []
    for item in listed(choice):
        if is_model(item) or (isinstance(item, str) and is_model_name(item)):
            model = Choice.of(item)
            served[name := model.name] = model
        elif isinstance(item, str):
            if (name := item.strip().lower()) not in (EMBEDDED, HOST):
                raise BadInput(
                    f"there is no evaluator {item!r}; choose {EMBEDDED}, {HOST} or PROVIDER:MODEL, "
                    f"or several, as in {EMBEDDED},{HOST}"
                )
        else:
            name = getattr(item, "name", "")
            if not isinstance(item, EmbeddedEvaluator) and (not name or name in (HOST, *served) or is_model_name(name)):
                raise BadInput(
                    f"the evaluator {type(item).__name__} needs a `name` that no other evaluator has, "
                    "and not of the form PROVIDER:MODEL"
                )
            served[name] = item  # type: ignore[assignment]  # A model object was taken above.
        names.append(name)
    if not names:
        raise BadInput(f"no evaluator was given; choose {EMBEDDED}, {HOST}, a model, or one of your own")
    return tuple(dict.fromkeys(names)), _Served(served)


def listed(choice: EvaluatorChoice) -> "Sequence[Evaluator | Model | str]":
    return choice.split(",") if isinstance(choice, str) else choice if isinstance(choice, Sequence) else [choice]


class _Served(Mapping[str, Evaluator]):
    """It lists what was chosen, but also serves any model that a run remembers. A model is loaded on first use."""

    def __init__(self, chosen: "Mapping[str, Evaluator | Choice]") -> None:
        self._chosen = chosen

    def __contains__(self, name: object) -> bool:
        from epistemics.adapters.models.choice import is_model_name

        return name in self._chosen or (isinstance(name, str) and is_model_name(name))

    def __getitem__(self, name: str) -> Evaluator:
        from epistemics.adapters.models.choice import Choice, require_extra

        if name not in self:
            raise KeyError(name)
        if not isinstance(chosen := self._chosen[name] if name in self._chosen else Choice(name), Choice):
            return chosen
        require_extra()
        from epistemics.adapters.models.evaluator import ModelEvaluator

        return ModelEvaluator(chosen)

    def __iter__(self) -> Iterator[str]:
        return iter(self._chosen)

    def __len__(self) -> int:
        return len(self._chosen)
