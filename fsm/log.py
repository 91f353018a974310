"""The log is the truth: one record for each transition, with the input that caused it."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from epistemics.fsm.errors import BadInput
from epistemics.fsm.evidence import Rejection
from epistemics.fsm.memory import Change, Note
from epistemics.fsm.model import Model, refusal
from epistemics.fsm.run import Scope
from epistemics.fsm.step import Status

FORMAT = 1

# The engine's own triggers. They are in no table, and the last three leave the state as it is.
START = "start"
FAULT = "fault"
REFUSE = "refuse"
RESUME = "resume"

_STANDARD_LOGGER = logging.getLogger("epistemics")


class Problem(Model):
    """The input of `FAULT` and `REFUSE`."""

    message: str


class Usage(Model):
    """What a model spent on one reply."""

    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    requests: int = 0
    cost: float | None = None  # in US dollars, where the price is known


@dataclass(kw_only=True)
class Input:
    """All that a machine learns from outside in one move."""

    by: str
    channel: str | None = None
    body: Any = None  # a model while live, plain JSON once read back
    scope: Scope | None = None  # with `START`
    request: str | None = None  # the request that it replies to
    digest: str | None = None  # of the reply as it was sent
    recalled: tuple[Note, ...] = ()
    rejected: tuple[Rejection, ...] = ()
    usage: tuple[Usage, ...] = ()


@dataclass(slots=True)
class TaskChange:
    id: str
    status: Status
    resolution: str | None = None
    subject: str | None = None  # when the task is new or reworded


@dataclass(slots=True)
class Record:
    """Not a model, because the engine makes many and they need no checking. `parse` checks one that is read back."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    format: int
    run: str
    protocol: str
    seq: int
    at: datetime
    source: str | None
    trigger: str
    guards: dict[str, bool]
    dest: str
    input: Input | None
    tasks: tuple[TaskChange, ...]
    memory: tuple[Change, ...]

    @property
    def guard(self) -> str | None:
        """The guard that held, which with the source and the trigger names the edge."""
        return next((name for name, held in self.guards.items() if held), None)

    def line(self) -> str:
        return _codec().serializer.to_json(self, exclude_defaults=True).decode()

    @staticmethod
    def parse(line: str, number: int = 1) -> "Record":
        """Raises `BadInput`."""
        with suppress(ValueError):  # The slower way, below, can tell what is wrong.
            if (record := _codec().validate_json(line)).format == FORMAT:
                return record
        try:
            data = json.loads(line)
        except (ValueError, RecursionError):
            raise BadInput(f"line {number} is not JSON; a log has one record a line, as `log` prints it") from None
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] != FORMAT:
            raise BadInput(f"line {number} is in log format {data['format']}, and we read {FORMAT}; upgrade epistemics")
        try:
            return _codec().validate_python(data)
        except ValidationError as error:
            raise refusal(error, f"the record on line {number}") from None


@cache
def _codec() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def announce(lines: Sequence[str]) -> None:
    """Send committed records to the standard `epistemics` logger, which is silent until the host enables INFO."""
    if _STANDARD_LOGGER.isEnabledFor(logging.INFO):
        for line in lines:
            _logger().info("transition", **json.loads(line))


@cache
def _logger() -> Any:
    import structlog

    # Everything is explicit, because structlog's global configuration is the host's, and by default prints to stdout.
    return structlog.wrap_logger(
        _STANDARD_LOGGER,
        processors=[structlog.processors.JSONRenderer()],
        wrapper_class=structlog.stdlib.BoundLogger,
        context_class=dict,
    )
