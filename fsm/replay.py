"""Feed a log's inputs to a fresh machine, with no adapter, and compare what it does with what was recorded."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from epistemics.fsm.engine import Engine
from epistemics.fsm.errors import BadInput, Divergence
from epistemics.fsm.log import START, Record
from epistemics.fsm.run import Run
from epistemics.fsm.step import Step


@dataclass(frozen=True)
class Replay:
    """What agreed: how many runs and records, and the step at which the last run stands."""

    runs: int
    records: int
    step: Step


def replay(engines: Mapping[str, Engine[Any]], lines: Iterable[str]) -> Replay:
    """Raises `Divergence` at the first difference, and `BadInput` for what is not a log. Holds one run at a time."""
    engine: Engine[Any] | None = None
    run: Run[Any] | None = None
    made: deque[Record] = deque()  # by the fresh machine, and not yet met in the log
    runs = records = 0
    for number, logged in read(lines):
        if not made:
            try:
                engine, run, fresh = _feed(engines, engine, run, logged)
            except Exception as error:  # An edited input can break whatever an action takes for granted.
                raise _diverges(number, _moves(logged), f"cannot follow: {error}") from None
            made += fresh
        if logged != (ours := made.popleft()):
            for aspect in (_moves, _effects):
                if aspect(logged) != aspect(ours):
                    raise _diverges(number, aspect(logged), f"made {aspect(ours)}")
        runs, records = runs + (logged.trigger == START), records + 1
    if engine is None or run is None:
        raise BadInput("the log is empty; `epistemics log RUN` prints one")
    if made:
        raise Divergence(f"the log ends after {records} records, but the machine went on to {_moves(made[0])}")
    return Replay(runs, records, engine.step(run))


def read(lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(lines, 1):
        if line := line.lstrip("\ufeff").strip():
            yield number, Record.parse(line, number)


def _feed(
    engines: Mapping[str, Engine[Any]], engine: Engine[Any] | None, run: Run[Any] | None, logged: Record
) -> tuple[Engine[Any], Run[Any], list[Record]]:
    if logged.input is None:
        raise BadInput("it waits for an input, and this record has none")
    if logged.trigger == START and logged.input.scope:
        if logged.protocol not in engines:
            raise BadInput(f"the protocol {logged.protocol!r} is unknown")
        engine = engines[logged.protocol]
        return engine, *engine.start(logged.input, logged.at)
    if engine is None or run is None:
        raise BadInput("no run has started")
    return engine, *engine.advance(run, logged.trigger, logged.input, logged.at)


def _moves(record: Record) -> str:
    """Guards that failed are left out, so that a log still replays when the table gains a row that it never took."""
    edge = f"{record.source} -> {record.dest} on {record.trigger}" + (f" [{record.guard}]" if record.guard else "")
    return f"record {record.seq} of {record.protocol} run {record.run}: {edge}"


def _effects(record: Record) -> str:
    """Wording is left out, so that a log still replays when a question is reworded."""
    tasks = [f"{task.id} {task.status}" + (f" ({task.resolution})" if task.resolution else "") for task in record.tasks]
    memory = [f"{change.verb} {change.note.topic} {change.note.key}".strip() for change in record.memory]
    return f"the changes [{', '.join(tasks + memory)}]"


def _diverges(number: int, logged: str, machine: str) -> Divergence:
    return Divergence(f"line {number} diverges: the log has {logged}, but the machine {machine}")
