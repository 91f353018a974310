"""The checks. To add one, write a module beside these and list it here. `aim` and `losses` hold shared wording.

A hook scans every tool call, so a check is loaded only for an action that runs one of its programs. `make docs`
writes those to programs.json, and a test fails when that is stale.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from epistemics.adapters.evaluators.gap.check import Check
from epistemics.adapters.evaluators.gap.shell.command import Command
from epistemics.adapters.evaluators.gap.unfamiliar import hints_at

MODULES = (
    "discard stash lost_commits rewrite force_push delete overwrite contents sql migrate publish infra volumes tool"
).split()
INDEX = Path(__file__).with_name("programs.json")


def every() -> list[Check[Any]]:
    return [check for module in MODULES for check in _load(module).values()]


def names() -> list[str]:
    return list(_index())


def concerned_with(commands: Sequence[Command]) -> Iterator[Check[Any]]:
    """Every check, in order. One that would look at none of these has a stand-in that looks at nothing."""
    programs = {command.program for command in commands}
    for name, (module, looked_at, hints) in _index().items():
        is_needed = programs.intersection(looked_at) or any(hints_at(command, hints) for command in commands)
        yield _load(module)[name] if is_needed else Check(name=name, summary="", looks={})


def current_index() -> str:
    rows = (
        (name, [module, sorted(check.looks), check.hints])
        for module in MODULES
        for name, check in _load(module).items()
    )
    return "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in rows) + "\n}\n"


@cache
def _index() -> dict[str, tuple[str, list[str], list[str]]]:
    return dict(json.loads(INDEX.read_bytes()))


@cache
def _load(module: str) -> dict[str, Check[Any]]:
    found = vars(import_module(f"{__name__}.{module}")).values()
    return {item.name: item for item in found if isinstance(item, Check)}
