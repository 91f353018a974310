"""Exit statuses. Only `PROCEED` clears an action."""

from enum import IntEnum


class Status(IntEnum):
    PROCEED = 0
    FAULT = 1
    BAD_INPUT = 2
    WAITING = 3
    NOT_CLEARED = 4
