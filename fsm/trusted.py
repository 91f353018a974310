"""A model that we fill from our own values needs no validation, which would be a tenth of an answer's time."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from pydantic import BaseModel

P = ParamSpec("P")
M = TypeVar("M", bound=BaseModel)

_put_values, _put_names, _put_extra, _put_private = (
    vars(BaseModel)[slot].__set__
    for slot in ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")
)


def trusted(model: Callable[P, M]) -> Callable[P, M]:
    """A constructor that only the type checker checks. It ends as `model_construct` does, which is slower still."""
    kind: Any = model
    defaults = {name: field.default for name, field in kind.model_fields.items()}

    def make(*_: P.args, **values: P.kwargs) -> M:
        made: M = object.__new__(kind)
        _put_values(made, defaults | values)
        _put_names(made, set(values))
        _put_extra(made, None)
        _put_private(made, None)
        return made

    return make
