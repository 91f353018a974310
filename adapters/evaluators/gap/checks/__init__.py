"""The checks. To add one, write a module beside these and list it here. `aim` and `losses` hold shared wording.

A hook scans every tool call, so a check is loaded only for an action that runs one of its programs. `make docs`
writes those to programs.json, and a test fails when that is stale.
"""

import json
from collections.abc import Iterator, Set
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from epistemics.adapters.evaluators.gap.check import Check

MODULES = (
    "discard stash lost_commits rewrite force_push delete overwrite contents sql migrate publish infra volumes tool"
).split()
INDEX = Path(__file__).with_name("programs.json")


def every() -> list[Check[Any]]:
    return [check for module in MODULES for check in _load(module).values()]


def concerned_with(programs: Set[str]) -> Iterator[Check[Any]]:
    """Every check, in order. One that looks at none of these programs has a stand-in that looks at nothing."""
    for name, (module, looked_at) in _index().items():
        yield Check(name=name, summary="", looks={}) if programs.isdisjoint(looked_at) else _load(module)[name]


def current_index() -> str:
    rows = ((name, [module, sorted(check.looks)]) for module in MODULES for name, check in _load(module).items())
    return "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in rows) + "\n}\n"


@cache
def _index() -> dict[str, tuple[str, list[str]]]:
    return dict(json.loads(INDEX.read_bytes()))


@cache
def _load(module: str) -> dict[str, Check[Any]]:
    found = vars(import_module(f"{__name__}.{module}")).values()
    return {item.name: item for item in found if isinstance(item, Check)}
