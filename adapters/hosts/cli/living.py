"""The commands for living with it from day to day."""

import sys
from argparse import Namespace
from collections import Counter, defaultdict

from epistemics import Client, StaleRequest
from epistemics.adapters.channels.person import at_terminal
from epistemics.adapters.channels.screen import Screen
from epistemics.adapters.hosts.cli import show
from epistemics.adapters.hosts.cli.status import Status

MOST_RUNS = 10_000

_COLUMNS = ("asked", "covered", "dismissed", "revised", "shadow")
_COUNTED = {"covered": "covered", "dismiss": "dismissed", "revise": "revised", "confirm": "revised", "adapt": "revised"}


def inbox(client: Client, args: Namespace) -> Status:
    """The oldest first. It claims no release: that is for the caller that waits."""
    steps = [
        step for step in reversed(client.runs(session=args.session, waiting=True, limit=MOST_RUNS)) if step.question
    ]
    if args.json:
        show.as_json([step.model_dump(mode="json") for step in steps])
    elif not steps:
        print("Nothing waits for an answer.")
    for step in () if args.json else steps:
        Screen(sys.stdout).say(f"--- run {step.run}, in {step.request.cwd if step.request else ''}\n", "dim")
        if at_terminal() and (question := client.step(step.run).question):
            from epistemics import TerminalChannel

            if (given := TerminalChannel().ask(question)) is None:
                break
            try:
                step = client.answer(
                    step.run, question.id, given.option, text=given.text, by=given.by, channel=given.channel
                )
            except StaleRequest as error:
                print(error)
                continue
        show.step(step, args.store)
        if step.outcome == "exited":
            break
    still = client.runs(session=args.session, waiting=True, limit=MOST_RUNS)
    return Status.WAITING if any(step.question for step in still) else Status.PROCEED


def why(client: Client, args: Namespace) -> Status:
    show.why(client.step(args.run))
    return Status.PROCEED


def stats(client: Client, args: Namespace) -> Status:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for step in client.runs(limit=MOST_RUNS):
        judged = {entry.task for entry in step.trace if entry.by}
        for task in step.tasks:
            row = counts[task.check or "(another evaluator)"]
            if step.session.startswith("shadow:"):
                row["shadow"] += 1
            elif task.id in judged or task.status == "in_progress":
                row.update(["asked", _COUNTED.get(task.resolution or "", "open")])
    table = {check: {column: row[column] for column in _COLUMNS} for check, row in sorted(counts.items())}
    show.as_json(table) if args.json else show.table("check", _COLUMNS, table)
    return Status.PROCEED
