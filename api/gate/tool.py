"""A function with its marks. A declaration that cannot work is refused when it is made."""

import inspect
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from epistemics.adapters.evaluators.team import Concern
from epistemics.fsm.errors import BadInput

Concerns = Concern | Iterable[Concern] | None
Check = Callable[..., Concerns | Awaitable[Concerns]]


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Any]
    _: KW_ONLY
    read_only: bool = False
    irreversible: bool = True
    high_impact: bool = False
    check: Check | None = None
    ignore: Collection[str] = ()

    def __post_init__(self) -> None:
        if not callable(self.function) or isinstance(self.function, type):
            raise BadInput(f"{self.name} is not a function; put the gate's decorator directly above `def`")
        if self.read_only:
            if self.high_impact or self.check:
                raise BadInput(f"{self.name} is read-only, so it is never checked; use irreversible=False instead")
            return
        if inspect.isgeneratorfunction(self.function) or inspect.isasyncgenfunction(self.function):
            raise BadInput(f"{self.name} is a generator, which acts after its call has ended; gate the part that acts")
        if isinstance(self.ignore, str):
            raise BadInput(f"ignore takes a list of names; write ignore=[{self.ignore!r}]")
        if unknown := [name for name in (*self.ignore, *self._checked) if name not in self._signature.parameters]:
            known = ", ".join(self._signature.parameters) or "none"
            raise BadInput(f"{self.name} has no parameter {unknown[0]} to check or to ignore; it has {known}")

    @cached_property
    def name(self) -> str:
        function = getattr(self.function, "func", self.function)  # of a partial
        return str(getattr(function, "__name__", type(function).__name__))

    def bind(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """The same call has the same arguments, however it was spelled."""
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return dict(bound.arguments)

    def consult(self, arguments: Mapping[str, Any]) -> Concerns | Awaitable[Concerns]:
        return self.check(**{name: arguments[name] for name in self._checked}) if self.check else None

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def _checked(self) -> tuple[str, ...]:
        """The tool's parameters that its check takes. `**arguments` takes them all."""
        own = self._signature.parameters
        wanted = inspect.signature(self.check).parameters.values() if self.check else ()
        named = [item.name for item in wanted if item.kind != item.VAR_KEYWORD and item.default is item.empty]
        takes_all = any(item.kind == item.VAR_KEYWORD for item in wanted)
        return (*named, *(own if takes_all else (item.name for item in wanted if item.name in own)))


def is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
