"""The commands that keep the record: copy it out, and let the old part go."""

import json
import re
import sys
from argparse import Namespace
from contextlib import closing
from datetime import timedelta

from epistemics import BadInput, settings
from epistemics.adapters.hosts.cli import show
from epistemics.adapters.hosts.cli.status import Status
from epistemics.adapters.stores import open_shared
from epistemics.adapters.stores.shared import SharedStore
from epistemics.protocols.counting import count

# A bare "m" is left out: whoever meant months would lose all but the last few minutes.
_UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def export(args: Namespace) -> Status:
    with closing(_store(args)) as store:
        lines = 0
        for line in store.records():
            print(re.sub(r"[^\0-~]+", lambda found: json.dumps(found[0])[1:-1], line))  # ASCII, as `log` prints it
            lines += 1
    if not lines:
        print("The store holds no runs.", file=sys.stderr)
    return Status.PROCEED


def prune(args: Namespace) -> Status:
    age = _age(args.older_than)
    with closing(_store(args)) as store:
        removed = store.prune(age)
    if args.json:
        show.as_json({"pruned": removed})
    else:
        print(f"Removed {count(removed, 'finished run')}. Runs that still wait are kept.")
    return Status.PROCEED


def _age(text: str) -> timedelta:
    if found := re.fullmatch(r"(\d{1,6}) ?([a-z]+)", text.strip().lower()):
        for short, unit in _UNITS.items():
            if found[2] in (short, unit, unit[:-1]):
                return timedelta(**{unit: int(found[1])})
    raise BadInput(f"cannot read the age {text!r}; give a number and one of {', '.join(_UNITS)}, as in 90d")


def _store(args: Namespace) -> SharedStore:
    return open_shared(args.store or settings.load().store)
