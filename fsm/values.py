"""Runs are frozen values, so copying one with a change is what the engine does most."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import replace as replace
else:
    new, put = object.__new__, object.__setattr__

    def replace(value, /, **changes):
        """`dataclasses.replace` at a tenth of the cost. Type checkers see the original, and so check the names."""
        copy = new(type(value))
        put(copy, "__dict__", value.__dict__ | changes)
        return copy
