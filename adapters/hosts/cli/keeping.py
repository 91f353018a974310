"""The commands that keep the record: copy it out, and let the old part go."""

import json
import os
import re
import sys
from argparse import Namespace
from contextlib import closing
from datetime import timedelta

from epistemics import BadInput, SQLiteStore
from epistemics.adapters.hosts.cli import show
from epistemics.adapters.hosts.cli.status import Status
from epistemics.adapters.hosts.cli.values import operators_store, seconds
from epistemics.adapters.stores.shared import SharedStore
from epistemics.protocols.counting import count


def export(args: Namespace) -> Status:
    with closing(_existing(args)) as store:
        lines = 0
        for line in store.records():
            print(re.sub(r"[^\0-~]+", lambda found: json.dumps(found[0])[1:-1], line))  # ASCII, as `log` prints it
            lines += 1
    if not lines:
        print("The store holds no runs.", file=sys.stderr)
    return Status.PROCEED


def prune(args: Namespace) -> Status:
    if re.search(r"(?i)m(?![a-z])", args.older_than):  # Whoever meant months would lose all but the last minutes.
        raise BadInput(f"cannot read the age {args.older_than!r}; write min for minutes, or give days, as in 90d")
    age = timedelta(seconds=seconds(args.older_than, "age", "90d"))
    with closing(_existing(args)) as store:
        removed = store.prune(age)
    if args.json:
        show.as_json({"pruned": removed})
    else:
        print(f"Removed {count(removed, 'finished run')}. Runs that still wait are kept.")
    return Status.PROCEED


def _existing(args: Namespace) -> SharedStore:
    """A mistyped path must not pass for a store with nothing in it."""
    store = operators_store(args)
    if isinstance(store, SQLiteStore) and not os.path.lexists(store.path):
        raise BadInput(f"there is no store at {store.path}; check the path, or give another with --store")
    return store
